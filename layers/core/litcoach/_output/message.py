"""A digest as one message for mail or chat, which holds as much as its service takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from litcoach._output.digest import Digest
from litcoach._output.entries import CONCERN, REVISION, Entry
from litcoach._output.layout import Layout, Section, lay_out
from litcoach._output.message_styles import TextStyle
from litcoach._sources.registry import label_of
from litcoach._text.plain import count_noun, excerpt

_MAX_ERROR_CHARACTERS = 5000
_MAX_WARNING_CHARACTERS = 400
_MAX_TITLE_CHARACTERS = 300
_MAX_NAME_CHARACTERS = 100

# The room in a message is given out in this order: a few of each thing, and then more.
_SHARES = (
    ("changes", 3),
    ("notes", 1),
    ("topics", 8),
    ("titles", 5),
    ("empty", 3),
    ("notes", 3),
    ("causes", 2),
    ("topics", 1000),
    ("empty", 100),
    ("changes", 20),
    ("causes", 10),
    ("notes", 10),
    ("titles", 200),
)

# It says whether a service takes a text whole.
Fits = Callable[[str], bool]


def summary_of(digest: Digest) -> str:
    """Return a digest's outcome in a few words, as for a subject line."""
    if digest.error:
        return "no search could be made"
    papers = count_noun(len(digest.papers), "paper")
    return papers if digest.status == "ok" else f"{papers}, and some may be missing"


def digest_message(digest: Digest, where: str, style: TextStyle, fits: Fits) -> str:
    """Return the fullest message that fits. It counts whatever it leaves out.

    `where` is a sentence that says where the whole report is.
    """
    layout = lay_out(digest)
    draft = _Draft(layout, where, style)
    shown = {part: 0 for part, _ in _SHARES}
    if not fits(draft.write(shown)):
        return _one_line(digest, layout, style, fits)

    def fits_with(part: str, count: int) -> bool:
        return fits(draft.write(shown | {part: count}))

    for part, most in _SHARES:
        shown[part] = _largest(shown[part], most, partial(fits_with, part))
    return draft.write(shown)


def error_message(cause: str, style: TextStyle, fits: Fits) -> str:
    """Return the message for a run that stopped, with as much of its cause as fits."""

    def write(length: int) -> str:
        return style.text(f"The litcoach watch stopped: {excerpt(cause, length)}")

    return write(_largest(1, _MAX_ERROR_CHARACTERS, lambda length: fits(write(length))))


def _largest(low: int, high: int, is_allowed: Callable[[int], bool]) -> int:
    """Return the largest allowed number up to `high`, by halving, or else `low`."""
    if is_allowed(high):
        return high
    while high - low > 1:
        middle = (low + high) // 2
        if is_allowed(middle):
            low = middle
        else:
            high = middle
    return low


def _one_line(digest: Digest, layout: Layout, style: TextStyle, fits: Fits) -> str:
    """Return the outcome for a service as small as SMS, and what else fits of the main facts."""
    sentences = []
    troubled = [name for name, report in digest.sources.items() if report["status"] != "ok"]
    if troubled:
        sentences.append(f"Not read in full: {', '.join(map(label_of, troubled))}.")
    if layout.alarms:
        sentences.append(f"{_what_alarms_are(layout).capitalize()}: {len(layout.alarms):,}.")
    sentences.append("See litcoach report.")

    line = f"litcoach: {summary_of(digest)}."
    for sentence in sentences:
        if fits(style.text(f"{line} {sentence}")):
            line = f"{line} {sentence}"
    return style.text(line)


def _what_alarms_are(layout: Layout) -> str:
    """Return the words that go with the count of a report's alarms."""
    if any(CONCERN in entry.marks for entry in layout.alarms):
        return "withdrawn, retracted or of concern"
    return "withdrawn or retracted"


