# How do people with a low and with a high income differ? The groups are intervals of a numeric column.
procedure: discriminant
data: election.csv
attributes:
  income: {breaks: [25, 60], labels: [low, middle, high]}
group: income
groups: [low, high]
predictors: [age, town_size, tv_news, education, vote]
priors: equal
