"""What a report says, and in what order. Every page and message is written from this."""

from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

from litcoach._model.warning import RECORD_CODES, WarningCode
from litcoach._output.digest import Digest, topics_of
from litcoach._output.entries import PUBLISHED, Entry, entry_of
from litcoach._sources.registry import label_of
from litcoach._text.plain import count_noun, excerpt, plain

_MAX_HEADING_CHARACTERS = 80
_SHARED_START_CHARACTERS = 25
_NO_TOPIC = "From earlier queries"  # for a paper whose query has left the watchlist
_TROUBLES = ("source_failed", "source_incomplete", "gave_up", "no_search")
# A watch gives these in the ordinary course of things, so its pages have them at the end.
_ROUTINE = ("provisional", "new_state", "lookup_failed")


class Section(NamedTuple):
    """A topic's papers."""

    heading: str  # blank for records that have no queries
    queries: Sequence[str]  # unless the heading is all of it
    own: list[Entry]
    repeats: list[Entry]  # those that an earlier topic has too
    reported_before: int = 0  # how many more it has, which earlier reports had under other topics
    was_searched: bool = True

    @property
    def entries(self) -> list[Entry]:
        """All of the topic's papers."""
        return self.own + self.repeats


class EmptyTopics(NamedTuple):
    """Some topics that have no papers for the same reason."""

    lead: str  # such as "No papers for"
    sections: Sequence[Section]

    @property
    def names(self) -> list[str]:
        """What to call each topic after the lead."""
        return [
            f"{each.heading} ({each.reported_before:,})" if each.reported_before else each.heading
            for each in self.sections
        ]


class Layout(NamedTuple):
    """A digest, arranged for a reader. Its texts are plain, and still to be escaped."""

    title: str  # the watchlist's, if it has one
    headline: str  # such as "12 papers" or "Nothing new since 2026-06-01"
    dates: str  # the days that were read
    missing: list[str]  # what may be missing, in plain sentences
    causes: list[str]  # the warnings behind those
    notes: list[str]  # those that need the reader
    footnotes: list[str]  # those that do not
    on_records: list[str]
    alarms: list[Entry]  # withdrawals, retractions, concerns and their notices
    published: list[Entry]
    entries: list[Entry]  # each paper once
    sections: list[Section]  # those that have papers
    empty_topics: list[EmptyTopics]
    is_first_run: bool  # of a watch


def lay_out(digest: Digest) -> Layout:
    """Arrange a digest for a reader."""
    entries = [entry_of(paper) for paper in digest.papers]
    sections = _sections(digest, entries)
    causes = []
    notes = []
    footnotes = []
    on_records = []
    for warning in digest.warnings:
        if warning.code in _TROUBLES:
            causes.append(warning.text)
        elif warning.code in RECORD_CODES:
            on_records.append(warning.text)
        elif warning.code in _ROUTINE and digest.is_watch:
            footnotes.append(warning.text)
        elif warning.code != "zero_results":  # The topic's count says that already.
            notes.append(warning.text)

    return Layout(
        title=digest.title,
        headline=_headline(digest),
        dates=digest.dates,
        missing=_what_is_missing(digest),
        causes=causes,
        notes=notes,
        footnotes=footnotes,
        on_records=on_records,
        alarms=[entry for entry in entries if entry.is_alarming],
        published=[entry for entry in entries if list(entry.marks) == [PUBLISHED]],
        entries=entries,
        sections=[section for section in sections if section.entries],
        empty_topics=[] if digest.error else _empty_topics(sections, digest.status == "ok"),
        is_first_run=any(warning.code == "new_state" for warning in digest.warnings),
    )


def _empty_topics(sections: Sequence[Section], is_whole: bool) -> list[EmptyTopics]:
    """Group the topics that have no papers, so that only a quiet one looks quiet."""
    unsearched = []
    reported = []
    quiet = []
    for section in sections:
        if section.entries or not section.heading:
            continue
        if not section.was_searched:
            unsearched.append(section)
        elif section.reported_before:
            reported.append(section)
        else:
            quiet.append(section)
    none_found = "No papers for" if is_whole else "None found, though some may be missing, for"
    groups = [
        EmptyTopics("Not searched", unsearched),
        EmptyTopics("Only papers that were reported before, under other topics, for", reported),
        EmptyTopics(none_found, quiet),
    ]
    return [group for group in groups if group.sections]


