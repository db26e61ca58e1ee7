"""Slow and obvious versions of the `drop` filters, on the plain miner's cedents."""

from fractions import Fraction
from functools import cache
from itertools import combinations, product

from tests import plain_miner
from tests.plain_miner import TRUE


class Plain:
    """A task's true rules. A rule is (antecedent, succedent, condition), and a cedent a set of clauses."""

    def __init__(self, rows, task):
        self.table, self.task = plain_miner.Table(rows, task), task
        self.counts = cache(self._counts)
        self._truth = cache(lambda cedent: self.table.truth([("or", clause) for clause in cedent]))
        sides = [list(side) for side in plain_miner.sides_of(self.table, task)]
        self.literals = [{one for cedent in side for _, part in cedent for one in part} for side in sides]
        true = {rule[:3] for rule in plain_miner.mine(rows, task)}
        self.texts = {}
        for rule in plain_miner.combinations_of(self.table, *sides):
            if (text := tuple(plain_miner.spell(self.table, cedent) for cedent in rule)) in true:
                self.texts[tuple(map(clauses_of, rule))] = text
        self.sign = -1 if "below_average" in task["quantifiers"] else 1
        self.either = self.sign < 0 and not {"base", "ceiling", "support", "below_average"} >= {
            *task["quantifiers"]
        }
        self.implicational = {"base", "support", "founded_implication"} >= {*task["quantifiers"]}

    def _counts(self, rule, on_rows_of=None):
        antecedent, succedent, condition = map(self._truth, rule)
        counted = map(min, condition, self.table.complete_cases(self.with_gaps(on_rows_of or rule)))
        return plain_miner.four_fold(plain_miner.tally(self.table.weights, antecedent, succedent, counted))

    def with_gaps(self, rule):
        """The attributes that keep rows out of the rule's table under `missing: complete`."""
        names = {
            one.attribute
            for cedent in rule
            for clause in cedent
            for one in clause
            if None not in one.categories
        }
        return {
            name
            for name in names
            if self.table.missing == "complete" and None in self.table.attributes[name].categories
        }

    def sign_of(self, rule):
        a, b, c, d = self.counts(rule)
        return (-1 if a * d < b * c else 1) if self.either else self.sign

    def true_in(self, literal):
        """Its categories, with None for the unknown values where they are ordinary ones."""
        attribute = self.table.attributes[literal.attribute]
        every = set(range(len(attribute.labels)))
        if self.table.missing == "ignore" and None in attribute.categories:
            every.add(None)
        return every - set(literal.categories) if literal.negated else set(literal.categories)

    def is_wider(self, wide, narrow):
        if wide.attribute != narrow.attribute:
            return False
        if self.true_in(wide) == self.true_in(narrow):
            return narrow.negated and not wide.negated
        return self.true_in(wide) > self.true_in(narrow)

    def widened(self, cedent, side):
        for clause in cedent:
            for narrow, wide in product(clause, self.literals[side]):
                if self.is_wider(wide, narrow):
                    yield cedent - {clause} | {clause - {narrow} | {wide}}

    def matches(self, rival, rule):
        """Whether the rival is at least as strong as the rule."""
        sign = self.sign_of(rule)

        def strength(a, b, c, d):
            return sign * Fraction(a, a + b) if a + b else -2

        def lift(a, b, c, d):
            return sign * Fraction(a * (a + b + c + d), (a + b) * (a + c)) if (a + b) * (a + c) else None

        ours, theirs = self.counts(rule), self.counts(rival, rule)
        if rival[2] != rule[2] and not self.implicational and None not in (lift(*ours), lift(*theirs)):
            return strength(*theirs) >= strength(*ours) and lift(*theirs) >= lift(*ours)
        return strength(*theirs) >= strength(*ours)

    def is_productive(self, rule):
        antecedent, succedent, condition = rule
        shorter = [
            frozenset(some) for size in range(len(antecedent)) for some in combinations(antecedent, size)
        ]
        rivals = [(other, succedent, condition) for other in [*shorter, *self.widened(antecedent, 0)]]
        rivals += [(antecedent, succedent, condition - {clause}) for clause in condition]
        rivals += [(antecedent, succedent, other) for other in self.widened(condition, 2)]
        narrower = [(other, succedent, condition) for other in with_a_disjunct_fewer(antecedent)]
        narrower += [(antecedent, succedent, other) for other in with_a_disjunct_fewer(condition)]
        supporting = 0 if self.sign_of(rule) > 0 else 1
        rivals += [
            one for one in narrower if self.counts(one, rule)[supporting] == self.counts(rule)[supporting]
        ]
        return not any(self.matches(rival, rule) for rival in rivals)

    def entails(self, strong, weak):
        def covers(wide, narrow):
            return wide == narrow or self.is_wider(wide, narrow)

        return all(
            any(all(any(covers(wide, narrow) for wide in goal) for narrow in clause) for clause in strong)
            for goal in weak
        )

    def prime(self, rules):
        def rows_of(rule):
            return rule[0], rule[2], frozenset(self.with_gaps(rule))

        succedents = {}
        for antecedent, succedent, condition in rules:
            succedents.setdefault(rows_of((antecedent, succedent, condition)), []).append(succedent)
        return [
            rule
            for rule in rules
            if not any(
                other != rule[1] and self.entails(other, rule[1]) for other in succedents[rows_of(rule)]
            )
        ]

    def covered(self, rule):
        both = zip(self._truth(rule[0]), self._truth(rule[2]), strict=True)
        return {row for row, values in enumerate(both) if values == (TRUE, TRUE)}


def clauses_of(cedent):
    clauses = [[part] if connective == "or" else [[one] for one in part] for connective, part in cedent]
    return frozenset(frozenset(clause) for part in clauses for clause in part)


def with_a_disjunct_fewer(cedent):
    return [cedent - {clause} | {clause - {one}} for clause in cedent if len(clause) > 1 for one in clause]
