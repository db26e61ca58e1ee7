# In which groups of voters do political views differ most from everyone's?

procedure: cf
data: election.csv

attributes:
  own_views:
    order: [extremely liberal, liberal, slightly liberal, moderate,
            slightly conservative, conservative, extremely conservative]
  education:
    groups:
      school: [primary, some high school, high school]
      college: [some college, college]
      graduate: [master, doctorate]

target: own_views               # a histogram of this attribute
condition:                      # for each group that one or two facts describe
  length: 2
  literals:
    age: {sequence: 2}
    income: {sequence: 2}
    education:
    town_size:

quantifiers:
  base: 40                      # at least 40 people
  distance: 0.2                 # of whom 20% would have to change their answer to match everyone
