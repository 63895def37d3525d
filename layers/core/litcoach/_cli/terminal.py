"""What a person sees. Others' text always goes in as Text, so it is never read as markup."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import box, progress
from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from litcoach._io.session import Progress
from litcoach._model.response import Record, SourceReport
from litcoach._scan.scanner import Answer
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import counted, plain

_WIDE = 140
_AUTHORS_SHOWN = 3
_COLOURS = {"ok": "green", "partial": "yellow", "failed": "red"}


@contextmanager
def live_progress() -> Iterator[Progress]:
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(complete_style="cyan", finished_style="cyan"),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks = {name: bars.add_task(name, total=1) for name in SOURCES}
        yield lambda source, share: bars.update(tasks[source], completed=share)


def print_answer(query: str, answer: Answer) -> None:
    console, found = Console(highlight=False), answer.found
    count = f": {counted(len(found['records']), 'paper')}" if found else ""
    console.print(Text.assemble((plain(query), "bold"), count), end="\n\n")
    if found and found["records"]:
        console.print(_papers(found["records"], is_wide=console.width >= _WIDE))
        console.print()
    console.print(_sources(answer.response.get("sources", {})))
    for warning in found["warnings"] if found else ():
        console.print(Text.assemble(("warning: ", "yellow"), warning), soft_wrap=True)
    if not found:
        console.print(Text(answer.in_place_of_records, "red" if answer.error else ""))
    console.print()


def _papers(records: list[Record], *, is_wide: bool) -> Table:
    table = Table(
        box=box.HORIZONTALS, show_lines=True, show_edge=False, pad_edge=False, border_style="dim"
    )
    table.add_column("Date", no_wrap=True)
    table.add_column("Paper", overflow="fold")
    if is_wide:
        table.add_column("Links", no_wrap=True, overflow="fold", max_width=72)
    for record in records:
        when = Text.assemble(record["date"], "\n", (record["source"], "dim"))
        paper, links = _description(record), _links(record)
        table.add_row(when, *((paper, links) if is_wide else (Text("\n").join((paper, links)),)))
    return table


def _description(record: Record) -> Text:
    authors = record["authors"]
    byline = ", ".join(authors[:_AUTHORS_SHOWN]) + (" et al." if authors[_AUTHORS_SHOWN:] else "")
    facts = [byline]
    if details := record.get("details"):
        facts += [details["journal"] or "", *(f"merged by {m['rule']}" for m in details["merged"])]
    return Text.assemble((record["title"], "bold"), "\n", " · ".join(filter(None, facts)))


def _links(record: Record) -> Text:
    def link(url: str) -> Text:
        return Text(url, Style(color="cyan", link=url))

    others = (Text.assemble(("+ ", "dim"), link(v["url"])) for v in record["also_versions"])
    return Text("\n").join((link(record["url"]), *others))


def _sources(reports: dict[str, SourceReport]) -> Table:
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
