"""The commands that search: scan, batch and invoke."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import cast

from litcoach._api.answers import answer
from litcoach._cli.arguments import options_from, request_from
from litcoach._cli.masking import read_discreetly, refuse_secret
from litcoach._cli.output import (
    Output,
    as_body,
    as_json,
    errors_as_json,
    outputs_of,
    refuse_to_overwrite,
)
from litcoach._cli.streams import complain, write
from litcoach._model.days import days_between
from litcoach._model.request import Options, validate
from litcoach._model.response import Status
from litcoach._model.topics import Topic, WatchlistFile, read_topics
from litcoach._model.user_input import read_file, read_json, read_text
from litcoach._output.delivery import Channel, deliver, deliver_digest, error_in
from litcoach._output.digest import Digest, digest_of
from litcoach._output.exports import PAGE_FORMATS, ROW_FORMATS
from litcoach._output.responses import response_of
from litcoach._scan.merge import Merged, merge
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import search, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import excerpt

_EXIT_OK = 0
_EXIT_FAILED = 1
_EXIT_BAD_INPUT = 2
_EXIT_PARTIAL = 3  # only with --strict


def exit_status(error_code: str) -> int:
    """Return the exit status for an error, which says whether the user's input was at fault."""
    if error_code in ("invalid_request", "invalid_settings"):
        return _EXIT_BAD_INPUT
    return _EXIT_FAILED


def invoke(flags: Namespace, runtime: Runtime) -> int:
    """Answer a JSON request from a file, and print the response as the Lambda would give it."""
    with errors_as_json():
        event = read_json(read_file(flags.file))
    response, delivered = answer(event, runtime)
    write(as_body(delivered))
    error = error_in(response, delivered)
    if error is None:
        return _EXIT_OK
    complain(error["message"])
    return exit_status(error["code"])


def scan(flags: Namespace, runtime: Runtime) -> int:
    """Search for one query, and write what was found."""
    outputs = outputs_of(flags)
    with errors_as_json(outputs, vars(flags)):
        request = request_from(flags, runtime.clock.today())
        return _search_and_show(
            WatchlistFile([Topic.of(request.query, request)]), request, flags, outputs, runtime
        )


def batch(flags: Namespace, runtime: Runtime) -> int:
    """Search for every query of a watchlist, and write what was found."""
    outputs = outputs_of(flags)
    with errors_as_json(outputs, vars(flags)):
        options = validate(Options, options_from(flags, runtime.clock.today()), SOURCES)
        return _search_and_show(
            read_watchlist_file(flags, options), options, flags, outputs, runtime
        )


def _search_and_show(
    watchlist: WatchlistFile,
    options: Options,
    flags: Namespace,
    outputs: Sequence[Output],
    runtime: Runtime,
) -> int:
    """Search once, here or on a stack, then write every output, and return the exit status."""
    if flags.stack:
        from litcoach._cli.remote import search_on_stack

        outcomes = search_on_stack(flags.stack, watchlist.topics, options)
        options = options.model_copy(update={"max_inline_bytes": None})  # That was for the stack.
        channel = Channel(bucket=None)
    else:
        runtime = runtime.with_settings()
        with showing_progress(runtime, watchlist) as shown:
            outcomes = search(watchlist.topics, options, shown)
        channel = Channel.within_process(runtime.require_settings())

    statuses = []
    digest = None
    for output in outputs:
        own_options = _options_for(output, options, flags)
        all_merged = [merge(outcome, own_options) for outcome in outcomes]
        statuses += [merged.status for merged in all_merged]
        if _is_digest(flags, output):
            digest = digest_of(all_merged, own_options)._replace(title=watchlist.title)
            if output.format == "json":
                statuses.append(_show_as_json(digest, own_options, channel, output))
            else:
                _show_digest(digest, options, output, runtime)
        elif not _show_responses(all_merged, own_options, channel, output, flags):
            statuses.append("error")
    if digest:
        complain_of_errors(digest, outputs)
    return exit_status_of(statuses, flags.strict)


