"""The notation of rules: text taken apart, and names and labels spelled so that it can be.

    rule     = cedent "→" (cedent | name) ["/" cedent]
    cedent   = "all rows" | literal {"|" literal} | factor {"&" factor}
    factor   = literal | "(" literal {"|" literal} ")"
    literal  = ["¬"] name "(" item {"," item} ")"
    item     = word [".." word]

What the names and words stand for depends on a table, and is left to `typed.py`.
"""

import re
from typing import NamedTuple

from guha.errors import KeyPath, TaskError

ALL_ROWS = "all rows"
# Each stands for the gaps of an attribute that has no such label.
UNKNOWN, NO_VALUE = "unknown", "no value"

_SIGN = re.compile(r'[(),"&|¬→]|->|\.\.|(?:^| )/(?: |$)|^ | $|^$')
_QUOTED = r'"(?:[^"\\]|\\.|"")*+"'
_ESCAPE = re.compile(r'""|\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|U0010[0-9a-f]{4}|["\\nrt])')
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def _token(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\s*+({pattern})", re.DOTALL)


_NAME = _token(rf'{_QUOTED}|(?:(?!->|\s/\s)[^()"&|¬→])++')
_WORD = _token(rf'{_QUOTED}|(?:(?!\.\.)[^(),"])++')
_PLAIN_LITERAL = _token(r'[^()"]++\([^()"]++\)')
_NOT = _token(r"¬|(?i:not)\s")
_EMPTY = _token(rf"(?:{ALL_ROWS}\s*)?(?=→|->|\Z)")
_ARROW, _DOTS, _END = map(_token, (r"→|->", r"\.\.", r"\Z"))
_OPEN, _CLOSE, _COMMA, _AND, _OR, _SLASH = (_token(re.escape(sign)) for sign in "(),&|/")
_COMPARISON = re.compile(r"(.+?) *(?:([<>]=?)|==?) *(.+)")
_SHOWN_CHARACTERS = 200


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def spell_name(name: str) -> str:
    return quote(name) if _needs_quotes(name) or name[:4].lower() == "not " else name


def spell_label(label: str, *, in_range: bool = False) -> str:
    touches_dots = in_range and "." in (label[:1], label[-1:])
    return quote(label) if _needs_quotes(label) or touches_dots or label == NO_VALUE else label


def _needs_quotes(text: str) -> bool:
    # A terminal shows what cannot be printed as an escape sequence, which counts as one only within quotes.
    return _SIGN.search(text) is not None or not text.isprintable()


class Word(NamedTuple):
    text: str
    is_quoted: bool


Item = tuple[Word, ...]  # one word, or the two ends of a range


class Source(NamedTuple):
    """A text, and its place in the task."""

    text: str
    at: KeyPath = ()

    def error(self, position: int, message: str) -> TaskError:
        start = max(0, position - _SHOWN_CHARACTERS // 2)
        shown = self.text[start : start + _SHOWN_CHARACTERS]
        return TaskError(f"at character {position + 1} of {shown!r}: {message}", at=self.at)


class WrittenLiteral(NamedTuple):
    name: str
    items: tuple[Item, ...]  # none for the bare name of a target
    negated: bool


# A conjunction of disjunctions, most of which have one literal.
WrittenCedent = list[list[WrittenLiteral]]
_NO_FACTORS: WrittenCedent = []


class Parser:
    """Reads any number of texts, and remembers where each literal first stood, for later messages."""

    def __init__(self) -> None:
        self.places: dict[WrittenLiteral, tuple[Source, int]] = {}
        self._known: dict[str, list[WrittenLiteral]] = {}  # by the literal's text; rules share them
        self._conjunctions: dict[str, WrittenCedent] = {}
        self._source, self._position = Source(""), 0

    def cedent(self, source: Source) -> WrittenCedent:
        self._source, self._position = source, 0
        cedent = self._cedent()
        self._expect(_END, "expected `&`, `|` or the end")
        return cedent

    def rule(self, source: Source) -> tuple[WrittenCedent, WrittenCedent, WrittenCedent]:
        """The two sides and the condition."""
        if of_known_literals := self._rule_of_known_literals(source.text):
            return of_known_literals
        self._source, self._position = source, 0
        left = self._cedent()
        self._expect(_ARROW, "expected `&`, `|` or `->`, as in age(>=60) & sex(F) -> ill(yes)")
        right = self._target() or self._factors()
        condition = self._cedent() if self._take(_SLASH) else []
        self._expect(_END, "expected `&`, `|`, `/` before a condition, or the end")
        return left, right, condition

    def _rule_of_known_literals(self, text: str) -> tuple[WrittenCedent, WrittenCedent, WrittenCedent] | None:
        """Nearly all of a long list: conjunctions of literals met before, spaced as we write them."""
        left, _, rest = text.partition(" → " if "→" in text else " -> ")
        right, slash, condition = rest.partition(" / ")
        try:
            return (
                self._conjunction(left),
                self._conjunction(right),
                self._conjunction(condition) if slash else _NO_FACTORS,
            )
        except KeyError:
            return None

    def _conjunction(self, text: str) -> WrittenCedent:
        if text not in self._conjunctions:
            self._conjunctions[text] = [self._known[literal] for literal in text.split(" & ")]
        return self._conjunctions[text]

    def _target(self) -> WrittenCedent:
        start = self._position
        if (name := self._take(_NAME)) and (self._sees(_END) or self._sees(_SLASH)):
            return [[self._placed(WrittenLiteral(_word(name).text, (), negated=False), name.start(1))]]
        self._position = start
        return []

    def _cedent(self) -> WrittenCedent:
        return [] if self._take(_EMPTY) else self._factors()

    def _factors(self) -> WrittenCedent:
        factors = [self._factor()]
        while self._take(_OR):
            factors[0] += self._factor()
            self._refuse_mixing(_AND)
        while self._take(_AND):
            factors.append(self._factor())
            self._refuse_mixing(_OR)
        return factors

    def _refuse_mixing(self, connective: re.Pattern[str]) -> None:
        if self._sees(connective):
            raise self._error("beside `&`, a disjunction needs brackets, as in a(1) & (b(1) | c(1))")

    def _factor(self) -> list[WrittenLiteral]:
        if not self._take(_OPEN):
            return [self._literal()]
        literals = [self._literal()]
        while self._take(_OR):
            literals.append(self._literal())
        self._expect(_CLOSE, "expected `|` or `)`; brackets hold a disjunction, as in (b(1) | c(1))")
        return literals

    def _literal(self) -> WrittenLiteral:
        """Many rules share few literals, so one without quotes is read only once."""
        plain = _PLAIN_LITERAL.match(self._source.text, self._position)
        if plain and (known := self._known.get(plain[1])):
            self._position = plain.end()
            return known[0]
        literal = self._new_literal()
        if plain:
            self._known[plain[1]] = [literal]
        return literal

    def _new_literal(self) -> WrittenLiteral:
        negated = self._take(_NOT) is not None
        found = self._expect(_NAME, "expected a literal, such as age(>=60) or not job(clerk, nurse)")
        name = _word(found).text
        if not self._take(_OPEN):
            test = _COMPARISON.fullmatch(name)
            example = f"{test[1]}({test[2] or ''}{test[3]})" if test else f"{spell_name(name)}(yes)"
            raise self._source.error(found.start(1), f"a name needs its values in brackets, as in {example}")
        items = [self._item()]
        while self._take(_COMMA):
            items.append(self._item())
        self._expect(_CLOSE, "expected `,` or `)`; a label that holds such signs goes in double quotes")
        return self._placed(WrittenLiteral(name, tuple(items), negated), found.start(1))

    def _item(self) -> Item:
        advice = "expected a value or an interval, such as yes, >=60 or 30..44, with any quotes closed"
        first = _word(self._expect(_WORD, advice))
        return (first, _word(self._expect(_WORD, advice))) if self._take(_DOTS) else (first,)

    def _placed(self, literal: WrittenLiteral, position: int) -> WrittenLiteral:
        self.places.setdefault(literal, (self._source, position))
        return literal

    def _sees(self, token: re.Pattern[str]) -> bool:
        return token.match(self._source.text, self._position) is not None

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self._source.text, self._position):
            self._position = found.end()
        return found

    def _expect(self, token: re.Pattern[str], advice: str) -> re.Match[str]:
        if found := self._take(token):
            return found
        raise self._error(advice)

    def _error(self, message: str) -> TaskError:
        text = self._source.text
        return self._source.error(len(text) - len(text[self._position :].lstrip()), message)


def _word(found: re.Match[str]) -> Word:
    text = found[1]
    if text.startswith('"'):
        return Word(_ESCAPE.sub(_unescaped, text[1:-1]), is_quoted=True)
    return Word(text.rstrip(), is_quoted=False)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or '"'
    return chr(int(code[1:], 16)) if code[1:] else _CONTROLS.get(code, code)
