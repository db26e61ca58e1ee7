"""Numbers, tests and lists as they stand in a sentence or a cell."""

from collections.abc import Sequence
from math import floor, isfinite, isnan, log10
from unicodedata import category

from discriminant.significance import Significance

# Control and format characters, surrogates, and line and paragraph separators.
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_NAMES_IN_A_SENTENCE = 12


def printable(text: str) -> str:
    """The text with anything that could steer a terminal written as an escape sequence."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if category(char) in _UNPRINTABLE else char for char in text)


def fixed(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}" if abs(value) < 1e12 else number(value)


def number(value: float) -> str:
    """Three significant digits, or all those before the point."""
    if not isfinite(value):
        return "undefined" if isnan(value) else "∞" if value > 0 else "-∞"
    if not value:
        return "0"
    if 1e-5 <= abs(value) < 1e12:
        return fixed(value, max(2 - floor(log10(abs(float(f"{value:.3g}")))), 0))
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{mantissa} × 10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def ratio_in_words(value: float) -> str:
    """Two decimals, or more where those would hide how far it is from 0 or from 1."""
    if not 0.1 <= value < 100:
        return number(value)
    gap = abs(value - 1)
    return fixed(value, -floor(log10(gap)) if 1e-9 < gap < 0.01 else 2)


def percent(share: float) -> str:
    return f"{share:z.1%}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def degrees(df: float) -> str:
    return fixed(df, 0 if float(df).is_integer() else 1)


def bracketed(test: Significance) -> str:
    """A bracket to follow a statement, or nothing if the test is undefined."""
    if isnan(test.p):
        return ""
    name = f"F({test.df1:.0f}, {test.df2:.0f})" if isfinite(test.df2) else f"χ²({test.df1:.0f})"
    return f" ({name} = {fixed(test.statistic, 2)}, {p_in_words(test.p)})"


def in_words(names: Sequence[str], conjunction: str = "and") -> str:
    if len(names) > _NAMES_IN_A_SENTENCE + 1:
        names = [*names[:_NAMES_IN_A_SENTENCE], f"{len(names) - _NAMES_IN_A_SENTENCE:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def selected(names: Sequence[str], candidates: int) -> str:
    if not names:
        return f"Selection kept none of the {candidates:,} candidates."
    return f"Selection kept {len(names):,} of {candidates:,} candidates: {in_words(names)}."
