"""What a person sees. Others' text always goes in as Text, so it is never read as markup."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import StringIO

from rich import box, progress
from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from litcoach._model.digest import Digest, DigestPaper, byline, standing_of
from litcoach._model.response import SourceReport
from litcoach._scan.run import Progress
from litcoach._text.plain import count_noun, excerpt, plain

_WIDE = 140
_AUTHORS_SHOWN = 3
_COLOURS = {"ok": "green", "partial": "yellow", "failed": "red"}


@contextmanager
def live_progress(sources: Sequence[str]) -> Iterator[Progress]:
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
    """A summary, each paper once, one table of sources, and the warnings."""
    console = Console(
        file=(text := StringIO()), highlight=False, force_terminal=is_terminal or None
    )
    has_many = len(digest.queries) > 1
    subject = f"{len(digest.queries)} queries" if has_many else plain(digest.queries[0]["query"])
    count = "" if digest.error else f": {count_noun(len(digest.papers), 'paper')}"
    dates = f", {' to '.join(dict.fromkeys(digest.window))}" if digest.window else ""
    trouble = ", and some may be missing (see below)" if digest.status == "partial" else ""
    console.print(Text.assemble((subject, "bold"), count, dates, (trouble, "yellow")), end="\n\n")
    tables = [_counts(digest)] if has_many and not digest.error else []
    if digest.papers:
        tables.append(_papers(digest.papers, console.width >= _WIDE, has_many, shows_details))
    for table in (*tables, *([_sources(digest.sources)] if digest.sources else ())):
        console.print(table)
        console.print()
    if digest.error:
        console.print(Text(f"error: {digest.error['message']}", "red"), soft_wrap=True)
    for warning in () if digest.error else digest.warning_texts:
        console.print(Text.assemble(("warning: ", "yellow"), warning), soft_wrap=True)
    return text.getvalue()


def _counts(digest: Digest) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Papers", justify="right")
    table.add_column("Query", overflow="fold")
    for query in digest.queries:
        table.add_row(f"{query['count']:,}", Text(excerpt(query["query"], 120)))
    return table


def _papers(
    papers: Sequence[DigestPaper], is_wide: bool, shows_queries: bool, shows_details: bool
) -> Table:
    table = Table(
        box=box.HORIZONTALS, show_lines=True, show_edge=False, pad_edge=False, border_style="dim"
    )
    table.add_column("Date", no_wrap=True)
    table.add_column("Paper", overflow="fold")
    if is_wide:
        table.add_column("Links", no_wrap=True, overflow="fold", max_width=72)
    for paper in papers:
        when = Text.assemble(paper["date"], "\n", (paper["source"], "dim"))
        about, links = _description(paper, shows_queries, shows_details), _links(paper)
        table.add_row(when, *((about, links) if is_wide else (Text("\n").join((about, links)),)))
    return table


def _description(paper: DigestPaper, shows_queries: bool, shows_details: bool) -> Text:
    facts = [byline(paper, _AUTHORS_SHOWN)]
    if shows_details and (details := paper.get("details")):
        facts += [details["journal"] or "", *(f"merged by {m['rule']}" for m in details["merged"])]
    label = f"{standing.upper()}: " if (standing := standing_of(paper)) else ""
    queries = f"\nfor {'; '.join(excerpt(q, 40) for q in paper['queries'])}" * shows_queries
    about = " · ".join(filter(None, facts))
    return Text.assemble((label, "yellow"), (paper["title"], "bold"), "\n", about, (queries, "dim"))


def _links(paper: DigestPaper) -> Text:
    def link(url: str) -> Text:
        return Text(url, Style(color="cyan", link=url))

    others = (Text.assemble(("+ ", "dim"), link(v["url"])) for v in paper["also_versions"])
    return Text("\n").join((link(paper["url"]), *others))


def _sources(reports: Mapping[str, SourceReport]) -> Table:
    table = Table("Source", "Status", box=None, pad_edge=False)
    for heading in ("Fetched", "Matched", "Requests", "Cached", "Time"):
        table.add_column(heading, justify="right")
    for name, report in reports.items():
        status = Text(report["status"], _COLOURS[report["status"]])
        if report.get("provisional"):
            status.append(", provisional", "yellow")
        counts = report["fetched"], report["matched"], report["requests"], report["cache_hits"]
        table.add_row(name, status, *(f"{n:,}" for n in counts), f"{report['seconds']:.1f} s")
    return table
