"""What a person sees. Others' text always goes in as Text, so it is never read as markup."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import StringIO

from rich import box, progress
from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from litcoach._model.response import SourceReport
from litcoach._output.digest import Digest, DigestPaper, topic_of, topics_of
from litcoach._output.entries import byline, standing_of, without_labels
from litcoach._scan.runtime import Progress
from litcoach._text.plain import count_noun, excerpt, plain

_MIN_WIDE_COLUMNS = 140  # From this width on, the links get a column of their own.
_MAX_LINK_COLUMNS = 72
_MAX_AUTHORS_SHOWN = 3
_MAX_QUERY_CHARACTERS = 120
_MAX_QUERY_CHARACTERS_UNDER_PAPER = 40
_COLOURS = {"ok": "green", "partial": "yellow", "failed": "red"}


@contextmanager
def live_progress(sources: Sequence[str]) -> Iterator[Progress]:
    """Draw a bar for each source on standard error, and give the function that moves them."""
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(complete_style="cyan", finished_style="cyan"),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks = {name: bars.add_task(name, total=1) for name in sources}
        yield lambda source, share: bars.update(tasks[source], completed=share)


def table_of(digest: Digest, shows_details: bool, is_terminal: bool) -> str:
    """Return a digest for a terminal: a summary, each paper once, the sources and the warnings."""
    text = StringIO()
    console = Console(file=text, highlight=False, force_terminal=is_terminal or None)
    console.print(_summary(digest), end="\n\n")

    has_many_queries = len(digest.queries) > 1
    tables = []
    if has_many_queries and not digest.error:
        tables.append(_counts_table(digest))
    if digest.papers:
        is_wide = console.width >= _MIN_WIDE_COLUMNS
        tables.append(_papers_table(digest.papers, is_wide, has_many_queries, shows_details))
    if digest.sources:
        tables.append(_sources_table(digest.sources))
    for table in tables:
        console.print(table)
        console.print()

    if digest.error:
        console.print(Text(f"error: {digest.error['message']}", "red"), soft_wrap=True)
    else:
        for warning in digest.warnings:
            console.print(Text.assemble(("warning: ", "yellow"), warning.text), soft_wrap=True)
    return text.getvalue()


def _summary(digest: Digest) -> Text:
    """Return the first line, such as "organoid: 3 papers, 2026-06-01 to 2026-06-07"."""
    parts = []
    if len(digest.queries) > 1:
        parts.append(Text(f"{len(digest.queries)} queries", "bold"))
    elif digest.queries:
        parts.append(Text(plain(topic_of(digest.queries[0])), "bold"))
    if not digest.error:
        parts.append(Text(count_noun(len(digest.papers), "paper")))
    summary = Text(": ").join(parts)
    if digest.dates:
        summary.append(f", {digest.dates}")
    if digest.status == "partial":
        summary.append(", and some may be missing (see below)", "yellow")
    return summary


def _counts_table(digest: Digest) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Papers", justify="right")
    table.add_column("Query", overflow="fold")
    for topic in digest.queries_by_topic:
        count = sum(topic in topics_of(paper) for paper in digest.papers)
        shown = "not searched" if topic in digest.unsearched_topics else f"{count:,}"
        table.add_row(shown, Text(excerpt(topic, _MAX_QUERY_CHARACTERS)))
    return table


def _papers_table(
    papers: Sequence[DigestPaper], is_wide: bool, shows_queries: bool, shows_details: bool
) -> Table:
    table = Table(
        box=box.HORIZONTALS, show_lines=True, show_edge=False, pad_edge=False, border_style="dim"
    )
    table.add_column("Date", no_wrap=True)
    table.add_column("Paper", overflow="fold")
    if is_wide:
        table.add_column("Links", no_wrap=True, overflow="fold", max_width=_MAX_LINK_COLUMNS)
    for paper in papers:
        date_and_source = Text.assemble(paper["date"], "\n", (paper["source"], "dim"))
        description = _description(paper, shows_queries, shows_details)
        links = _links(paper)
        if is_wide:
            table.add_row(date_and_source, description, links)
        else:
            table.add_row(date_and_source, Text("\n").join([description, links]))
    return table


def _description(paper: DigestPaper, shows_queries: bool, shows_details: bool) -> Text:
    """Return a paper's standing and title, with its authors and then its queries below."""
    description = Text()
    standing = standing_of(paper)
    if standing:
        description.append(f"{standing.upper()}: ", "yellow")
    description.append(without_labels(paper["title"], [standing] if standing else []), "bold")

    facts = [byline(paper, _MAX_AUTHORS_SHOWN) or "No authors listed"]
    details = paper.get("details")
    if shows_details and details:
        if details["journal"]:
            facts.append(details["journal"])
        facts += [f"merged by {merge['rule']}" for merge in details["merged"]]
    if shows_details and details and details.get("published_as"):
        facts.append(f"published as {details['published_as']}")
    description.append(f"\n{' · '.join(facts)}")
    if "queries" not in paper:  # It was asked for by its id, and so is to be read.
        description.append(f"\n{paper['abstract']}")

    if shows_queries and topics_of(paper):
        queries = [excerpt(query, _MAX_QUERY_CHARACTERS_UNDER_PAPER) for query in topics_of(paper)]
        description.append(f"\nfor {'; '.join(queries)}", "dim")
    return description


def _links(paper: DigestPaper) -> Text:
    """Return a line for the paper's own address, and one for each other version's."""
    lines = [_link(paper["url"])]
    for version in paper["also_versions"]:
        lines.append(Text.assemble(("+ ", "dim"), _link(version["url"])))
    return Text("\n").join(lines)


def _link(url: str) -> Text:
    return Text(url, Style(color="cyan", link=url))


def _sources_table(reports: Mapping[str, SourceReport]) -> Table:
    table = Table("Source", "Status", box=None, pad_edge=False)
    for heading in ("Fetched", "Matched", "Requests", "Cached", "Time"):
        table.add_column(heading, justify="right")
    for name, report in reports.items():
        status = Text(report["status"], _COLOURS[report["status"]])
        if report.get("provisional"):
            status.append(", provisional", "yellow")
        table.add_row(
            name,
            status,
            f"{report['fetched']:,}",
            f"{report['matched']:,}",
            f"{report['requests']:,}",
            f"{report['cache_hits']:,}",
            f"{report['seconds']:.1f} s",
        )
    return table
