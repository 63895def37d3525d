"""Why a scan would not return a paper. Each reason is the verdict of the scan's own code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from litcoach._io.session import Session
from litcoach._model.errors import LitcoachError, UpstreamError
from litcoach._model.paper import Paper
from litcoach._model.request import Options
from litcoach._model.source_result import SourceResult
from litcoach._model.topics import Topic
from litcoach._query.matching.obstacles import Holds, excluding_terms, missing_terms
from litcoach._query.query import read_query
from litcoach._query.suggesting.writing import write
from litcoach._query.tree import Field, Node, Term
from litcoach._scan.lookup import look_up, sources_for
from litcoach._scan.search import kept_to, sources_of
from litcoach._sources.client import Client
from litcoach._sources.hits import Candidate, CandidatePage
from litcoach._sources.lookup import Sighting, as_in_a_feed
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source
from litcoach._text.folding import searchable
from litcoach._text.ids import read_id
from litcoach._text.plain import excerpt

ReasonCode = Literal[
    "unknown_id", "source_not_searched", "outside_window", "category", "term_missing", "excluded",
    "incomplete", "not_listed", "already_reported",
]  # fmt: skip

_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.) (?=[A-Z])")  # but not in "S. Typhi"
_MAX_SENTENCE_CHARACTERS = 600


class Reason(NamedTuple):
    """One thing that keeps a paper out."""

    code: ReasonCode
    text: str


class Judgement(NamedTuple):
    """A paper as a topic's scan would meet it, and every reason why that would not return it."""

    paper: Paper
    reasons: list[Reason]


def find_paper(written_id: str, session: Session) -> Paper | Reason:
    """Return the paper with an id, or why there is none. An outage raises LitcoachError."""
    paper_id = read_id(written_id)
    if not paper_id:
        return Reason("unknown_id", "It is no PMID, DOI or arXiv id, so it cannot be looked for")
    paper, fault, source = look_up([paper_id], session)[paper_id]
    if fault:
        raise _cannot_tell(source, fault)
    labels = [source.label for source in sources_for(paper_id)]
    return paper or Reason(
        "unknown_id", f"It was looked for in {_listed(labels)}, and is not there"
    )


def judge(paper: Paper, topic: Topic, options: Options, session: Session) -> Judgement:
    """Judge a paper that was looked up, for one topic. An outage raises LitcoachError."""
    source = SOURCES[paper.source]
    query = read_query(topic.query)
    sight = source.by_id.sight if source.by_id else as_in_a_feed
    try:
        sighting = sight(paper, query, options, Client(session))
        paper = sighting.candidate.paper
        reasons = [*_by_scope(paper, source, topic, options), *_by_terms(query.tree, sighting)]
        as_a_match = paper._replace(matched_keywords=[query.text])
        if as_a_match.is_dropped(keep_incomplete=options.keep_incomplete):
            lacking = " and no ".join(paper.missing_fields)
            reasons.append(Reason("incomplete", f"It has no {lacking}, so it only earns a warning"))
        if not reasons and not sighting.is_listed():
            text = f"It matches, but the service that is asked for {source.label} does not list it"
            reasons.append(Reason("not_listed", text))
    except UpstreamError as error:
        raise _cannot_tell(source.name, error) from None
    return Judgement(paper, reasons)


def _by_scope(paper: Paper, source: Source, topic: Topic, options: Options) -> Iterator[Reason]:
    """Yield the reasons that lie in where and when the topic is searched."""
    searched = [each.name for each in sources_of(topic)]
    if source.name not in searched:
        names = ",".join([*searched, source.name])
        text = f"{source.label} is not searched; add it to the sources, as in {names}"
        yield Reason("source_not_searched", text)
    if paper.date and not options.covers(paper.date):
        window = f"{options.window_from} to {options.window_to}"
        text = f"It was {source.dated_by(options)} on {paper.date}, outside the days from {window}"
        yield Reason("outside_window", text)
    if not kept_to(topic.arxiv_categories, source, SourceResult([paper])).papers:
        wanted = _listed(topic.arxiv_categories or ())
        yield Reason(
            "category", f"It is in {_listed(paper.categories)}, and the search is kept to {wanted}"
        )


def _by_terms(tree: Node, sighting: Sighting) -> Iterator[Reason]:
    """Yield the reasons that lie in the query's terms, unless some version of the paper matches."""
    versions = [sighting.candidate, *sighting.stands_for]
    if any(_holds_in(version, sighting)(tree) for version in versions):
        return
    version = versions[-1]  # A notice's own words are of no interest.
    holds = _holds_in(version, sighting)
    missing = list(dict.fromkeys(missing_terms(tree, holds)))
    if missing:
        yield Reason("term_missing", _lacks(missing, holds))
    excluded = dict.fromkeys(excluding_terms(tree, holds))
    if excluded:
        clauses = [_leaves_out(term, version.paper, sighting) for term in excluded]
        yield Reason("excluded", "; ".join(clauses))


def _holds_in(candidate: Candidate, sighting: Sighting) -> Holds:
    page = CandidatePage.of([candidate])
    matcher = page.matcher(alphas_lost=sighting.alphas_lost, verdicts=sighting.verdicts)
    return lambda node: bool(matcher.positions(node))


def _lacks(terms: Sequence[Term], holds: Holds) -> str:
    names = [f'"{term.text}"' if term.field is Field.TEXT else write(term) for term in terms]
    if len(names) == 1:
        text = f"It does not have {names[0]}"
    elif len(names) == 2:
        text = f"It has neither {names[0]} nor {names[1]}"
    else:
        text = f"It has none of {_listed(names)}"
    for term, name in zip(terms, names, strict=True):
        if holds(replace(term, respects_capitals=False)):
            text += f"; it has {name} only in lower case"
    return text


def _leaves_out(term: Term, paper: Paper, sighting: Sighting) -> str:
    """Name an excluded term with the first sentence that has it. An author or a tag is in none."""
    opening = f"NOT {write(term)} leaves it out"
    blank = Paper("", "", title="", authors=(), abstract="", date="", url="")
    sentences = [*_BETWEEN_SENTENCES.split(paper.abstract), *paper.keywords]
    for title, sentence in [(paper.title, ""), *(("", sentence) for sentence in sentences)]:
        text = searchable(title, sentence, alphas_lost=sighting.alphas_lost)
        if _holds_in(Candidate(blank, text), sighting._replace(verdicts={}))(term):
            return f'{opening}: "{excerpt(title or sentence, _MAX_SENTENCE_CHARACTERS)}"'
    return opening


def _listed(names: Sequence[str]) -> str:
    """Join names as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _cannot_tell(source: str, fault: UpstreamError) -> LitcoachError:
    return LitcoachError(
        "sources_failed", f"source {source} failed: {fault}", retryable=fault.retryable
    )
