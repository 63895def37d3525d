"""Building a digest: the papers of many queries, each listed once.

Every digest is made by `build_digest`. A scan's lists all that was found, and a watch's the news.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from datetime import date
from typing import NamedTuple, cast

from litcoach._dedupe.collapse import Work, collapse
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.response import Error, SourceReport, Status, SuggestedQuery
from litcoach._model.warning import ScanWarning
from litcoach._output.digest import Change, Digest, DigestPaper, QueryCount, newest_first, topics_of
from litcoach._query.query import read_query
from litcoach._scan.records import to_record
from litcoach._scan.runtime import Answer
from litcoach._scan.warnings import each_once, no_search
from litcoach._sources.registry import precedences

_SEVERITY = {"ok": 0, "partial": 1, "failed": 2}


class QueryOutcome(NamedTuple):
    """How the search for one query went."""

    query: str
    window: tuple[date, date] | None  # None if there was no day to read
    is_whole: bool
    warnings: Sequence[ScanWarning]
    reports: Sequence[tuple[str, SourceReport]]  # each with its source's name
    suggestions: Sequence[SuggestedQuery] = ()
    name: str = ""  # its topic's

    @property
    def label(self) -> str:
        """The name of the query's topic, or else the query."""
        return self.name or self.query


class ListedWork(NamedTuple):
    """A work that a digest lists, and the labels of the topics that found it."""

    work: Work
    topics: Set[str]
    change: Change | None = None  # only a watch has one


class FoundPapers:
    """The papers that many queries found, each once, with every term that it matched."""

    def __init__(self) -> None:
        self._papers: dict[tuple[object, ...], Paper] = {}
        self._topics_by_id: defaultdict[str, set[str]] = defaultdict(set)

    @property
    def papers(self) -> list[Paper]:
        """The papers, in the order that they first came in."""
        return list(self._papers.values())

    def add(self, topic: str, papers: Iterable[Paper]) -> None:
        """Take in what a topic found. Two versions of a paper stay apart, for dedupe to join."""
        for paper in papers:
            key = (paper.source, paper.id, paper.url, paper.title, *paper.also_versions)
            earlier = self._papers.get(key)
            if earlier is None:
                self._papers[key] = paper
            else:
                self._papers[key] = earlier._replace(matched_keywords=terms_of_both(earlier, paper))
            self._topics_by_id[paper.id].add(topic)

    def topics_that_found(self, papers: Iterable[Paper]) -> set[str]:
        """Return the topics that found any of these papers, in any version."""
        topics: set[str] = set()
        for paper in papers:
            topics |= self._topics_by_id[paper.id]
        return topics


def terms_of_both(first: Paper, second: Paper) -> list[str]:
    """Return the terms that either copy of a paper matched, once each."""
    return list(dict.fromkeys([*first.matched_keywords, *second.matched_keywords]))


def digest_of(answers: Sequence[Answer], options: Options) -> Digest:
    """Return the digest of all that some queries found. It is an error only if all of them are."""
    answer_to = {answer.label: answer for answer in answers}  # a query may be listed twice
    window = (options.window_from, options.window_to)
    found = FoundPapers()
    outcomes = []
    errors = []
    for label, answer in answer_to.items():
        warnings = answer.warnings
        if answer.response["status"] == "error":
            errors.append(answer.response["error"])
            warnings = [no_search(answer.response["error"])]
        reports = list(answer.response.get("sources", {}).items())
        is_whole = answer.status == "ok"
        suggestions = answer.response.get("suggestions", ())
        outcomes.append(
            QueryOutcome(
                answer.query, window, is_whole, warnings, reports, suggestions, answer.name
            )
        )
        found.add(label, answer.papers)

    works = collapse(found.papers, precedences(), thorough=options.dedupe == "thorough")
    listed = [ListedWork(work, found.topics_that_found(work.papers)) for work in works]
    error = errors[0] if len(errors) == len(outcomes) else None
    next_days = [answer.response["next_window_from"] for answer in answers]
    next_day = min(day or str(options.window_from) for day in next_days)
    return build_digest(outcomes, listed, error)._replace(next_window_from=next_day)


def build_digest(
    outcomes: Sequence[QueryOutcome],
    listed: Iterable[ListedWork],
    error: Error | None,
    last_warnings: Sequence[ScanWarning] = (),
    incomplete: Iterable[ListedWork] = (),
) -> Digest:
    """Return a digest of these works, newest first, each with its details.

    `outcomes` are in the watchlist's order. `last_warnings` belong to no one query.
    """
    papers = newest_first(_digest_paper(entry, outcomes) for entry in listed)
    warnings = each_once({outcome.label: outcome.warnings for outcome in outcomes})
    return Digest(
        status=_status(outcomes, error),
        papers=papers,
        warnings=[*warnings, *last_warnings],
        queries=[_count_papers(outcome, papers) for outcome in outcomes],
        sources=_report_for_each_source(outcomes),
        error=error,
        incomplete=[_digest_paper(entry, outcomes) for entry in incomplete],
    )


def _digest_paper(entry: ListedWork, outcomes: Sequence[QueryOutcome]) -> DigestPaper:
    """Return a work's record, with its queries and their terms in the watchlist's order."""
    finders = [outcome for outcome in outcomes if outcome.label in entry.topics]
    queries = list(dict.fromkeys(outcome.query for outcome in finders))
    terms = []
    for query in queries:
        terms += [term.text for term in read_query(query).terms]
    record = to_record(entry.work, term_order=terms, details=True)
    paper = cast("DigestPaper", {**record, "queries": queries})
    if entry.change:
        paper["change"] = entry.change
    if any(outcome.name for outcome in finders):
        paper["topics"] = [outcome.name for outcome in finders]
    return paper


def _status(outcomes: Sequence[QueryOutcome], error: Error | None) -> Status:
    if error:
        return "error"
    if all(outcome.is_whole for outcome in outcomes):
        return "ok"
    return "partial"


def _count_papers(outcome: QueryOutcome, papers: Sequence[DigestPaper]) -> QueryCount:
    count = sum(outcome.label in topics_of(paper) for paper in papers)
    entry: QueryCount = {
        "query": outcome.query,
        "count": count,
        "window_from": None,
        "window_to": None,
    }
    if outcome.name:
        entry = {"name": outcome.name, **entry}
    if outcome.window:
        entry["window_from"], entry["window_to"] = map(str, outcome.window)
    if outcome.suggestions:
        entry["suggestions"] = list(outcome.suggestions)
    return entry


def _report_for_each_source(outcomes: Sequence[QueryOutcome]) -> dict[str, SourceReport]:
    """Return each source's worst report. Queries share its costs, so only `matched` adds up."""
    reports_of: defaultdict[str, list[SourceReport]] = defaultdict(list)
    for outcome in outcomes:
        for name, report in outcome.reports:
            reports_of[name].append(report)

    totals: dict[str, SourceReport] = {}
    for name, reports in reports_of.items():
        worst = max(reports, key=lambda report: _SEVERITY[report["status"]])
        totals[name] = {
            **worst,
            "matched": sum(report["matched"] for report in reports),
            "fetched": max(report["fetched"] for report in reports),
            "provisional": any(report.get("provisional") for report in reports),
        }
        if any(report.get("retryable") for report in reports):  # The worst one may not be.
            totals[name]["retryable"] = True
    return totals
