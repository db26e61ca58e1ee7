data: ../../configs/election.csv
antecedent:
  length: 2
  literals:
    party: {subset: 3}
    own_views: {subset: 3}
succedent: vote
quantifiers:
  f_score: {p: 0.85, weight: 2}
