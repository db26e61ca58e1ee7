# Which few findings stand behind thousands of rules, and do they hold up?

data: election.csv

antecedent:
  literals:
    age: {sequence: 3}
    income: {sequence: 3}
    "*":                          # every other column
  except: [party]                 # it would explain nearly everything

succedent: vote

quantifiers: {base: 20, above_average: 0.3}

select:
  drop: [unproductive]            # each literal must make its rule stronger
  top: 8
  diverse: true                   # prefer rules about different people

confirm: {method: holdout}        # search half of the rows, and test on the rest
