"""What the name of a column says of it. The patterns match the whole of `words_of` a name."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_NUMBER = r" ?(id|no|nr|num|number|nbr|code|key|name)"
# What is measured several times.
INDIVIDUAL = re.compile(
    r"((u ?)?subj(ect)?|patient|participant|respondent|person|individual|child|student|pupil|user|customer"
    rf"|client|animal|rat|mouse|dog|cow|pig|chick|tree|plant|case|unit)({_NUMBER})?"
    r"|(p|s|pt|pat|sub)? ?id( ?(no|nr|num|number|code))?|seqn|mrn"
)
# What holds several individuals.
COLLECTIVE = re.compile(
    r"(id )?(school|sch|class ?room|teacher|hospital|clinic|practice|cent(er|re)|site|doctor|physician|family"
    r"|fam|household|hh|couple|pair|litter|herd|farm|village|community|cluster|firm|company|store|team|batch"
    rf"|block|plot|interviewer|rater|judge|study|psu)({_NUMBER})?"
)
_IDENTIFIER = re.compile(r"id .*|.* (id|uuid)")
# A name that ends as `distid` does, but not as `paid` does.
PERHAPS_IDENTIFIER = re.compile(r".*[^aeiou]id")
OCCASION = re.compile(
    r"(.* )?(year|yr|quarter|month|week|day|date|time|period|wave|visit|occasion|session|round|trial)s?( .*)?"
)
# These are ordinary predictors, however much they fix.
PREDICTOR = re.compile(
    r"(.* )?(age|birth|dob|cohort|hour|income|price|score|dose|zip|postcode|type|category|status|level"
    r"|education|occupation|industry|diagnosis|species|language)( .*)?"
)
# Places are predictors too, unless each has a row for each occasion.
PLACE = re.compile(r"(.* )?(state|country|nation|region|province|county|city)( .*)?")

LONGEST_SCALE = 25  # with no more values, `school` may be years of schooling


def words_of(name: str) -> str:
    """A name in lower case, without its digits, and with a space between its words.

    >>> words_of("PatientID_2")
    'patient id'
    """
    return " ".join(_WORD.findall(name)).lower()


def names_units(words: str) -> bool:
    """Whether it seems to identify individuals, or groups of them."""
    return any(pattern.fullmatch(words) for pattern in (INDIVIDUAL, COLLECTIVE, _IDENTIFIER))
