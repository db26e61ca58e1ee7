# Among similar people, which other view of a candidate goes with a vote for Clinton in place of Dole?

procedure: ac4ft
data: election.csv

attributes:
  clinton_views: &views
    groups:
      liberal: [extremely liberal, liberal]
      centre: [slightly liberal, moderate, slightly conservative]
      conservative: [conservative, extremely conservative]
  dole_views: *views
  education:
    groups:
      school: [primary, some high school, high school]
      college: [some college, college]
      graduate: [master, doctorate]

antecedent:                     # what stays the same
  length: [0, 1]
  literals: [age, education, income]
antecedent_change:              # what differs, from any category to any other
  length: 2
  literals: [clinton_views, dole_views]
succedent_change:
  literals:
    vote: {from: Dole, to: Clinton}

quantifiers:
  first: {base: 30, founded_implication: 0.65}    # before, 65% vote for Dole
  second: {base: 30, founded_implication: 0.8}    # after, 80% vote for Clinton
