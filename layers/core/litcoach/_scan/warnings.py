"""The wording of every warning: what is missing, and why."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from litcoach._dedupe.collapse import Work
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.response import Error
from litcoach._model.source_result import SourceResult
from litcoach._model.warning import RECORD_CODES, SOURCE_CODES, ScanWarning, WarningCode
from litcoach._query.query import Query
from litcoach._query.suggesting.empty import how_it_was_read
from litcoach._query.suggesting.hints import Advice
from litcoach._scan.lookup import Answer
from litcoach._text.plain import UNDECODABLE, count_noun, excerpt, plain

NamedResults = Sequence[tuple[str, SourceResult]]  # each with its source's name

_MAX_TITLE_CHARACTERS = 300
_MAX_QUERIES_NAMED = 3
_MAX_IDS_NAMED = 30
_NAME_THEIR_OWN_SUBJECT = ("zero_results", *RECORD_CODES)


def source_troubles(results: NamedResults) -> list[ScanWarning]:
    """Return a warning for each source that failed or is incomplete."""
    warnings = []
    for name, result in results:
        if result.has_failed:
            warnings.append(
                _warning("source_failed", f"source {name} failed: {result.cause}", name)
            )
        elif result.shortfalls:
            text = f"source {name} is incomplete: {result.cause}"
            warnings.append(_warning("source_incomplete", text, name))
    return warnings


def no_search(error: Error) -> ScanWarning:
    """Return the warning that stands in a digest for a query whose response is an error."""
    return ScanWarning("no_search", f"no search was made: {error['message']}")


def zero_results(query: Query, options: Options) -> ScanWarning:
    """Return the warning that a whole search found nothing."""
    window = f"{options.window_from}/{options.window_to}"
    text = f"zero results for query={query.text} in window={window}"
    return _warning("zero_results", text)


def provisional_for_scan(results: NamedResults, last_day: date) -> list[ScanWarning]:
    """Return a warning of the days that are still filling, if any, and of when to scan again."""
    filling = {name: result for name, result in results if result.provisional_from}
    if not filling:
        return []
    spans = [f"{name} {result.provisional_from}/{last_day}" for name, result in filling.items()]
    settled_on = max(result.settled_on or "" for result in filling.values())
    when = f"on {settled_on} or later" if settled_on else "later"
    text = (
        f"provisional: papers are still arriving for {', '.join(spans)}; "
        f"scan these days again {when}"
    )
    return [_warning("provisional", text)]


def provisional_for_watch(results: NamedResults) -> list[ScanWarning]:
    """Return a warning of the sources that are still filling, if any. A watch goes back itself."""
    names = sorted({name for name, result in results if result.provisional_from})
    if not names:
        return []
    text = (
        f"provisional: papers are still arriving in {', '.join(names)}; "
        "the next run reads those days again"
    )
    return [_warning("provisional", text)]


def of_advice(advice: Iterable[Advice]) -> list[ScanWarning]:
    """Return the warning of each piece of advice about a query."""
    return [
        _warning("suggestion" if piece.suggestion else "query_advice", piece.warning)
        for piece in advice
    ]


def source_notes(results: NamedResults) -> list[ScanWarning]:
    """Return a warning for each thing that a source has to say, beside its shortfalls."""
    warnings = []
    for name, result in results:
        for cause in dict.fromkeys(note.cause for note in result.notes):
            warnings.append(_warning("source_note", f"source {name}: {cause}", name))
    return warnings


def advice_on(query: Query, results: NamedResults) -> list[Advice]:
    """Return the advice that a query earns by what its probes found, and then its own notes."""
    counts = [0] * len(query.hints.probes)
    for _, result in results:
        for index, count in enumerate(result.probe_counts):  # a source that failed has none
            counts[index] += count
    advice = query.hints.advise(counts)
    has_better_query = any(piece.suggestion and piece.suggestion.count for piece in advice)
    if all(_is_whole_and_empty(result) for _, result in results) and not has_better_query:
        advice += map(Advice, how_it_was_read(query.tree))
    return [*advice, *map(Advice, query.notes)]


def _is_whole_and_empty(result: SourceResult) -> bool:
    return result.status == "ok" and all(paper.missing_fields for paper in result.papers)


def about_papers(papers: Iterable[Paper], *, keep_incomplete: bool = False) -> list[ScanWarning]:
    """Return the warnings of papers that are dropped, garbled, or no longer in good standing."""
    warnings = []
    for paper in papers:
        if paper.is_dropped(keep_incomplete=keep_incomplete):
            fault = f": missing {', '.join(paper.missing_fields)}"
            warnings.append(_about_paper(paper, "dropped_record", fault))
        elif UNDECODABLE in "".join((paper.title, paper.abstract, *paper.authors)):
            fault = " has characters that could not be decoded"
            warnings.append(_about_paper(paper, "undecodable_text", fault))
        warnings += _about_standing(paper)
    return warnings


def _about_standing(paper: Paper) -> list[ScanWarning]:
    """Return a warning of the gravest thing that is known against a paper, if there is any."""
    if paper.retracted:
        return [_about_paper(paper, "retracted", " is retracted")]
    if paper.withdrawn:
        return [_about_paper(paper, "withdrawn", " is withdrawn")]
    if paper.has_concern:
        return [_about_paper(paper, "concern", " has an expression of concern")]
    return []


def about_ids(answers: Mapping[str, Answer]) -> list[ScanWarning]:
    """Return the warnings of a lookup: the ids that were not answered for, and then the papers."""
    ids_by_cause: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for paper_id, answer in answers.items():
        if answer.fault:
            ids_by_cause[answer.failed_source, str(answer.fault)].append(paper_id)
    warnings = []
    for (name, cause), ids in ids_by_cause.items():
        text = f"source {name} did not answer for {count_noun(len(ids), 'id')} ({cause})"
        warnings.append(_warning("source_failed", f"{text}: {some_of(ids)}", name))

    for answer in answers.values():
        if answer.paper and answer.paper.missing_fields:
            fault = f" has no {' and no '.join(answer.paper.missing_fields)}"
            warnings.append(_about_paper(answer.paper, "incomplete_record", fault))
        if answer.paper:
            warnings += _about_standing(answer.paper)
    return list(dict.fromkeys(warnings))


def unknown_ids(written: Sequence[str]) -> list[ScanWarning]:
    """Return a warning that names the ids which no source has, if there are any."""
    if not written:
        return []
    text = "no paper is known by these, which must be PMIDs, DOIs or arXiv ids"
    return [_warning("unknown_ids", f"{text}: {some_of(written)}")]


def some_of(ids: Sequence[str]) -> str:
    """Name the first ids, and count the rest."""
    named = ", ".join(excerpt(paper_id) for paper_id in ids[:_MAX_IDS_NAMED])
    if len(ids) > _MAX_IDS_NAMED:
        return f"{named} and {len(ids) - _MAX_IDS_NAMED:,} more"
    return named


def fuller_versions(works: Iterable[Work]) -> list[ScanWarning]:
    """Return a warning for each field that a record lacks and a copy merged into it has.

    The title and URL in the warning are that copy's, so that the reader can get what is missing.
    """
    warnings = []
    for work in works:
        for name in work.primary.missing_fields:
            fuller = [paper for paper in work.papers if name not in paper.missing_fields]
            if fuller:
                title = excerpt(fuller[0].title, _MAX_TITLE_CHARACTERS)
                fault = f"record {work.primary.id} has no {name}, but another version has"
                text = f'{fault}: "{title}" {fuller[0].url}'
                warnings.append(_warning("fuller_version", text, work.primary.id))
    return warnings


def _about_paper(paper: Paper, code: WarningCode, fault: str) -> ScanWarning:
    opening = "dropped record" if code == "dropped_record" else "record"
    name = paper.id or f"from {paper.source}"
    title = excerpt(paper.title, _MAX_TITLE_CHARACTERS)
    text = f'{opening} {name}{fault}: "{title}" {paper.url}'
    return _warning(code, text, paper.id or None)


def _warning(code: WarningCode, text: str, about: str | None = None) -> ScanWarning:
    """Make a warning of one printable line, as it may quote other people's text."""
    return ScanWarning(code, plain(text), about)


