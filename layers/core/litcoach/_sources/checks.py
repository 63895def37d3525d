"""Signs that a well-formed page is not the answer, whichever service sent it."""

from collections.abc import Sequence
from datetime import date

from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper

# For `litcoach doctor`: a past Monday, on which every service has papers about models.
PROBE_DAY = date(2026, 6, 1)
PROBE_WORD = "model"

_FEWEST_TO_JUDGE = 3


def check_page(papers: Sequence[Paper], total: int, start: int, first: date, last: date) -> None:
    """Any one record may be odd. If most or all are, it is the reply that is wrong."""
    if start + len(papers) > total:
        raise DoubtfulReply(f"it sent more records than its total of {total:,}")
    strays = sum(bool(p.date) and not str(first) <= p.date <= str(last) for p in papers)
    if strays > len(papers) / 2:
        raise DoubtfulReply("it sent records of other days than those asked for")
    for field in ("abstract", "title", "id") if len(papers) >= _FEWEST_TO_JUDGE else ():
        if not any(getattr(paper, field) for paper in papers):
            raise DoubtfulReply(f"all its records lack {field}")


def check_probe(papers: Sequence[Paper]) -> None:
    """Stricter, as PROBE_DAY is known to be sound: has the service changed its format?"""
    if not papers:
        raise UpstreamError("no records for a search that is known to have some")
    lacking = [paper for paper in papers if paper.missing_fields]
    if len(lacking) > len(papers) / 2:
        fields = dict.fromkeys(name for paper in lacking for name in paper.missing_fields)
        raise UpstreamError(f"{len(lacking)} of {len(papers)} records lack {', '.join(fields)}")
    if not any(paper.date == str(PROBE_DAY) for paper in papers):
        raise UpstreamError("no record is of the day that was asked for")
