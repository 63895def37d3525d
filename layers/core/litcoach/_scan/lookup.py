"""Looking papers up by id: each at the sources that may have it, the likeliest first."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from litcoach._io.session import Session
from litcoach._model.errors import InvalidRequest, UpstreamError
from litcoach._model.paper import Paper
from litcoach._sources.client import Client
from litcoach._sources.lookup import LookUp, Lookup
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source
from litcoach._text.ids import read_id

MAX_IDS = 1000

_log = logging.getLogger(__name__)


class Answer(NamedTuple):
    """What became of one id. With neither a paper nor a fault, it is unknown."""

    paper: Paper | None = None
    fault: UpstreamError | None = None
    failed_source: str = ""


def read_ids(given: object) -> dict[str, str | None]:
    """Return each of a caller's ids as it was written, with what it is read as, or None if no id.

    Of two that are read the same, the first is kept. Raises InvalidRequest.
    """
    if not isinstance(given, Sequence) or isinstance(given, str | bytes):
        raise InvalidRequest("ids: must be a list of PMIDs, DOIs or arXiv ids", ["ids"])
    if len(given) > MAX_IDS:
        raise InvalidRequest(f"ids: there are {len(given):,}, and the most is {MAX_IDS:,}", ["ids"])
    written_as: dict[str, str] = {}
    for number, item in enumerate(given, 1):
        is_pmid = type(item) is int and abs(item) < 10**12
        if not (isinstance(item, str) or is_pmid):
            raise InvalidRequest(f"ids: item {number} must be a string", ["ids"])
        written_as.setdefault(read_id(str(item)) or str(item), str(item))
    return {written: read_id(written) for written in written_as.values()}


def sources_for(paper_id: str) -> list[Source]:
    """Return the sources that may have the paper with an id, the likeliest first."""
    claims = {source: source.by_id.claim(paper_id) for source in SOURCES.values() if source.by_id}
    sources = [source for source, claim in claims.items() if claim]
    return sorted(sources, key=lambda source: (-claims[source], -source.precedence))


def look_up(ids: Sequence[str], session: Session) -> dict[str, Answer]:
    """Return the answer for each id that has been read. Ids of different kinds go side by side."""
    ids_by_sources: defaultdict[tuple[Source, ...], list[str]] = defaultdict(list)
    for paper_id in dict.fromkeys(ids):
        ids_by_sources[tuple(sources_for(paper_id))].append(paper_id)
    threads = [
        session.start(partial(_ask_in_turn, *each, session)) for each in ids_by_sources.items()
    ]
    answers: dict[str, Answer] = {}
    for thread in threads:
        answers |= thread.result()
    return {paper_id: answers[paper_id] for paper_id in ids}


def _ask_in_turn(
    sources: Sequence[Source], ids: Sequence[str], session: Session
) -> dict[str, Answer]:
    """Ask each source for the ids that those before it did not give."""
    answers = dict.fromkeys(ids, Answer())
    for source in sources:
        if ids and source.by_id:
            lookup = ask(source, source.by_id.look_up, ids, session)
            for paper_id, fault in lookup.faults.items():
                if not answers[paper_id].fault:
                    answers[paper_id] = Answer(fault=fault, failed_source=source.name)
            answers |= {paper_id: Answer(paper) for paper_id, paper in lookup.papers.items()}
            ids = lookup.lacking(ids)
    return answers


def ask(source: Source, route: LookUp, ids: Sequence[str], session: Session) -> Lookup:
    """Take one of a source's routes, and give each paper its kind."""
    try:
        papers, faults = route(ids, Client(session))
    except Exception as error:  # A bug in one source must not cost the others' papers.
        _log.exception("source %s crashed", source.name)
        crash = UpstreamError(f"internal error ({type(error).__name__})", retryable=False)
        return Lookup(faults=dict.fromkeys(ids, crash))
    return Lookup({key: source.with_kind(paper) for key, paper in papers.items()}, faults)
