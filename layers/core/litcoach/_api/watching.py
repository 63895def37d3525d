"""The watch as a context manager, whose state moves on only once the caller's block has ended."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._model.field_names import describe_unknown_field
from litcoach._model.request import printable_key
from litcoach._model.response import error_response
from litcoach._model.topics import read_topics
from litcoach._model.user_input import read_file
from litcoach._scan.runtime import Runtime
from litcoach._sources.registry import SOURCES
from litcoach._watch.starts import read_dates
from litcoach._watch.state_file import open_state, usual_path
from litcoach._watch.watch import PendingRun, Watch, watch_scope

_IN_A_REQUEST = ("sources", "arxiv_categories", "details", "deadline_seconds")
_OPTIONS = ("state", "dry_run", "window_from", "window_to", "reread", *_IN_A_REQUEST)


@contextmanager
def watching(
    path: object, options: Mapping[str, Any], runtime: Runtime
) -> Iterator[dict[str, Any]]:
    """Give a run's report or its error, and save the run if the block ends well."""
    try:
        with ExitStack() as opening:
            run = _read(path, options, runtime, opening)
            opened = opening.pop_all()
    except LitcoachError as error:
        yield dict(error_response(error))
        return

    with opened:
        digest = run.report.digest
        try:
            # It is a copy, so that the caller cannot change what the state is to keep.
            yield deepcopy(
                (digest if options.get("details") else digest.without_details()).as_json()
            )
        except BaseException:
            opened.close()  # Or an error of the caller's own SQLite would be blamed on the state.
            raise
        run.save()


def _read(
    path: object, options: Mapping[str, Any], runtime: Runtime, opened: ExitStack
) -> PendingRun:
    """Check the options, open the state, and read what is new. Raises LitcoachError."""
    for name in options:
        if name not in _OPTIONS:
            raise InvalidRequest(
                f"{printable_key(name)}: {describe_unknown_field(name, _OPTIONS)}", [name]
            )
    file_name = _file_name(path, "path")
    state_name = options.get("state")
    state_path = Path(_file_name(state_name, "state")) if state_name else usual_path(file_name)
    days = [options.get(name) for name in ("window_from", "window_to", "reread")]
    dates = read_dates(runtime.clock.today(), *days)
    given = {name: options[name] for name in _IN_A_REQUEST if options.get(name) is not None}
    scope = watch_scope(dates, **given)
    watchlist = read_topics(file_name, read_file(file_name), scope, SOURCES)

    watch = Watch(watchlist, dates, runtime.with_settings().within(scope.deadline_seconds))
    state = opened.enter_context(open_state(state_path, as_copy=bool(options.get("dry_run"))))
    return watch.read(state, watch.begin(state))


def _file_name(path: object, field: str) -> str:
    if not isinstance(path, str | PathLike):
        raise InvalidRequest(f"{field}: must be the path of a file", [field])
    return str(fspath(path))
