# In which groups does a person's party follow their political views more closely than in others?

procedure: sdkl
data: election.csv

attributes:
  own_views:
    groups:
      liberal: [extremely liberal, liberal, slightly liberal]
      moderate: [moderate]
      conservative: [slightly conservative, conservative, extremely conservative]
  party:
    groups:
      Democrat: [strong Democrat, weak Democrat, leans Democrat]
      independent: [independent]
      Republican: [leans Republican, weak Republican, strong Republican]
  education:
    groups:
      school: [primary, some high school, high school]
      college: [some college, college]
      graduate: [master, doctorate]

rows: own_views
columns: party
first_set: [education, age, income]
second_set: [education, age, income]
disjoint: true                  # nobody is in both sets

quantifiers:
  first: {base: 100}
  second: {base: 100}
  difference: {kendall: 0.15}   # the rank correlation is higher by 0.15 in the first