def each_once(by_query: Mapping[str, Iterable[ScanWarning]]) -> list[ScanWarning]:
    """Combine many queries' warnings, with those on sources first and those on records last.

    A warning that only some of the queries have names them, unless it names its own subject.
    """
    queries_with: defaultdict[ScanWarning, list[str]] = defaultdict(list)
    for query, warnings in by_query.items():
        for warning in dict.fromkeys(warnings):
            queries_with[warning].append(query)

    combined = []
    for warning, queries in queries_with.items():
        if len(queries) == len(by_query) or warning.code in _NAME_THEIR_OWN_SUBJECT:
            combined.append(warning)
        else:
            combined.append(warning._replace(text=f"{warning.text} (for {_name_some(queries)})"))
    return sorted(combined, key=_rank)


def _rank(warning: ScanWarning) -> int:
    if warning.code in SOURCE_CODES:
        return 0
    return 2 if warning.code in _NAME_THEIR_OWN_SUBJECT else 1


def _name_some(queries: Sequence[str]) -> str:
    """Name the first few queries, and count the rest."""
    named = "; ".join(excerpt(query) for query in queries[:_MAX_QUERIES_NAMED])
    if len(queries) > _MAX_QUERIES_NAMED:
        return f"{named} and {len(queries) - _MAX_QUERIES_NAMED} more"
    return named
