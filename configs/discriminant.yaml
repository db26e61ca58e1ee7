# Which answers tell Democrats, independents and Republicans apart, and how well?
procedure: discriminant
data: election.csv
attributes:
  camp:
    column: party
    groups:
      Democrat: [strong Democrat, weak Democrat]
      independent: [leans Democrat, independent, leans Republican]
      Republican: [weak Republican, strong Republican]
  own_views:
    groups:
      liberal: [extremely liberal, liberal, slightly liberal]
      moderate: moderate
      conservative: [slightly conservative, conservative, extremely conservative]
group: camp
predictors: [age, income, town_size, tv_news, own_views, education]
stepwise: true
