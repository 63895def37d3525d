"""PubMed's dates, which may be a year alone, a season or a range of months."""

import re
from datetime import date
from xml.etree.ElementTree import Element

_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_SEASONS = {"win": 1, "spr": 4, "sum": 7, "fal": 10, "aut": 10}
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, 1)} | _SEASONS

_YEAR = re.compile(r"[12][0-9]{3}")
_YEAR_OR_RANGE = re.compile(r"[0-9]{4}(?:-[0-9]+)?")
_MONTH_AND_DAY = re.compile(r"([a-z]+|[0-9]{1,2})(?: ([0-9]{1,2})\b)?")


def read_date(node: Element) -> str | None:
    """Return a date element in ISO form, or None if it holds no real date.

    The date goes only as far as is known: "2021 Mar-Apr" is 2021-03.
    """
    parts = [node.findtext(tag) for tag in ("MedlineDate", "Year", "Month", "Season", "Day")]
    text = " ".join(part for part in parts if part).lower()
    year_match = _YEAR.search(text)
    if not year_match:
        return None
    year = year_match[0]

    month_match = _MONTH_AND_DAY.search(_YEAR_OR_RANGE.sub("", text))
    if not month_match:
        return year
    month_text, day = month_match.groups()
    month = int(month_text) if month_text.isdigit() else _MONTHS.get(month_text[:3])
    if not month:
        return year

    try:
        full_date = date(int(year), month, int(day or 1)).isoformat()
    except ValueError:
        return None
    return full_date if day else full_date.removesuffix("-01")
