# What goes with a low and a high income, does it hold up, and how well does it predict? See docs/study.md.
data: election.csv
attributes:
  own_views:
    order: [extremely liberal, liberal, slightly liberal, moderate, slightly conservative, conservative,
            extremely conservative]
  education:
    order: [primary, some high school, high school, some college, college, master, doctorate]
  income: {breaks: [25, 60], labels: [low, middle, high]}

# study_questions.yaml found that party and vote say nearly the same, so party is left out.
antecedent:
  length: 2
  literals:
    age: {cuts: 2}
    education: {cuts: 4}
    town_size: {cuts: 2}
    tv_news: {cuts: 3}
    own_views: {cuts: 3}
    vote:
succedent:
  literals:
    income: {cuts: 1}           # low or high, not middle
quantifiers: {base: 25, above_average: 0.3}
select: {drop: [unproductive], top: 10, diverse: true}
confirm: {method: holdout, seed: 1}

follow_up:
  discriminant:
    group: income
    rules: 5
    predictors: [age, town_size, tv_news, vote]
    stepwise: true
