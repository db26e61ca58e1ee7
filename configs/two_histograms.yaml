# Which groups place Clinton elsewhere on the political scale than all the others do?

procedure: sdcf
data: election.csv

attributes:
  clinton_views:
    order: [extremely liberal, liberal, slightly liberal, moderate,
            slightly conservative, conservative, extremely conservative]
  party:
    groups:
      Democrat: [strong Democrat, weak Democrat, leans Democrat]
      independent: [independent]
      Republican: [leans Republican, weak Republican, strong Republican]

target: clinton_views
first_set: [party, age, education, income]
second_set: complement          # everyone outside the first set

quantifiers:
  first: {base: 50}
  second: {base: 50}
  between: {distance: 0.15}     # the two histograms differ in at least 15% of their people
