"""PubMed's dates, which may be a year alone, a season or a range of months."""

import re
from datetime import date
from xml.etree.ElementTree import Element

_MONTHS = {
    name: number
    for number, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)
} | {"win": 1, "spr": 4, "sum": 7, "fal": 10, "aut": 10}


def read_date(node: Element) -> str | None:
    """Only as far as is known: "2021 Mar-Apr" is 2021-03."""
    parts = (node.findtext(tag) for tag in ("MedlineDate", "Year", "Month", "Season", "Day"))
    text = " ".join(filter(None, parts)).lower()
    if not (year := re.search(r"[12][0-9]{3}", text)):
        return None
    rest = re.sub(r"[0-9]{4}(?:-[0-9]+)?", "", text)
    within_year = re.search(r"([a-z]+|[0-9]{1,2})(?: ([0-9]{1,2})\b)?", rest)
    month, day = within_year.groups() if within_year else ("", None)
    if not (number := int(month) if month.isdigit() else _MONTHS.get(month[:3])):
        return year[0]
    try:
        whole = date(int(year[0]), number, int(day or 1)).isoformat()
    except ValueError:
        return None
    return whole if day else whole[:7]
