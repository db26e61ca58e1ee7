# What goes with the vote? Party is left out, since it would explain nearly everything.
data: election.csv
target: vote
except: [party]
