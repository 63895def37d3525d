"""The command line's grammar, and the request that its flags stand for."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from datetime import date, timedelta
from typing import Any, get_args

from litcoach._model.errors import InvalidRequest
from litcoach._model.request import MOST_DAYS, DedupeMode
from litcoach._query.categories import listed_categories
from litcoach._version import __version__

FORMATS = ("table", "json", "text", "jsonl", "csv", "ris", "bibtex")

_EXAMPLES = """\
examples:
  litcoach scan "CRISPR OR base editing" --last 7d
  litcoach batch watchlist.txt --last 7d --format csv > week.csv
  litcoach doctor

exit status: 0 searched, perhaps with warnings; 1 could not search; 2 bad input"""
_SCAN_EXAMPLES = """\
examples:
  litcoach scan "protein language model OR protein LM" --last 7d
  litcoach scan organoid --from 2026-06-01 --to 2026-06-07 --categories q-bio
  litcoach scan "NF-κB" --last 2w --dedupe thorough --format ris > papers.ris"""
_BATCH_EXAMPLES = """\
The file has one query a line. Blank lines and # comments are skipped.

examples:
  litcoach batch watchlist.txt --last 7d
  litcoach batch watchlist.txt --last 14d --format csv > fortnight.csv"""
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

    scan = command("scan", "search for one query", _SCAN_EXAMPLES)
    scan.add_argument("query", nargs="+", metavar="QUERY", help="a phrase, or phrases joined by OR")
    _add_request_flags(scan)
    batch = command("batch", "search for every query of a watchlist", _BATCH_EXAMPLES)
    batch.add_argument("file", metavar="WATCHLIST", help="a text file, or - for standard input")
    _add_request_flags(batch)
    invoke = command("invoke", "answer a JSON request, as the Lambda would", _INVOKE_EXAMPLES)
    invoke.add_argument("file", metavar="FILE", help="the request, or - for standard input")
    command("mcp", "serve the search to an agent, over MCP on standard input and output")
    command("doctor", "check that each service answers as expected")
    schema = command("schema", "print the JSON Schemas of the request and the response")
    schema.add_argument("part", nargs="?", choices=("request", "response", "openapi"))
    cache = command("cache", "show or clear the local cache")
    cache.add_argument("action", nargs="?", choices=("show", "clear"), default="show")
    return parser


def _add_request_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("window (give --from and --to, or --last)").add_argument
    add("--from", dest="window_from", metavar="DATE", help="first day, as YYYY-MM-DD")
    add("--to", dest="window_to", metavar="DATE", help="last day, inclusive")
    add("--last", type=_days, metavar="SPAN", help="such as 7d or 2w, ending yesterday (UTC)")
    add = parser.add_argument_group("search and output").add_argument
    add(
        "--categories",
        "--arxiv-categories",
        dest="arxiv_categories",
        action="append",
        metavar="CODES",
        help="arXiv categories, such as cs.LG,q-bio (default: all)",
    )
    add("--dedupe", choices=get_args(DedupeMode), help="thorough also merges retitled papers")
    add(
        "--pubmed-date",
        choices=("added", "published"),
        help="what the window selects on in PubMed (default: added)",
    )
    add("--details", action="store_true", help="add journal, version and merge reasons")
    add("--max-inline-bytes", type=int, metavar="N", help="write a larger response to S3")
    add("--format", choices=FORMATS, help="default: table on a terminal, json when piped")


def _days(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,4})([dw]?)", text.lower())
    days = int(match[1]) * (7 if match[2] == "w" else 1) if match else 0
    if not 1 <= days <= MOST_DAYS:
        raise ArgumentTypeError(f"must be from 1d to {MOST_DAYS}d, such as 7d or 2w")
    return days


def options_from(flags: Namespace, today: date) -> dict[str, Any]:
    """All of a request but its query."""
    first, last = flags.window_from, flags.window_to
    if (first or last) if flags.last else not (first and last):
        raise InvalidRequest("give --from and --to, or else --last", ("window_from", "window_to"))
    if flags.last:
        first, last = (str(today - timedelta(days)) for days in (flags.last, 1))
    is_citation = flags.format in ("ris", "bibtex")  # which needs the journal, from the details
    optional = ("dedupe", "pubmed_date", "max_inline_bytes")
    return {
        "window_from": first,
        "window_to": last,
        "arxiv_categories": listed_categories(flags.arxiv_categories),
        "format": "text" if flags.format == "text" else "json",
        "details": flags.details or is_citation,
        **{name: getattr(flags, name) for name in optional if getattr(flags, name) is not None},
    }
