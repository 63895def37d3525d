"""The commands that use a watch's state: watch and report."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from litcoach._cli.arguments import scope_from
from litcoach._cli.output import Output, as_json, errors_as_json, outputs_of, refuse_to_overwrite
from litcoach._cli.search_commands import (
    complain_of_errors,
    exit_status_of,
    read_watchlist_file,
    showing_progress,
)
from litcoach._io.settings import env_variable
from litcoach._model.errors import InvalidRequest
from litcoach._output.exports import PAGE_FORMATS
from litcoach._scan.runtime import Runtime
from litcoach._text.plain import count_noun, plain
from litcoach._watch.reports import WatchReport, past_report
from litcoach._watch.runs import TIME_FORMAT, RunSummary
from litcoach._watch.starts import read_dates
from litcoach._watch.state import PastRun, WatchState
from litcoach._watch.state_file import open_state, usual_path
from litcoach._watch.watch import Watch, watch_scope

if TYPE_CHECKING:
    from litcoach._cli.notify import Notifier

_COLUMNS_OF_A_WATCH = ("queries", "change")


def watch(flags: Namespace, runtime: Runtime) -> int:
    """Write and send what is new for a watchlist, and only then record it in the state."""
    outputs = outputs_of(flags)
    with errors_as_json(outputs):
        notifier = _notifier(flags, runtime)
        if notifier is None or flags.dry_run:
            return _run_watch(flags, runtime, outputs, None)
        with notifier.sending_errors():
            return _run_watch(flags, runtime, outputs, notifier)


def _notifier(flags: Namespace, runtime: Runtime) -> "Notifier | None":
    """Return the checked addresses of --notify, or else of the variable, if there are any."""
    variable = env_variable("LITCOACH_NOTIFY")
    if not flags.notify and not variable:
        return None
    from litcoach._cli.notify import Notifier

    return Notifier(flags.notify or [variable], runtime.clock, is_from_flags=bool(flags.notify))


def _run_watch(
    flags: Namespace, runtime: Runtime, outputs: Sequence[Output], notifier: "Notifier | None"
) -> int:
    """Run the watch once, and return its exit status."""
    dates = read_dates(runtime.clock.today(), flags.window_from, flags.window_to, flags.reread)
    scope = watch_scope(dates, deadline_seconds=flags.deadline_seconds, **scope_from(flags))
    watchlist = read_watchlist_file(flags, scope)
    path = state_path(flags)
    runtime = runtime.with_settings()  # Bad ones must stop it before the state is touched.
    runtime = runtime.within(scope.deadline_seconds)
    with open_state(path, as_copy=flags.dry_run) as state:
        with showing_progress(runtime, watchlist) as runtime:
            watching = Watch(watchlist, dates, runtime)
            run = watching.read(state, watching.begin(state))
        _show(run.report, outputs, keeps_papers=True)
        if notifier:
            notifier.send_report(run.report)
        run.save([output.place for output in outputs if output.place])
    return exit_status_of([run.report.digest.status], flags.strict)


def report(flags: Namespace, _runtime: Runtime) -> int:
    """Write an earlier run's report again, or list the runs. The state is left as it is."""
    outputs = outputs_of(flags)
    with errors_as_json(outputs):
        path = state_path(flags)
        with open_state(path, as_copy=True, must_exist=True) as state:
            if flags.list:
                _list_runs(state, outputs)
            else:
                is_for_pages = all(output.format in PAGE_FORMATS for output in outputs)
                past = past_report(state, flags.number, is_for_pages=is_for_pages)
                _show(past, outputs, keeps_papers=False)
    return 0


def state_path(flags: Namespace) -> Path:
    """Return where the state is. Refuse an output that would overwrite it, or the watchlist."""
    if flags.file == "-" and not flags.state:
        raise InvalidRequest("a watchlist on standard input needs --state")
    path: Path = flags.state or usual_path(flags.file)
    refuse_to_overwrite(flags, path, "the state")
    refuse_to_overwrite(flags, flags.file, "the watchlist")
    return path


def _show(report: WatchReport, outputs: Sequence[Output], *, keeps_papers: bool) -> None:
    """Write a report to every output. With `keeps_papers`, a recent file keeps its papers."""
    for output in outputs:
        replaces = output.place if keeps_papers else None
        if output.format in PAGE_FORMATS:
            output.write([report.as_page(output.format, replaces)])
        else:
            output.show_digest(report.for_citing(replaces), report.written_at, _COLUMNS_OF_A_WATCH)
    complain_of_errors(report.digest, outputs)


def _list_runs(state: WatchState, outputs: Sequence[Output]) -> None:
    """Write what each run searched and found, as JSON or for a person."""
    if any(output.format not in ("json", "table", "text") for output in outputs):
        raise InvalidRequest("--list takes the formats json, table and text", ["format"])
    runs = [(run, state.summary_of(run)) for run in state.runs()]
    for output in outputs:
        if output.format == "json":
            entries = []
            for run, summary in runs:
                time = run.ran_at.strftime(TIME_FORMAT)
                entries.append({"number": run.number, "time": time, **summary})
            output.write(as_json({"runs": entries}))
        else:
            output.write(["\n".join(_describe(run, summary) for run, summary in runs)])


def _describe(run: PastRun, summary: RunSummary) -> str:
    """Return a few lines on a run: its outcome, then each source's counts, then each query's."""
    lines = [
        f"Run {run.number}, {run.ran_at:%Y-%m-%d %H:%M} UTC, litcoach {summary['litcoach']}: "
        f"{count_noun(summary['papers'], 'paper')}, {summary['status']}"
    ]
    if summary["sources"]:
        lines.append("  Source    Status   Found  Before dedupe  After  Days")
    for name, counts in summary["sources"].items():
        numbers = f"{counts['found']:6} {counts['before_dedupe']:14} {counts['after_dedupe']:6}"
        lines.append(f"  {name:9} {counts['status']:7} {numbers}  {counts['days'] or 'none'}")
    for query in summary["queries"]:
        name = f"{query['name']}: " if "name" in query else ""
        line = f"  {query['count']:6}  {name}{plain(query['query'])}"
        if query["window_from"]:
            line += f"  ({query['window_from']}/{query['window_to']})"
        if len(query["sources"]) < len(summary["sources"]):
            line += f"  (only {', '.join(query['sources'])})"
        if query["arxiv_categories"]:
            line += f"  (arXiv: {', '.join(query['arxiv_categories'])})"
        lines.append(line)
    return "\n".join(lines) + "\n"
