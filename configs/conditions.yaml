# Within each age group, what nearly settles a vote? Shows conditions, parts and disjunction.

data: election.csv

attributes:
  age: {breaks: [35, 55], labels: [young, middle, old]}
  clinton_views: &scale           # an anchor, so that the scale is written once
    groups:
      left: [extremely liberal, liberal, slightly liberal]
      centre: [moderate]
      right: [slightly conservative, conservative, extremely conservative]
  dole_views: *scale
  own_views: *scale

antecedent:
  length: [1, 3]
  parts:                          # joined by "and"
    - connective: or              # one opinion, or either of two
      length: [1, 2]
      literals: "*_views"
    - length: [0, 1]              # and perhaps one fact
      literals: [education, income]

succedent: vote

# Rules are sought among all people, and again within each age group.
condition: age

quantifiers:
  base: 5%                        # of all rows
  founded_implication: 0.9        # at least 90% of those on the left vote so
