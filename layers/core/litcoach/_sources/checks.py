"""Signs that a well-formed page is not the answer, whichever service sent it."""

from collections.abc import Sequence
from datetime import date

from litcoach._model.errors import DoubtfulReply, UpstreamError
from litcoach._model.paper import Paper

# For `litcoach doctor`: a past Monday, on which every service has papers about models.
PROBE_DAY = date(2026, 6, 1)
PROBE_WORD = "model"
PROBE_PAGE_SIZE = 5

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


def check_probe(papers: Sequence[Paper], day: date = PROBE_DAY) -> None:
    """Raise UpstreamError if a settled day's papers suggest that a service changed its format.

    This is stricter than `check_page`, as that day is known to be sound.
    """
    if not papers:
        raise UpstreamError("no records for a search that is known to have some")

    incomplete = [paper for paper in papers if paper.missing_fields]
    if len(incomplete) > len(papers) / 2:
        missing = []
        for paper in incomplete:
            missing += paper.missing_fields
        fields = ", ".join(dict.fromkeys(missing))
        raise UpstreamError(f"{len(incomplete)} of {len(papers)} records lack {fields}")

    if not any(paper.date == str(day) for paper in papers):
        raise UpstreamError("no record is of the day that was asked for")
