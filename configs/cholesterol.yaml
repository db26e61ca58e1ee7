# Who has high cholesterol? Adjusted odds ratios from a survey with weights, strata and clusters.
procedure: logistic
data: cholesterol.csv.gz
design: {weight: weight, strata: stratum, cluster: cluster}
formula: high_cholesterol ~ C(age, "20-39") + sex + C(race, "White")