def _headline(digest: Digest) -> str:
    since = f" since {digest.since}" if digest.since else ""
    if digest.papers:
        return f"{count_noun(len(digest.papers), 'paper')}{since}"
    if digest.error:
        return "No search could be made"
    if digest.status != "ok":
        return f"No papers found{since}, but some may be missing"
    return f"Nothing new{since}" if digest.is_watch else "No papers"


def _what_is_missing(digest: Digest) -> list[str]:
    """Say in a reader's words which sources fell short, and what happens about it."""
    given_up = _sources_with("gave_up", digest)
    for_now = []
    for name, report in digest.sources.items():
        label = label_of(name)
        # The status is that of the source's worst query, so others may have had papers from it.
        if report["status"] == "failed" and not report["matched"]:
            for_now.append(f"{label} could not be searched, so its papers are missing.")
        elif report["status"] != "ok" and name not in given_up:
            for_now.append(f"{label} could not be read in full, so some papers may be missing.")
    if digest.status == "ok":
        return _lesser_gaps(digest)

    sentences = _lesser_gaps(digest) + for_now
    if digest.error and digest.is_watch:
        listed = "only the papers of the page that it replaces" if digest.papers else "nothing"
        sentences.append(f"With most sources down, this run lists {listed}.")
    elif not sentences:
        asked = "queries could not be searched" if digest.queries else "ids could not be looked up"
        sentences.append(f"Some {asked}.")
    if digest.is_watch and for_now:
        sentences.append("The next run makes up for it, by reading those days again.")
    elif digest.retryable and not digest.is_watch:
        sentences.append("Searching again later may find them.")
    return sentences


def _lesser_gaps(digest: Digest) -> list[str]:
    """Say which sources may lack papers in a way that the status does not show."""
    given_up = _sources_with("gave_up", digest)
    noted = _sources_with("source_note", digest)
    sentences = []
    for name, report in digest.sources.items():
        if name in given_up:
            sentences.append(
                f"{label_of(name)} has left something out of some older days for a month, "
                "so the watch will not ask for it again."
            )
        elif name in noted and report["status"] == "ok":
            sentences.append(f"The search of {label_of(name)} may lack some papers: see the notes.")
    return sentences


def _sources_with(code: WarningCode, digest: Digest) -> set[str | None]:
    return {warning.about for warning in digest.warnings if warning.code == code}


def _sections(digest: Digest, entries: Sequence[Entry]) -> list[Section]:
    """Return a section for each topic, or a single one for records that have no queries."""
    if not digest.queries:
        return [Section("", (), list(entries), [])]
    queries_by_topic = digest.queries_by_topic
    topics = list(queries_by_topic)
    sections = {}
    for topic, heading in zip(topics, _headings(topics), strict=True):
        queries = queries_by_topic[topic]
        heading = queries[0].get("name") or heading
        texts = [plain(query["query"]) for query in queries]
        sections[topic] = Section(
            heading,
            queries=[text for text in texts if text != heading],
            own=[],
            repeats=[],
            reported_before=digest.reported_before.get(topic, 0),
            was_searched=topic not in digest.unsearched_topics,
        )
    for entry in entries:
        first, *later = [topic for topic in topics if topic in topics_of(entry.paper)] or [""]
        sections.setdefault(first, Section(_NO_TOPIC, (), [], [])).own.append(entry)
        for topic in later:
            sections[topic].repeats.append(entry)
    return list(sections.values())


def _headings(texts: Sequence[str]) -> list[str]:
    """Shorten some queries so that no two look the same. Those that start alike lose that part."""
    starts = [excerpt(text, _MAX_HEADING_CHARACTERS) for text in texts]
    headings = []
    for text, start in zip(texts, starts, strict=True):
        alike = [other for other, its in zip(texts, starts, strict=True) if its == start]
        if len(alike) == 1 or len(text) <= _MAX_HEADING_CHARACTERS:
            headings.append(start)
            continue
        first_own_word = commonprefix(alike).rfind(" ") + 1
        rest = excerpt(text[first_own_word:], _MAX_HEADING_CHARACTERS - _SHARED_START_CHARACTERS)
        headings.append(f"{excerpt(text, _SHARED_START_CHARACTERS)} {rest}")

    counts = Counter(headings)
    for index, heading in enumerate(headings):
        if counts[heading] > 1:
            headings[index] = f"{heading} (query {index + 1})"
    return headings