@dataclass(frozen=True)
class _Draft:
    """A message that can be written with more or less of each of its parts."""

    layout: Layout
    where: str
    style: TextStyle

    def write(self, shown: dict[str, int]) -> str:
        """Return the message, with so many of each part."""
        paragraphs = [
            [self._headline()],
            self._missing(shown["causes"]),
            self._changes(shown["changes"]),
            *self._topics(shown["topics"], shown["titles"]),
            self._empty_topics(shown["empty"]),
            self._notes(shown["notes"]),
            [self.style.text(self.where)],
        ]
        return self.style.join([lines for lines in paragraphs if lines])

    def _headline(self) -> str:
        name = excerpt(self.layout.title, _MAX_NAME_CHARACTERS) or "litcoach"
        dates = f" (days read: {self.layout.dates})" if self.layout.dates else ""
        return self.style.heading(f"{name}: {self.layout.headline}{dates}")

    def _missing(self, count: int) -> list[str]:
        if not self.layout.missing:
            return []
        sentences = self.style.text(" ".join(self.layout.missing))
        if not count:
            return [sentences]
        return [sentences, *self._warnings(self.layout.causes, count)]

    def _changes(self, count: int) -> list[str]:
        alarms = self.layout.alarms
        published = self.layout.published
        totals = []
        if alarms:
            totals.append(f"{len(alarms):,} {_what_alarms_are(self.layout)}")
        if published:
            totals.append(f"{len(published):,} now published")
        if not totals:
            return []
        heading = self.style.heading(f"Changes: {', '.join(totals)}")
        return [heading, *self._titles(alarms + published, count)]

    def _topics(self, topic_count: int, title_count: int) -> list[list[str]]:
        """Return a paragraph for each of the first topics, and one that counts the others."""
        sections = self.layout.sections[:topic_count]
        paragraphs = []
        for section, count in zip(sections, _deal(title_count, sections), strict=True):
            name = excerpt(section.heading, _MAX_NAME_CHARACTERS)
            heading = self.style.heading(f"{name}: {count_noun(len(section.entries), 'paper')}")
            # Only a few titles fit, so new papers come before old preprints' revisions.
            entries = sorted(section.entries, key=lambda entry: REVISION in entry.marks)
            paragraphs.append([heading, *self._titles(entries, count)])

        others = self.layout.sections[topic_count:]
        if sections and others:
            papers = count_noun(sum(len(section.own) for section in others), "more paper")
            rest = f"And {papers} in {count_noun(len(others), 'more topic')}."
            paragraphs.append([self.style.text(rest)])
        return paragraphs

    def _empty_topics(self, count: int) -> list[str]:
        """Return a line for each kind of topic that has no papers, which names the first ones."""
        lines = []
        for group in self.layout.empty_topics if count else ():
            names = [excerpt(name, _MAX_NAME_CHARACTERS) for name in group.names[:count]]
            if group.names[count:]:
                names.append(f"and {len(group.names) - count} more")
            lines.append(self.style.text(f"{group.lead}: {' · '.join(names)}."))
        return lines

    def _notes(self, count: int) -> list[str]:
        notes = [*self.layout.notes, *self.layout.footnotes]
        told: tuple[str, ...] = ()
        for entry in self.layout.alarms:
            told += (f"record {entry.paper['id']} is ", f"record {entry.paper['id']} has an ")
        for text in self.layout.on_records:
            if not text.startswith(told):  # The changes say that already.
                notes.append(text)
        if not notes:
            return []
        return [self.style.heading(count_noun(len(notes), "note")), *self._warnings(notes, count)]

    def _titles(self, entries: Sequence[Entry], count: int) -> list[str]:
        lines = []
        for entry in entries[:count]:
            title = excerpt(entry.prefix + entry.title, _MAX_TITLE_CHARACTERS)
            lines.append(self.style.item(title, entry.paper["url"]))
        return lines + self._rest(len(entries), count)

    def _warnings(self, texts: Sequence[str], count: int) -> list[str]:
        lines = [self.style.item(excerpt(text, _MAX_WARNING_CHARACTERS)) for text in texts[:count]]
        return lines + self._rest(len(texts), count)

    def _rest(self, total: int, count: int) -> list[str]:
        """Return the line that ends a list which is cut short. An empty list's heading says all."""
        if 0 < count < total:
            return [self.style.item(f"and {total - count:,} more")]
        return []


def _deal(title_count: int, sections: Sequence[Section]) -> list[int]:
    """Return how many titles each section shows, when they are dealt to each in turn."""
    sizes = [len(section.entries) for section in sections]
    counts = [0] * len(sections)
    left = min(title_count, sum(sizes))
    while left:
        for index, size in enumerate(sizes):
            if left and counts[index] < size:
                counts[index] += 1
                left -= 1
    return counts
