# Which answers of the survey rise and fall together?

procedure: kl
data: election.csv

attributes:
  own_views: &views
    order: [extremely liberal, liberal, slightly liberal, moderate,
            slightly conservative, conservative, extremely conservative]
  clinton_views: *views
  dole_views: *views
  party:
    order: [strong Democrat, weak Democrat, leans Democrat, independent,
            leans Republican, weak Republican, strong Republican]
  education:
    order: [primary, some high school, high school, some college, college, master, doctorate]
  vote:
    order: [Clinton, Dole]

rows: "*"                       # a table for each pair of attributes
columns: "*"

quantifiers:
  kendall: {at_least: 0.25, absolute: true}   # a rank correlation, in either direction

select:
  drop: [mirrored]              # A by B says the same as B by A
