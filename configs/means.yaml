# In which groups is the income high or low?
procedure: means
data: election.csv

attributes:
  age: {cut_points: 16}         # round numbers near the quantiles
  town_size: {cut_points: 16}

target: income
antecedent:
  length: 3
  literals:
    age: {cuts: all, bands: true}     # a band, such as 35..54, counts as two literals
    town_size: {cuts: all}
    education: {sign: both}

quantifiers:
  base: 30
  impact: {at_least: 0, absolute: true}     # the root of the group's size, times its difference from the mean
select: {top: 10}
confirm: holdout