def complain_of_errors(digest: Digest, outputs: Sequence[Output]) -> None:
    """Say on standard error what could not be searched, unless a table has shown that."""
    if any(output.format == "table" for output in outputs):
        return
    if digest.error:
        complain(f"error: {digest.error['message']}")
        return
    for query in digest.queries:
        if "error" in query:
            named = f"{query['name']}: {query['query']}" if "name" in query else query["query"]
            _complain_of(named, query["error"])


def _complain_of(topic: str, cause: str) -> None:
    complain(f"{excerpt(topic)} was not searched: {cause}")


def _show_responses(
    all_merged: Sequence[Merged],
    options: Options,
    channel: Channel,
    output: Output,
    flags: Namespace,
) -> bool:
    """Write each topic's response, and return whether none of them is an error."""
    answers = []
    errors = []
    for merged in all_merged:
        response = response_of(merged, options)
        delivered = deliver(response, options, channel)
        answers.append((merged.outcome.topic, delivered))
        errors.append(error_in(response, delivered))
    output.show_answers(answers, is_batch=flags.command == "batch")
    if flags.command == "batch" and output.format not in ROW_FORMATS:  # Rows have told of it.
        for merged in all_merged:
            if merged.error:
                _complain_of(merged.outcome.topic.label, merged.error["message"])
    return not any(errors)


def _options_for(output: Output, options: Options, flags: Namespace) -> Options:
    """Return the options with what an output needs. None of that changes what is searched."""
    needs = {
        "format": "text" if output.format == "text" else "json",
        "details": output.needs_details,
        "keep_incomplete": options.keep_incomplete or output.format in PAGE_FORMATS,
    }
    return options.model_copy(update=needs)


def _is_digest(flags: Namespace, output: Output) -> bool:
    """Return whether the output lists each paper once, rather than each query's response."""
    is_unique = flags.command == "batch" and flags.unique
    return is_unique or output.format in ("table", *PAGE_FORMATS)


def _show_digest(digest: Digest, options: Options, output: Output, runtime: Runtime) -> None:
    now = datetime.fromtimestamp(runtime.clock.now(), UTC)
    if not digest.error:  # The days that are still to come were not read.
        last_day = min(options.window_to, now.date())
        digest = digest.having_read(days_between(options.window_from, last_day))
    output.show_digest(digest, now)


def _show_as_json(digest: Digest, options: Options, channel: Channel, output: Output) -> Status:
    """Write a digest or the pointer to it, and return the status of what was written."""
    document = (digest if options.details else digest.without_details()).as_json()
    delivered = deliver_digest(document, options, channel)
    output.write(as_json(delivered))
    return cast("Status", delivered["status"])


def exit_status_of(statuses: Sequence[Status], is_strict: bool) -> int:
    """Return the exit status for the worst of some searches."""
    if "error" in statuses:
        return _EXIT_FAILED
    return _EXIT_PARTIAL if is_strict and "partial" in statuses else _EXIT_OK


@contextmanager
def showing_progress(runtime: Runtime, watchlist: WatchlistFile) -> Iterator[Runtime]:
    """Give a runtime that draws a bar for each source, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield runtime
        return
    from litcoach._cli.terminal import live_progress  # rich is slow to import.

    names = [source.name for topic in watchlist.topics for source in sources_of(topic)]
    with live_progress(list(dict.fromkeys(names))) as progress:
        yield replace(runtime, progress=progress)


def read_watchlist_file(flags: Namespace, scope: Options) -> WatchlistFile:
    """Read and check the watchlist that the command names. `scope` is its topics' default."""
    refuse_to_overwrite(flags, flags.file, "the watchlist")

    def read(text: str) -> WatchlistFile:
        return read_topics(flags.file, text.encode(), scope, SOURCES)

    watchlist = read_discreetly(read, read_text(read_file(flags.file)))
    refuse_secret(watchlist.title, "the watchlist's title")
    for number, topic in enumerate(watchlist.topics, start=1):
        refuse_secret(f"{topic.name} {topic.query}", f"topic {number} of the watchlist")
    return watchlist
