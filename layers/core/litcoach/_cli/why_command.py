"""`litcoach why`: saying why a paper is not returned, as JSON or in sentences."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import NamedTuple

from litcoach._cli.arguments import options_from, request_from, scope_from
from litcoach._cli.masking import refuse_secret
from litcoach._cli.output import as_json, errors_as_json, outputs_of
from litcoach._cli.search_commands import read_watchlist_file
from litcoach._cli.watch_commands import state_path
from litcoach._model.errors import InvalidRequest
from litcoach._model.paper import Paper
from litcoach._model.request import Options, validate
from litcoach._model.topics import Topic, WatchlistFile
from litcoach._scan.runtime import Runtime
from litcoach._scan.why import Judgement, Reason, find_paper, judge
from litcoach._sources.registry import SOURCES, label_of
from litcoach._text.ids import read_id
from litcoach._text.plain import excerpt, plain
from litcoach._watch.starts import read_dates
from litcoach._watch.state_file import open_state
from litcoach._watch.watch import Watch, watch_scope
from litcoach._watch.why import judge_for_watch

_MAX_LABEL_CHARACTERS = 30


class _Verdict(NamedTuple):
    """What `why` has to say."""

    id: str
    paper: Paper | None
    reasons: list[tuple[str, Reason]]  # each after its topic's label, or "" if it is every topic's
    returned_for: list[str]  # the labels of the topics that have no reason against it


def why(flags: Namespace, runtime: Runtime) -> int:
    """Fetch a paper, judge it for a query or a watchlist, and write the verdict."""
    [output] = outputs_of(flags)
    is_watch = bool(flags.file) and not (flags.window_from or flags.window_to or flags.last)
    with errors_as_json() if output.format == "json" else nullcontext():
        verdict = _verdict(flags, runtime, is_watch)
    if output.format == "json":
        output.write(as_json(_as_document(verdict)))
    else:
        output.write(f"{line}\n" for line in _as_sentences(verdict, is_watch, bool(flags.file)))
    return 0


def _verdict(flags: Namespace, runtime: Runtime, is_watch: bool) -> _Verdict:
    [written_id] = flags.ids
    refuse_secret(written_id, "the id")
    dates = read_dates(runtime.clock.today())
    watchlist, options = _what_to_judge_by(flags, runtime, is_watch)
    with runtime.session(flags.deadline_seconds) as session:
        paper = find_paper(written_id, session)
        if isinstance(paper, Reason):
            return _Verdict(read_id(written_id) or plain(written_id), None, [("", paper)], [])
        if not is_watch:
            topics = watchlist.topics
            return _sum_up({topic.label: judge(paper, topic, options, session) for topic in topics})
        with open_state(state_path(flags), as_copy=True, must_exist=bool(flags.state)) as state:
            watch = Watch(watchlist, dates, runtime)
            return _sum_up(judge_for_watch(paper, watch, options, state, session))


def _what_to_judge_by(
    flags: Namespace, runtime: Runtime, is_watch: bool
) -> tuple[WatchlistFile, Options]:
    """Check the flags as the scan, the batch or the watch that they stand for would."""
    today = runtime.clock.today()
    if bool(flags.query) == bool(flags.file):
        raise InvalidRequest("give a query after the id, or else --watchlist", ["query"])
    if flags.query:
        request = request_from(flags, today)
        return WatchlistFile([Topic.of(request.query, request)]), request
    if is_watch:
        options = watch_scope(
            read_dates(today), deadline_seconds=flags.deadline_seconds, **scope_from(flags)
        )
    else:
        options = validate(Options, options_from(flags, today), SOURCES)
    return read_watchlist_file(flags, options), options


def _sum_up(judgements: Mapping[str, Judgement]) -> _Verdict:
    """Combine the topics' judgements. A paper that any topic returns has no reasons against it."""
    paper, first_reasons = next(iter(judgements.values()))
    returned_for = [label for label, each in judgements.items() if not each.reasons]
    if returned_for:
        return _Verdict(paper.id, paper, [], returned_for)
    shared = [r for r in first_reasons if all(r in each.reasons for each in judgements.values())]
    reasons = [("", reason) for reason in shared]
    for label, each in judgements.items():
        reasons += [(label, reason) for reason in each.reasons if reason not in shared]
    return _Verdict(paper.id, paper, reasons, [])


def _as_document(verdict: _Verdict) -> dict[str, object]:
    reasons = []
    for label, reason in verdict.reasons:
        topic = {"topic": label} if label else {}
        reasons.append({"code": reason.code, "text": plain(reason.text), **topic})
    title = verdict.paper.title if verdict.paper else None
    return {"id": verdict.id, "title": title, "returned": not reasons, "reasons": reasons}


def _as_sentences(verdict: _Verdict, is_watch: bool, names_topics: bool) -> Iterator[str]:
    """Yield a line on the paper, and one for each reason or for each topic that returns it."""
    paper = verdict.paper
    subject = f'"{paper.title}" ({label_of(paper.source)}, {paper.date})' if paper else verdict.id
    if verdict.returned_for:
        outcome = "is still to be reported" if is_watch else "is returned"
    elif verdict.reasons[0][1].code == "already_reported":
        outcome = "was reported"
    else:
        outcome = "was not reported" if is_watch else "is not returned"
    yield f"{subject} {outcome}."

    rows = [(label, reason.text) for label, reason in verdict.reasons]
    if names_topics:
        rows += [(label, "It matches") for label in verdict.returned_for]
    rows = [(excerpt(label, _MAX_LABEL_CHARACTERS), plain(text)) for label, text in rows]
    width = max((len(label) for label, _ in rows), default=0)
    for label, text in rows:
        yield f"  {label:{width}}  {text}" if label else f"  {text}"
