# Does a fact go with voting for Dole more strongly at one level of education than at another?

procedure: sd4ft
data: election.csv

attributes:
  education:
    groups:
      school: [primary, some high school, high school]
      college: [some college, college]
      graduate: [master, doctorate]

antecedent:
  length: 2
  literals: [age, income, town_size, tv_news, own_views]
succedent:
  literals:
    vote: {category: Dole}

first_set: education            # every ordered pair of two levels
second_set: education

quantifiers:
  first: {base: 10}             # ten of Dole's voters in each set
  second: {base: 10}
  ratio: {founded_implication: 1.4}   # and a share 1.4 times as high in the first
