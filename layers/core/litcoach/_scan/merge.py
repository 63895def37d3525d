"""From the sources' harvests to the response: drop incomplete, dedupe, and say what is missing."""

from collections.abc import Iterator, Sequence

from litcoach._dedupe.collapse import collapse
from litcoach._model.paper import Paper
from litcoach._model.request import Request
from litcoach._model.response import Error, Response
from litcoach._model.result import Harvest
from litcoach._scan.records import to_record
from litcoach._text.plain import UNDECODABLE, excerpt, plain


def merge(request: Request, harvests: Sequence[Harvest]) -> Response:
    sources = {harvest.source: harvest.report() for harvest in harvests}
    failed = [harvest for harvest in harvests if harvest.status == "failed"]
    if len(failed) > len(harvests) / 2:  # three of four, or a source that was asked alone
        error: Error = {"code": "sources_failed", "message": "; ".join(map(_trouble, failed))}
        return {"status": "error", "error": error, "sources": sources}

    papers = sorted(
        (p for h in harvests for p in h.papers), key=lambda p: (p.source, p.id, p.title)
    )
    works = collapse(
        (paper for paper in papers if not paper.missing_fields),
        thorough=request.dedupe == "thorough",
    )
    warnings = [_trouble(harvest) for harvest in harvests if harvest.status != "ok"]
    is_whole = not warnings
    if is_whole and not works:  # with a source down, this would make an outage look like a lull
        window = f"{request.window_from}/{request.window_to}"
        warnings.append(f"zero results for query={request.query} in window={window}")
    warnings += _provisional(request, harvests)
    warnings += [f"source {h.source}: {note}" for h in harvests for note in h.notes]
    warnings += [warning for paper in papers for warning in _about(paper)]
    terms = [term.text for term in request.terms]
    return {
        "status": "ok" if is_whole else "partial",
        "records": [to_record(work, term_order=terms, details=request.details) for work in works],
        "warnings": list(map(plain, warnings)),
        "sources": sources,
    }


def _trouble(harvest: Harvest) -> str:
    state = "failed" if harvest.status == "failed" else "is incomplete"
    return f"source {harvest.source} {state}: {harvest.cause}"


def _provisional(request: Request, harvests: Sequence[Harvest]) -> Iterator[str]:
    if filling := [harvest for harvest in harvests if harvest.provisional_from]:
        days = ", ".join(f"{h.source} {h.provisional_from}/{request.window_to}" for h in filling)
        settled = max(harvest.settled_on or "" for harvest in filling)
        yield (
            f"provisional: papers are still arriving for {days}; "
            f"scan these days again on {settled} or later"
        )


def _about(paper: Paper) -> Iterator[str]:
    name = paper.id or f"from {paper.source}"
    where = f'"{excerpt(paper.title, 300)}" {paper.url}'
    if missing := paper.missing_fields:
        yield f"dropped record {name}: missing {', '.join(missing)}: {where}"
    elif UNDECODABLE in "".join((paper.title, paper.abstract, *paper.authors)):
        yield f"record {name} has characters that could not be decoded: {where}"
    if paper.withdrawn or paper.retracted:
        yield f"record {name} is {'retracted' if paper.retracted else 'withdrawn'}: {where}"
