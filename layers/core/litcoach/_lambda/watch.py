"""The watch on a schedule: its watchlist, state and reports are in the bucket."""

import tempfile
from dataclasses import replace
from pathlib import Path

from litcoach._io.aws.clients import client
from litcoach._io.aws.s3 import WorkingCopy, get_object, put_object
from litcoach._io.settings import env_variable
from litcoach._lambda.invocation import bucket_of
from litcoach._lambda.monitoring import count, observe, observe_error
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.response import error_response
from litcoach._model.shorthand import split_list
from litcoach._model.topics import read_topics
from litcoach._output.delivery import to_json
from litcoach._output.digest import Digest
from litcoach._output.message import digest_message, summary_of
from litcoach._output.message_styles import TextStyle
from litcoach._scan.runtime import Runtime
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import excerpt
from litcoach._watch.reports import WatchReport
from litcoach._watch.starts import read_dates
from litcoach._watch.state_file import open_state
from litcoach._watch.watch import Watch, watch_scope

_WATCHLIST_KEYS = ("watch/watchlist.toml", "watch/watchlist.txt")  # The first that is there counts.
_STATE_KEY = "watch/state.sqlite3"
_LATEST_KEY = "watch/reports/latest"
_CONTENT_TYPES = {
    "html": "text/html; charset=utf-8",
    "atom": "application/atom+xml",
    "json": "application/json",
}
_SECONDS_TO_REPORT = 120

_MAX_MESSAGE_BYTES = 30_000  # SNS takes 256 KiB, but the rest is better read on the page.
_MAX_ERROR_CHARACTERS = 5000


class _StateNotSaved(LitcoachError):
    """A failure to save the state, when the run's report has already been mailed."""

    def __init__(self, code: str, cause: str) -> None:
        message = f"the report was sent, but the next may repeat its papers: {cause}"
        super().__init__(code, message, retryable=True)


def run_watch(event: object, runtime: Runtime) -> object:
    """Run the watch once, mail its report or its error, and return a summary.

    An event such as {"reread": "2026-06-01"} does what --reread does.
    """
    reread = event.get("reread") if isinstance(event, dict) else None
    seconds = max(runtime.seconds - _SECONDS_TO_REPORT, runtime.seconds / 2)
    try:
        digest, report_url = _run(replace(runtime, seconds=seconds), reread)
    except LitcoachError as error:
        observe_error("watch refused", error)
        if isinstance(error, InvalidRequest):  # No caller waits for this error, so it must alarm.
            count("ErrorOutcome", code=error.code)
        subject = "litcoach: the watch could not run"
        if isinstance(error, _StateNotSaved):
            subject = "litcoach: the watch could not save its state"
        _publish(subject, excerpt(str(error), _MAX_ERROR_CHARACTERS))
        return error_response(error)
    paper_count = len(digest.papers)
    observe("watch finished", digest.status, digest.error, digest.sources, {"papers": paper_count})
    return {"status": digest.status, "paper_count": paper_count, "report_s3": report_url}


def _run(runtime: Runtime, reread: str | None) -> tuple[Digest, str]:
    """Read, report, and only then save the state. Return the digest and its page's S3 URL."""
    bucket = bucket_of(runtime)
    watch = _load_watch(bucket, runtime, reread)
    with tempfile.TemporaryDirectory() as folder:
        copy = WorkingCopy(bucket, _STATE_KEY, Path(folder, "state"))
        with open_state(copy.path) as state:
            beginning = watch.begin(state)
            if beginning.has_changed_state:
                copy.save()
            run = watch.read(state, beginning)
            digest = run.report.digest
            report_url = _write_report(bucket, run.report)
            _publish_digest(run.report.for_reading, report_url)
            run.save(pages=[_LATEST_KEY])
        _save_after_report(copy)
    return digest, report_url


def _save_after_report(copy: WorkingCopy) -> None:
    """Upload the state. A failure is an error to report, as a crash invites a second digest."""
    try:
        copy.save()
    except LitcoachError as error:
        raise _StateNotSaved(error.code, str(error)) from None
    except Exception as error:  # boto3 has many, and each names its cause.
        raise _StateNotSaved("state_unusable", str(error)) from None


def _load_watch(bucket: str, runtime: Runtime, reread: str | None) -> Watch:
    categories = split_list([env_variable("LITCOACH_WATCH_CATEGORIES") or ""]) or None
    dates = read_dates(runtime.clock.today(), reread=reread)
    scope = watch_scope(dates, arxiv_categories=categories)
    for key in _WATCHLIST_KEYS:
        content = get_object(bucket, key)
        if content is not None:
            return Watch(read_topics(key, content, scope, SOURCES), dates, runtime)
    raise InvalidRequest(f"there is no watchlist at s3://{bucket}/watch/watchlist.txt or .toml")


def _write_report(bucket: str, report: WatchReport) -> str:
    """Put the report in the bucket in each format, and return the S3 URL of its page.

    Each run has keys of its own besides "latest", so no report is lost unread.
    """
    texts = {
        "html": report.as_page("html"),
        "atom": report.as_page("atom"),
        "json": to_json(report.digest.as_json()),
    }
    latest_texts = dict(texts)
    if report.unread_runs_at(_LATEST_KEY):
        latest_texts["html"] = report.as_page("html", replaces=_LATEST_KEY)
    dated = f"watch/reports/{report.written_at:%Y-%m-%dT%H%M%SZ}"
    for suffix, content_type in _CONTENT_TYPES.items():
        put_object(bucket, f"{dated}.{suffix}", texts[suffix].encode(), content_type)
        put_object(bucket, f"{_LATEST_KEY}.{suffix}", latest_texts[suffix].encode(), content_type)
    return f"s3://{bucket}/{dated}.html"


def _publish_digest(digest: Digest, report_url: str) -> None:
    """Mail a digest as plain text, with the address of its whole report."""
    message = digest_message(
        digest,
        f"The whole report: {report_url}",
        TextStyle(is_for_chat=False),
        fits=lambda text: len(text.encode()) <= _MAX_MESSAGE_BYTES,
    )
    _publish(f"litcoach: {summary_of(digest)}", message)


def _publish(subject: str, message: str) -> None:
    """Send a message to the subscribers of the watch's topic."""
    client("sns").publish(
        TopicArn=env_variable("LITCOACH_WATCH_TOPIC"), Subject=subject, Message=message
    )
