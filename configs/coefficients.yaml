# Who is firmly attached to a party? Shows orders, bins, groups and the types of coefficient.

data: election.csv

attributes:
  age: {breaks: [30, 45, 60, 75]}
  income: {equifrequent: 4, labels: [low, lower middle, upper middle, high]}
  town: {column: town_size, breaks: [10, 100], labels: [village, town, city]}
  own_views:                      # text has no order until it is given one
    order: [extremely liberal, liberal, slightly liberal, moderate,
            slightly conservative, conservative, extremely conservative]
  attachment:
    column: party
    groups:
      firm: [strong Democrat, strong Republican]
      loose: [weak Democrat, weak Republican]
    other: none                   # every value that is not listed

antecedent:
  length: [1, 2]                  # one literal or two
  literals:
    age: {sequence: 3}            # up to three neighbouring bins
    income: {cuts: 2}             # the lowest or the highest one or two
    own_views: {cuts: [2, 3]}     # two or three steps from either end
    tv_news: {right_cut: 3}       # on 7, on 6 to 7, or on 5 to 7 days a week
    education: {subset: 2}        # any one or two categories
    town: {sign: both}            # a city, and also "not a city"

succedent:
  literals:
    attachment: {category: firm}

quantifiers: {base: 30, above_average: 0.5}
