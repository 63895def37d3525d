"""What many queries found, with each paper listed once."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from litcoach._model.response import Error, Record, SourceReport, Status

Change = Literal["new", "published", "withdrawn"]


class DigestPaper(Record):
    """A record, the queries that found it and, from a watch, why it is listed."""

    queries: list[str]
    change: NotRequired[Change]


class QueryCount(TypedDict):
    """How many papers a query has in the digest, and the days read for it, if any."""

    query: str
    count: int
    window_from: str | None
    window_to: str | None


class Digest(NamedTuple):
    """Pages for reading, the terminal, `find_papers` and the watch all show one of these."""

    status: Status
    papers: Sequence[DigestPaper]
    warnings: Sequence[str] = ()
    queries: Sequence[QueryCount] = ()
    sources: Mapping[str, SourceReport] = {}
    error: Error | None = None

    def as_json(self) -> dict[str, object]:
        shown = ("status", "papers", "warnings", "queries")
        return {name: getattr(self, name) for name in shown} | (
            {"error": self.error} if self.error else {}
        )

    def without_details(self) -> "Digest":
        papers = [paper.copy() for paper in self.papers]
        for paper in papers:
            paper.pop("details", None)
        return self._replace(papers=papers)

    @property
    def window(self) -> tuple[str, str] | None:
        days = [day for q in self.queries for day in (q["window_from"], q["window_to"]) if day]
        return (min(days), max(days)) if days else None


def byline(paper: DigestPaper, most: int) -> str:
    is_cut = paper["authors"][most:] or (
        "details" in paper and paper["details"].get("authors_truncated")
    )
    return ", ".join(paper["authors"][:most]) + " et al." * bool(is_cut)


def standing_of(paper: DigestPaper) -> str:
    """What a reader must be told before the title, if anything."""
    details, change = paper.get("details"), paper.get("change")
    if details and details["retracted"]:
        return "Retracted"
    if change == "withdrawn" or (details and details["withdrawn"]):
        return "Withdrawn"
    return "Now published" if change == "published" else ""
