"""What a source is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from litcoach._io.settings import Address
from litcoach._model.paper import Paper, PaperKind
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._query.query import Query
from litcoach._sources.client import Client
from litcoach._sources.feed import Feed
from litcoach._sources.lookup import ById

# One result for each query, in order. It may raise UpstreamError if all of them fail alike.
Find = Callable[[Sequence[Query], Options, Client], list[SourceResult]]

NO_QUERY = "no query: every paper is read, and matched here"


def matched_locally(_query: Query, _options: Options) -> Mapping[str, str]:
    """Explain a source that is a daily feed, and so is sent no query."""
    return {"Its feed": NO_QUERY}


@dataclass(frozen=True)
class Source:
    """All that the rest of litcoach knows of a place where papers appear."""

    name: str
    label: str  # as people write it
    precedence: int  # of a paper's copies, the one with the highest is the primary
    kind: PaperKind
    addresses: tuple[Address, ...]
    find: Find
    # The midnight from which a day of the window holds all that it is going to.
    settled_at: Callable[[Options, date], datetime]
    # What happened to a paper on the day that a window selects it by.
    dated_by: Callable[[Options], str] = lambda _options: "posted"
    # For `litcoach explain`: what each of its services would be sent.
    explain: Callable[[Query, Options], Mapping[str, str]] = matched_locally
    # Whether a request that names no sources searches it. Only the four that callers count on are.
    is_default: bool = False
    has_categories: bool = False  # whether a request's `arxiv_categories` narrow it
    has_many_servers: bool = False  # whether each of its preprints has its server as its `journal`
    # Whether it gives a paper its headings and types long after it has listed the paper.
    indexes_late: bool = False
    # For `get`, `why` and the watch: how its papers are found by id, if they can be.
    by_id: ById | None = None
    # For the warmer and the doctor: its daily feed, if it has one.
    feed: Callable[[Client], Feed] | None = None

    def with_kind(self, paper: Paper) -> Paper:
        """Return one of its papers with a kind, which is the source's unless it has its own."""
        return paper if paper.kind else paper._replace(kind=self.kind)
