"""The watch on a schedule: its watchlist, state and reports are in the bucket."""

import tempfile
from dataclasses import replace
from pathlib import Path

from litcoach._io.aws.clients import client
from litcoach._io.aws.s3 import WorkingCopy, get_object, put_object
from litcoach._io.settings import env_variable
from litcoach._lambda.invocation import bucket, observe
from litcoach._model.digest import Digest, byline, standing_of
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.response import error_response
from litcoach._model.shorthand import split_list
from litcoach._model.user_input import read_text
from litcoach._model.watchlist import read_watchlist
from litcoach._output.delivery import to_json
from litcoach._output.exports import export_page
from litcoach._scan.scanner import Scanner
from litcoach._text.plain import count_noun, excerpt
from litcoach._watch.state import open_state
from litcoach._watch.watch import Report, Watch, watch_options

_WATCHLIST, _STATE = "watch/watchlist.txt", "watch/state.sqlite3"
_CONTENT_TYPES = {
    "html": "text/html; charset=utf-8",
    "atom": "application/atom+xml",
    "json": "application/json",
}
_SECONDS_TO_REPORT = 120
_PAPERS_IN_MESSAGE, _WARNINGS_IN_MESSAGE = 50, 10


def run_watch(scanner: Scanner) -> object:
    seconds = max(scanner.seconds - _SECONDS_TO_REPORT, scanner.seconds / 2)
    try:
        digest, key = _run(replace(scanner, seconds=seconds))
    except LitcoachError as refusal:
        observe("watch refused", "error", error_response(refusal)["error"], {}, {})
        _publish("litcoach: the watch could not run", excerpt(str(refusal), 5000))
        return error_response(refusal)
    observe(
        "watch finished",
        digest.status,
        digest.error,
        digest.sources,
        {"papers": len(digest.papers)},
    )
    return {
        "status": digest.status,
        "paper_count": len(digest.papers),
        "report_s3": f"s3://{bucket()}/{key}",
    }


def _run(scanner: Scanner) -> tuple[Digest, str]:
    if (text := get_object(bucket(), _WATCHLIST)) is None:
        raise InvalidRequest(f"there is no watchlist at s3://{bucket()}/{_WATCHLIST}")
    categories = split_list([env_variable("LITCOACH_WATCH_CATEGORIES") or ""]) or None
    options = watch_options(None, None, scanner.clock.today(), arxiv_categories=categories)
    watch = Watch(read_watchlist(read_text(text)), options, scanner)
    with tempfile.TemporaryDirectory() as folder:
        copy = WorkingCopy(bucket(), _STATE, Path(folder, "state"))
        with open_state(copy.path) as state:
            if watch.begin(state):
                copy.save()
            look = watch.look(state)
            key = _write(look.report)
            digest = look.report.digest
            _publish(f"litcoach: {_headline(digest)}", _message(digest, key))
            look.save(state)
        copy.save()
    return digest, key


def _write(report: Report) -> str:
    """Gives the key of the page. Each run has keys of its own, so none is lost unread."""
    digest, now = report.digest, report.written_at
    texts = {
        "html": export_page(digest, "html", now),
        "atom": export_page(digest, "atom", now, report.earlier()),
        "json": to_json(digest.as_json()),
    }
    dated = f"watch/reports/{now:%Y-%m-%dT%H%M%SZ}"
    for ending, text in texts.items():
        for name in (dated, "watch/reports/latest"):
            put_object(bucket(), f"{name}.{ending}", text.encode(), _CONTENT_TYPES[ending])
    return f"{dated}.html"


def _headline(digest: Digest) -> str:
    if digest.error:
        return "no search could be made"
    papers = count_noun(len(digest.papers), "paper")
    return papers if digest.status == "ok" else f"{papers}, and some may be missing"


def _message(digest: Digest, key: str) -> str:
    """Plain text, and each of a record's fields on one line, so none can pose as anything else."""
    dates = f", {' to '.join(digest.window)}" if digest.window else ""
    lines = [
        f"{_headline(digest).capitalize()}{dates}",
        f"The whole report: s3://{bucket()}/{key}",
        "",
    ]
    lines += [
        f"Warning: {excerpt(warning, 400)}" for warning in digest.warnings[:_WARNINGS_IN_MESSAGE]
    ]
    lines += [f"{query['count']:5}  {excerpt(query['query'], 70)}" for query in digest.queries]
    for paper in digest.papers[:_PAPERS_IN_MESSAGE]:
        label = f"[{standing}] " if (standing := standing_of(paper)) else ""
        lines += [
            "",
            f"* {label}{excerpt(paper['title'], 300)}",
            f"  {excerpt(byline(paper, 3), 150)}",
            f"  {excerpt(paper['url'], 200)}",
        ]
    if digest.papers[_PAPERS_IN_MESSAGE:] or digest.warnings[_WARNINGS_IN_MESSAGE:]:
        lines += ["", "There is more in the report."]
    return "\n".join(lines)


def _publish(subject: str, message: str) -> None:
    client("sns").publish(
        TopicArn=env_variable("LITCOACH_WATCH_TOPIC"), Subject=subject, Message=message
    )
