"""A task of each procedure for the `survey` table."""

RECOVERED = {"literals": {"recovered": {"category": "yes"}}}
BASES = {"first": {"base": 10}, "second": {"base": 10}}
SETS = {"first_set": ["region", "level", "noise"], "second_set": ["region", "level"]}

_TASKS = {
    "cf": {
        "target": ["score", "recovered"],
        "condition": {"length": [0, 2], "literals": "*"},
        "quantifiers": {"base": 30, "distance": 0},
    },
    "kl": {"rows": "*", "columns": "*", "condition": "region", "quantifiers": {"cramers_v": 0}},
    "sd4ft": {
        "antecedent": ["treated", "noise"],
        "succedent": RECOVERED,
        **SETS,
        "quantifiers": BASES | {"ratio": {"founded_implication": 0.5}},
    },
    "sdcf": {
        "target": ["score", "recovered"],
        "first_set": "*",
        "second_set": "complement",
        "quantifiers": {"between": {"distance": 0}},
    },
    "sdkl": {
        "rows": ["treated", "score"],
        "columns": "recovered",
        **SETS,
        "quantifiers": {"difference": {"cramers_v": 0}},
    },
    "ac4ft": {
        "antecedent": {"length": [0, 1], "literals": "*"},
        "antecedent_change": ["treated", "noise"],
        "succedent_change": {"literals": {"recovered": {"from": "no", "to": "yes"}}},
        "quantifiers": BASES,
    },
}
TASKS = {name: {"procedure": name, **task} for name, task in _TASKS.items()}
