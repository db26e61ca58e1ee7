# What predicts household income?
procedure: regression
data: election.csv
attributes:
  education:
    order: [primary, some high school, high school, some college, college, master, doctorate]
formula: sqrt(income) ~ center(age) + I(center(age) ** 2) + log1p(town_size) + tv_news + education + party
method: stepwise
force: [center(age)]
