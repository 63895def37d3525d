"""The index: a report for a model to read, with what is missing first and then a line a paper."""

from litcoach._output.digest import Digest, topics_of
from litcoach._output.layout import lay_out
from litcoach._text.plain import count_noun, excerpt, plain

_MAX_NOTES = 12
_MAX_NOTE_CHARACTERS = 500
_MAX_TITLE_CHARACTERS = 160
_MAX_TOPIC_CHARACTERS = 40
_MAX_TOPICS_CHARACTERS = 120


def index_of(digest: Digest) -> str:
    """Return a digest's index. Its head says how long it is, since it is read a part at a time."""
    layout = lay_out(digest)
    head = [f"status: {digest.status}", layout.headline]
    if layout.dates:
        head.append(f"Days read: {layout.dates}")
    if digest.next_window_from:
        head.append(f"next_window_from: {digest.next_window_from}")
    if layout.missing:
        head.append(f"Papers may be missing. {' '.join(layout.missing)}")

    notes = [*layout.causes, *layout.notes, *layout.footnotes]
    head += [f"warning: {excerpt(note, _MAX_NOTE_CHARACTERS)}" for note in notes[:_MAX_NOTES]]
    if notes[_MAX_NOTES:]:
        head.append(f"The JSON has {count_noun(len(notes) - _MAX_NOTES, 'more warning')}.")
    for topic in digest.queries_by_topic:
        name = excerpt(topic, _MAX_TOPIC_CHARACTERS)
        count = sum(topic in topics_of(paper) for paper in digest.papers)
        if not count and (digest.error or topic in digest.unsearched_topics):
            head.append(f"Not searched: {name}")
        elif digest.reported_before.get(topic):
            before = digest.reported_before[topic]
            head.append(f"{count} in {name}, and {before} reported before under other topics")
        else:
            head.append(f"{count} in {name}")

    rows = []
    for section in layout.sections:
        for entry in section.own:
            topics = "; ".join(excerpt(t, _MAX_TOPIC_CHARACTERS) for t in topics_of(entry.paper))
            title = excerpt(entry.prefix + entry.title, _MAX_TITLE_CHARACTERS)
            cells = (plain(entry.paper["id"]), excerpt(topics, _MAX_TOPICS_CHARACTERS), title)
            rows.append("\t".join(cells))
    line_count = len(head) + 1 + len(rows)
    head.append(
        f"Each paper is below once, as its id, topics and title. The last line is {line_count}."
    )
    return "".join(f"{line}\n" for line in (*(f"# {plain(line)}" for line in head), *rows))
