"""The command line's grammar, and the request that its flags stand for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, get_args

from litcoach._cli.masking import masked_argument, read_discreetly, refuse_secret
from litcoach._model.days import parse_day_count
from litcoach._model.errors import InvalidRequest
from litcoach._model.request import ArxivDate, DedupeMode, PubmedDate, ScanRequest, validate
from litcoach._model.shorthand import expand_shorthand, split_list
from litcoach._output.exports import PAGE_FORMATS, ROW_FORMATS
from litcoach._query.parsing.synonyms import as_given
from litcoach._sources.registry import SOURCES
from litcoach._version import __version__

FORMATS = ("table", "json", "text", *ROW_FORMATS, *PAGE_FORMATS)

_EXAMPLES = """\
examples:
  litcoach watch watchlist.txt --output new.html
  litcoach scan "CRISPR OR base editing" --last 7d
  litcoach doctor --deep

exit status: 0 searched, perhaps with warnings; 1 could not search, write or send;
2 bad input; 3 papers may be missing, with --strict"""
_SCAN_EXAMPLES = """\
examples:
  litcoach scan "protein language model OR protein LM" --last 7d
  litcoach scan "organoid AND (gut OR liver) NOT mouse" --from 2026-06-01 --to 2026-06-07
  litcoach scan "NF-κB" --last 2w --dedupe thorough --format ris > papers.ris"""
_BATCH_EXAMPLES = """\
A text file has one query a line. Blank lines and # comments are skipped.
A .toml file has a [[topic]] for each name, with its query or its queries.

examples:
  litcoach batch watchlist.txt --last 7d
  litcoach batch watchlist.txt --last 14d --unique --format csv > fortnight.csv"""
_WATCH_EXAMPLES = """\
Run it on any schedule. It goes on from where it stopped, and lists each paper once.

examples:
  litcoach watch watchlist.txt
  litcoach watch watchlist.txt --output "$(date +%F).html" --output "$(date +%F).ris"
  litcoach watch watchlist.txt --output feed.atom
  litcoach watch watchlist.txt --notify "mailtos://me:PASSWORD@example.org" --output latest.html"""
_REPORT_EXAMPLES = """\
examples:
  litcoach report watchlist.txt --output last.html
  litcoach report watchlist.txt --list
  litcoach report watchlist.txt --number 3 --output third.ris"""
_GET_EXAMPLES = """\
examples:
  litcoach get PMID:90000001 10.5555/invented.2 arXiv:2606.00002
  litcoach get --output papers.ris < ids.txt"""
_WHY_EXAMPLES = """\
A watchlist is judged as its watch would, or with a window as a batch would.

