# Who meant to vote for Clinton in 1996, and who for Dole?
#
#   guha run configs/vote.yaml -o report.html

data: election.csv              # relative to this file

# On the left of a rule: up to three facts about a person, from these columns.
# Numbers with many values, such as age, are cut into five bins of about equal size.
antecedent: [age, education, income, town_size, tv_news, own_views]

# On the right: one value of this column.
succedent: vote

# A rule is true if all of these hold.
quantifiers:
  base: 20                      # at least 20 people satisfy both sides
  above_average: 0.5            # and the vote is at least 50% more common among them than among all
