"""The command line's grammar, and the request that its flags stand for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from datetime import date
from pathlib import Path
from typing import Any, get_args

from litcoach._model.days import parse_day_count
from litcoach._model.errors import InvalidRequest
from litcoach._model.request import ArxivDate, DedupeMode, PubmedDate
from litcoach._model.shorthand import expand_shorthand, split_list
from litcoach._output.exports import PAGE_FORMATS, ROW_FORMATS
from litcoach._sources.registry import SOURCES
from litcoach._version import __version__

FORMATS = ("table", "json", "text", *ROW_FORMATS, *PAGE_FORMATS)

_EXAMPLES = """\
examples:
  litcoach watch watchlist.txt --format html --output new.html
  litcoach scan "CRISPR OR base editing" --last 7d
  litcoach doctor

exit status: 0 searched, perhaps with warnings; 1 could not search or write;
2 bad input; 3 papers may be missing, with --strict"""
_SCAN_EXAMPLES = """\
examples:
  litcoach scan "protein language model OR protein LM" --last 7d
  litcoach scan "organoid AND (gut OR liver) NOT mouse" --from 2026-06-01 --to 2026-06-07
  litcoach scan "NF-κB" --last 2w --dedupe thorough --format ris > papers.ris"""
_BATCH_EXAMPLES = """\
The file has one query a line. Blank lines and # comments are skipped.

examples:
  litcoach batch watchlist.txt --last 7d
  litcoach batch watchlist.txt --last 14d --unique --format csv > fortnight.csv"""
_WATCH_EXAMPLES = """\
Run it on any schedule. It goes on from where it stopped, and lists each paper once.

examples:
  litcoach watch watchlist.txt
  litcoach watch watchlist.txt --format html --output "$(date +%F).html"
  litcoach watch watchlist.txt --format atom --output feed.xml"""
_INVOKE_EXAMPLES = """\
example:
  echo '{"query": "organoid", "arxiv_categories": null,
         "window_from": "2026-06-01", "window_to": "2026-06-07"}' |
    litcoach invoke -"""


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "litcoach",
        description="Search bioRxiv, medRxiv, PubMed and arXiv at once.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"litcoach {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, examples: str | None = None) -> ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=examples,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    watch = command("watch", "report what is new for a watchlist", _WATCH_EXAMPLES)
    scan = command("scan", "search for one query", _SCAN_EXAMPLES)
    batch = command("batch", "search for every query of a watchlist", _BATCH_EXAMPLES)
    explain = command("explain", "show how a query is read, without fetching")
    for one in (scan, explain):
        one.add_argument("query", nargs="+", metavar="QUERY", help="phrases, with AND, OR and NOT")
    for one in (watch, batch):
        one.add_argument("file", metavar="WATCHLIST", help="a text file, or - for standard input")
    _add_watch_flags(watch)
    for one in (scan, batch, explain):
        _add_window_flags(one)
    for one in (watch, scan, batch, explain):
        _add_scope_flags(one)
    for one in (watch, scan, batch):
        _add_output_flags(one)
    for one in (scan, batch):
        _add_scan_flags(one)
    batch.add_argument("--unique", action="store_true", help="each paper once, with its queries")

    invoke = command("invoke", "answer a JSON request, as the Lambda would", _INVOKE_EXAMPLES)
    invoke.add_argument("file", metavar="FILE", help="the request, or - for standard input")
    command("mcp", "serve the search to an agent, over MCP on standard input and output")
    doctor = command("doctor", "check that each service answers as expected")
    doctor.add_argument("--stack", metavar="NAME", help="check a deployed stack instead")
    schema = command("schema", "print the JSON Schemas of the request and the response")
    schema.add_argument("part", nargs="?", choices=("request", "response", "openapi"))
    cache = command("cache", "show or clear the local cache")
    cache.add_argument("action", nargs="?", choices=("show", "clear"), default="show")
    return parser


def _add_watch_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--state", type=Path, metavar="PATH", help="default: the watchlist's name plus .state")
    add("--dry-run", action="store_true", help="report, but leave the state as it is")
    add(
        "--from",
        dest="window_from",
        metavar="DATE",
        help="where a new query starts (default: 6 days before --to)",
    )
    add("--to", dest="window_to", metavar="DATE", help="last day to read (default: yesterday, UTC)")


def _add_window_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("window (give --from and --to, or --last)").add_argument
    add("--from", dest="window_from", metavar="DATE", help="first day, as YYYY-MM-DD")
    add("--to", dest="window_to", metavar="DATE", help="last day, inclusive")
    add("--last", type=_days, metavar="SPAN", help="such as 7d or 2w, ending yesterday (UTC)")
    add("--pubmed-date", choices=get_args(PubmedDate), help="what it selects on (default: added)")
    add(
        "--arxiv-date",
        choices=get_args(ArxivDate),
        help="likewise (default: submitted); announced misses no paper between windows",
    )


def _add_scope_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("where to search").add_argument
    add("--sources", action="append", metavar="NAMES", help=f"some of {','.join(SOURCES)}")
    add(
        "--categories",
        "--arxiv-categories",
        dest="arxiv_categories",
        action="append",
        metavar="CODES",
        help="arXiv categories, such as cs.LG,q-bio (default: all)",
    )


def _add_output_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, help="default: table on a terminal, otherwise json")
    add("--output", type=Path, metavar="PATH", help="write this file, whole or not at all")
    add("--details", action="store_true", help="add journal, version and merge reasons")
    add("--bom", action="store_true", help="start with a byte order mark, for Excel")
    add("--strict", action="store_true", help="exit with 3 if papers may be missing")


def _add_scan_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--dedupe", choices=get_args(DedupeMode), help="thorough also merges retitled papers")
    add("--max-inline-bytes", type=int, metavar="N", help="write a larger response to S3")
    add("--stack", metavar="NAME", help="run it on a deployed stack")


def _days(text: str) -> int:
    try:
        return parse_day_count(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def options_from(flags: Namespace, today: date) -> dict[str, Any]:
    """All of a request but its query and its format."""
    names = "window_from window_to last dedupe pubmed_date arxiv_date max_inline_bytes".split()
    fields = {name: getattr(flags, name, None) for name in names}
    fields |= {name: split_list(getattr(flags, name)) for name in ("sources", "arxiv_categories")}
    try:
        return expand_shorthand(fields, today)
    except InvalidRequest:
        raise InvalidRequest("give --from and --to, or else --last", names[:2]) from None
