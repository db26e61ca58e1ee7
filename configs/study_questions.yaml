# Which questions ask nearly the same thing? The first step of the study in docs/study.md.
data: election.csv
attributes:
  party:
    order: [strong Democrat, weak Democrat, leans Democrat, independent, leans Republican, weak Republican,
            strong Republican]
  own_views: &views
    order: [extremely liberal, liberal, slightly liberal, moderate, slightly conservative, conservative,
            extremely conservative]
  clinton_views: *views
  dole_views: *views
  education:
    order: [primary, some high school, high school, some college, college, master, doctorate]

# One end of a scale against one end of another.
antecedent: &ends
  length: 1
  literals:
    "*": {cuts: 4}
    vote:
  except: [income]              # the study's outcome stays unseen until its rows are split
succedent: *ends

# The two agree, both true or both false, for 85% of the people. Kappa keeps out answers that
# agree only because nearly everybody, or nobody, gives them.
quantifiers: {founded_equivalence: 0.85, kappa: 0.6}
select: {drop: [mirrored]}
