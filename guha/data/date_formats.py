"""The format of dates that are not ISO, where the cells allow only one."""

import re
from datetime import datetime

from guha.data.column import Column

# Dates with points have the day first wherever they are used. Years of two digits leave the century open.
_DATES = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d. %m. %Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
    *("%d/%m/%Y", "%d-%m-%Y", "%m/%d/%Y", "%m-%d-%Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_TRIED_VALUES = 5
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_YEAR = re.compile(r"\d{4}")
# Google Forms ends a time with its zone, which changes in summer. The local time is the one meant.
_ZONE = re.compile(r"(?<=[AP]M) (GMT[-+][\d:]+|[A-Z]{3,4})$")


def parse_date(text: str, date_format: str) -> datetime | None:
    try:
        return datetime.strptime(text if "%Z" in date_format.upper() else _ZONE.sub("", text), date_format)
    except (ValueError, re.error):
        return None


def fitting_formats(text: str) -> list[str]:
    if not _YEAR.search(text) or text.isdigit():
        return []
    times = _TIMES[1:] if ":" in text else _TIMES[:1]
    return [date + time for date in _DATES for time in times if parse_date(text, date + time)]


def only_format(column: Column) -> str | None:
    """The one reading of all its dates. Cells without a year are left to their own error."""
    words = [word for word in column.words() if not _ISO_DAY.match(word)]
    formats = next(filter(None, map(fitting_formats, words[:_TRIED_VALUES])), [])
    for text in words if formats else ():
        if fitting := [each for each in formats if parse_date(text, each)]:
            formats = fitting
        elif _YEAR.search(text):
            return None
    # May is both a short and a full name, and such formats agree.
    return formats[0] if formats and len({each.replace("%B", "%b") for each in formats}) == 1 else None