examples:
  litcoach why PMID:90000003 "organoid NOT liver" --last 7d
  litcoach why 10.64898/2026.05.20.000003 --watchlist lab.toml"""
_INVOKE_EXAMPLES = """\
example:
  echo '{"query": "organoid", "arxiv_categories": null,
         "window_from": "2026-06-01", "window_to": "2026-06-07"}' |
    litcoach invoke -"""
_FLAGS_NAMED_AS_FIELDS = (
    "window_from",
    "window_to",
    "last",
    "dedupe",
    "pubmed_date",
    "arxiv_date",
    "keep_incomplete",
    "deadline_seconds",
    "max_inline_bytes",
)


def parse_flags(arguments: Sequence[str]) -> Namespace:
    """Parse the arguments, with any URL masked except in --notify, a query and ids.

    A URL elsewhere is a slip, and may be a secret. Once it is masked, no error can quote it.
    """
    parser = build_parser()
    flags = parser.parse_args([masked_argument(argument) for argument in arguments])
    as_typed = parser.parse_args(arguments)
    for name in ("notify", "query", "ids"):
        if name in flags:
            setattr(flags, name, getattr(as_typed, name))
    return flags


def build_parser() -> ArgumentParser:
    """Return the parser of every command and its flags."""
    parser = ArgumentParser(
        "litcoach",
        description="Search bioRxiv, medRxiv, PubMed and arXiv at once.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"litcoach {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str, examples: str | None = None) -> ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=examples,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    watch = add_command("watch", "report what is new for a watchlist", _WATCH_EXAMPLES)
    _add_watchlist_argument(watch)
    _add_watch_flags(watch)
    _add_scope_flags(watch)
    _add_output_flags(watch)

    report = add_command(
        "report", "give a watch's report again, without fetching", _REPORT_EXAMPLES
    )
    report.add_argument("file", metavar="WATCHLIST", help="the watchlist whose state to read")
    _add_report_flags(report)
    _add_output_flags(report, has_strict=False)

    scan = add_command("scan", "search for one query", _SCAN_EXAMPLES)
    _add_query_argument(scan)
    _add_window_flags(scan)
    _add_scope_flags(scan)
    _add_output_flags(scan)
    _add_scan_flags(scan)

    batch = add_command("batch", "search for every query of a watchlist", _BATCH_EXAMPLES)
    _add_watchlist_argument(batch)
    _add_window_flags(batch)
    _add_scope_flags(batch)
    _add_output_flags(batch)
    _add_scan_flags(batch)
    batch.add_argument("--unique", action="store_true", help="each paper once, with its queries")

    get = add_command("get", "fetch papers by their ids", _GET_EXAMPLES)
    get.add_argument(
        "ids", nargs="*", metavar="ID", help="PMIDs, DOIs or arXiv ids (default: standard input)"
    )
    _add_output_flags(get)

    _add_why_flags(add_command("why", "say why a paper is not returned", _WHY_EXAMPLES))

    explain = add_command("explain", "show how a query is read, without fetching")
    _add_query_argument(explain)
    _add_window_flags(explain)
    _add_scope_flags(explain)

    invoke = add_command("invoke", "answer a JSON request, as the Lambda would", _INVOKE_EXAMPLES)
    invoke.add_argument("file", metavar="FILE", help="the request, or - for standard input")

    add_command("mcp", "serve the search to an agent, over MCP on standard input and output")

    doctor = add_command("doctor", "check that each service answers as expected")
    doctor.add_argument(
        "--deep", action="store_true", help="also test what scans assume, within a minute"
    )
    doctor.add_argument("--stack", metavar="NAME", help="check a deployed stack instead")

    schema = add_command("schema", "print the JSON Schemas, or the OpenAPI document")
    schema.add_argument("part", nargs="?", choices=("request", "response", "openapi"))

    cache = add_command("cache", "show or clear the local cache")
    cache.add_argument("action", nargs="?", choices=("show", "clear"), default="show")
    return parser


def _add_query_argument(parser: ArgumentParser) -> None:
    summary = "phrases or keywords, with AND, OR and NOT; or a JSON list of synonyms"
    parser.add_argument("query", nargs="+", metavar="QUERY", help=summary)


def _add_watchlist_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="WATCHLIST", help="a text or TOML file, or - for standard input"
    )


def _add_watch_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    _add_state_flag(parser)
    add("--dry-run", action="store_true", help="report, but send nothing and save nothing")
    add(
        "--notify",
        action="append",
        metavar="URL",
        help="send the digest to this Apprise URL; may be repeated (default: LITCOACH_NOTIFY)",
    )
    add(
        "--from",
        dest="window_from",
        metavar="DATE",
        help="where a new query starts (default: a week back, or where the last run left off)",
    )
    add("--to", dest="window_to", metavar="DATE", help="last day to read (default: yesterday, UTC)")
    add("--reread", metavar="DATE", help="read every query again from this day, for what is new")
    add("--deadline-seconds", type=float, metavar="N", help="report by then; the next run goes on")


def _add_why_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs=1, metavar="ID", help="a PMID, a DOI or an arXiv id")
    add("query", nargs="*", metavar="QUERY", help="as for scan")
    add("--watchlist", dest="file", metavar="FILE", help="judge it for each query of this file")
    _add_state_flag(parser)
    _add_window_flags(parser)
    _add_scope_flags(parser)
    _add_matching_flags(parser)
    add(
        "--format",
        choices=("table", "json", "text"),
        help="default: sentences on a terminal, else json",
    )
    parser.set_defaults(output=None, bom=False, details=False)


def _add_report_flags(parser: ArgumentParser) -> None:
    _add_state_flag(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="show what each run searched and found")
    add("--number", type=int, metavar="N", help="which run (default: the last that had papers)")


def _add_state_flag(parser: ArgumentParser) -> None:
    summary = "the state's file (default: the watchlist's name plus .state)"
    parser.add_argument("--state", type=Path, metavar="PATH", help=summary)


def _add_window_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("window (give --from and --to, or --last)").add_argument
    add("--from", dest="window_from", metavar="DATE", help="first day, as YYYY-MM-DD")
    add("--to", dest="window_to", metavar="DATE", help="last day, inclusive")
    add("--last", type=_day_count, metavar="SPAN", help="such as 7d or 2w, ending yesterday (UTC)")
    add("--pubmed-date", choices=get_args(PubmedDate), help="PubMed's date (default: added)")
    add("--arxiv-date", choices=get_args(ArxivDate), help="arXiv's date (default: announced)")


def _add_scope_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("where to search").add_argument
    usual = ",".join(name for name, source in SOURCES.items() if source.is_default)
    summary = f"all, or some of {','.join(SOURCES)} (default: {usual})"
    add("--sources", action="append", metavar="NAMES", help=summary)
    add(
        "--categories",
        "--arxiv-categories",
        dest="arxiv_categories",
        action="append",
        metavar="CODES",
        help="arXiv categories, such as cs.LG,q-bio (default: all)",
    )


def _add_output_flags(parser: ArgumentParser, *, has_strict: bool = True) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "--format",
        choices=FORMATS,
        help="default: by the output's suffix, else table on a terminal, else json",
    )
    add(
        "--output",
        type=Path,
        action="append",
        metavar="PATH",
        help="write this file, whole or not at all; may be repeated",
    )
    add("--details", action="store_true", help="add journal, version and merge reasons")
    add("--bom", action="store_true", help="start with a byte order mark, for Excel")
    if has_strict:
        add("--strict", action="store_true", help="exit with 3 if papers may be missing")


def _add_matching_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--dedupe", choices=get_args(DedupeMode), help="thorough also merges retitled papers")
    add("--keep-incomplete", action="store_true", help="keep matches with no abstract or authors")
    add("--deadline-seconds", type=float, metavar="N", help="answer by then, with what was found")


def _add_scan_flags(parser: ArgumentParser) -> None:
    _add_matching_flags(parser)
    add = parser.add_argument
    add("--max-inline-bytes", type=int, metavar="N", help="write a larger response to a file or S3")
    add("--stack", metavar="NAME", help="run it on a deployed stack")


def _day_count(text: str) -> int:
    """Parse the value of --last, so that argparse tells what is wrong with it."""
    try:
        return parse_day_count(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def scope_from(flags: Namespace) -> dict[str, list[str] | None]:
    """Return the fields of a request that say where to search."""
    return {
        "sources": split_list(flags.sources),
        "arxiv_categories": split_list(flags.arxiv_categories),
    }


def options_from(flags: Namespace, today: date) -> dict[str, Any]:
    """Return all the fields of a request but its query and its format, not yet checked."""
    # Not every command has every flag.
    fields = {name: getattr(flags, name, None) for name in _FLAGS_NAMED_AS_FIELDS}
    try:
        return expand_shorthand(fields | scope_from(flags), today)
    except InvalidRequest:
        message = "give --from and --to, or else --last"
        raise InvalidRequest(message, ["window_from", "window_to"]) from None


def request_from(flags: Namespace, today: date) -> ScanRequest:
    """Return the checked request of a command that takes a query."""
    options = options_from(flags, today)

    def read(query: str) -> ScanRequest:
        return validate(ScanRequest, options | {"query": as_given(query)}, SOURCES)

    query = " ".join(flags.query)
    refuse_secret(query, "the query")
    return read_discreetly(read, query)
