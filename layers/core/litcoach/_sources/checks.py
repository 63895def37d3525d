"""Signs that a well-formed page is not the answer, whichever service sent it."""

from collections.abc import Sequence
from datetime import date

from litcoach._model.errors import DoubtfulReply
from litcoach._model.paper import Paper

_MIN_PAPERS_TO_JUDGE = 3


def check_page(papers: Sequence[Paper], total: int, start: int, first: date, last: date) -> None:
    """Raise DoubtfulReply if a page contradicts its total or the days that were asked for.

    Any one record may be odd. If most or all are, it is the reply that is wrong.
    """
    if start + len(papers) > total:
        raise DoubtfulReply(f"it sent more records than its total of {total:,}")

    days = [paper.date for paper in papers if paper.date]
    other_days = [day for day in days if not str(first) <= day <= str(last)]
    if len(other_days) > len(papers) / 2:
        raise DoubtfulReply("it sent records of other days than those asked for")

    if len(papers) < _MIN_PAPERS_TO_JUDGE:
        return
    for field in ("abstract", "title", "id"):
        if not any(getattr(paper, field) for paper in papers):
            raise DoubtfulReply(f"all its records lack {field}")
