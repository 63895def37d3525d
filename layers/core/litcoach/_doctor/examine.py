"""Checking that each service, and the cache, still answers as the code assumes."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from litcoach._doctor import arxiv, datacite, feeds, preprints, pubmed
from litcoach._doctor.checks import (
    DeepCheck,
    DeepChecks,
    Misgiving,
    NotTried,
    SourceChecks,
)
from litcoach._io.background import Background
from litcoach._io.clock import Clock
from litcoach._io.session import Session, shared_store
from litcoach._model.errors import OutOfTime, UpstreamError
from litcoach._scan.runtime import Runtime
from litcoach._sources.client import Client
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Source
from litcoach._text.plain import count_noun, excerpt

_MAX_SECONDS = 45
_MAX_DEEP_SECONDS = 55
_FAIR_SECONDS = 15  # a check that runs out of time with less than this says nothing
_MAX_DETAIL_CHARACTERS = 300
_TEST_ENTRY_SECONDS = 60

# A source that is not here has its feed checked.
_OWN_CHECKS = {
    "biorxiv": preprints.checks_of("biorxiv", "bioRxiv"),
    "medrxiv": preprints.checks_of("medrxiv", "medRxiv"),
    "pubmed": SourceChecks({"pubmed": pubmed.probe}, [pubmed.deep_checks]),
    "arxiv": SourceChecks(
        {"arxiv": arxiv.probe, "datacite": datacite.probe},
        [arxiv.deep_checks, datacite.deep_checks],
    ),
}


class CheckResult(NamedTuple):
    """How one check went. It holds no key or e-mail address, so it can go into a bug report."""

    name: str
    is_sound: bool | None  # None if it could not be tried
    seconds: float
    detail: str
    is_minor: bool = False  # its failure is only a warning


_DeepRun = Background[list[CheckResult]]  # one service's deep checks, on their thread


def examine(runtime: Runtime, *, deep: bool = False) -> Iterator[CheckResult]:
    """Run every source's probes and a check of the cache side by side, and yield each result.

    With `deep`, each service's deep checks run beside them.
    """
    max_seconds = _MAX_DEEP_SECONDS if deep else _MAX_SECONDS
    with runtime.session(max_seconds) as session:
        probes = []
        deep_runs = {}
        for source in SOURCES.values():
            checks = _OWN_CHECKS.get(source.name) or feeds.checks_of(source)
            deep_runs[source.name] = _start_deep_checks(checks, session) if deep else []
            for name, probe in checks.probes.items():
                check = partial(_run_probe, probe, session)
                running = session.start(partial(run_check, name, check, session.clock))
                probes.append((running, source))
        check_store = partial(_check_store, session)
        store = session.start(partial(run_check, "cache", check_store, session.clock))

        for running, source in probes:
            result = running.result()
            # A scan can do without some services. The deep checks say whether it can without this.
            is_minor = not result.is_sound and _show_whole_scans(deep_runs[source.name])
            yield _as_it_bears_on_all(result._replace(is_minor=is_minor), source)
        yield store.result()
        for source in SOURCES.values():
            for deep_run in deep_runs[source.name]:
                yield from (_as_it_bears_on_all(result, source) for result in deep_run.result())


def _as_it_bears_on_all(result: CheckResult, source: Source) -> CheckResult:
    """Make a failure only a warning if it is of a source that most callers do not search."""
    if result.is_sound is False and not source.is_default:
        return result._replace(is_minor=True)
    return result


def _show_whole_scans(deep_runs: Sequence[_DeepRun]) -> bool:
    """Say whether a source's deep checks could be tried, and none of them failed."""
    results = [result for run in deep_runs for result in run.result()]
    has_failed = any(result.is_sound is False and not result.is_minor for result in results)
    return any(result.is_sound for result in results) and not has_failed


def run_check(name: str, check: Callable[[], str], clock: Clock) -> CheckResult:
    """Run and time one check, which either says what it saw or raises."""
    started = clock.monotonic()
    is_sound: bool | None
    try:
        detail = check()
        is_sound = True
    except Misgiving as misgiving:
        seconds = clock.monotonic() - started
        return CheckResult(name, False, seconds, str(misgiving), is_minor=True)
    except NotTried as reason:
        detail = f"not tried: {reason}"
        is_sound = None
    except Exception as error:
        detail = excerpt(str(error) or type(error).__name__, _MAX_DETAIL_CHARACTERS)
        is_sound = False
    return CheckResult(name, is_sound, clock.monotonic() - started, detail)


def _run_probe(probe: Callable[[Client], str], session: Session) -> str:
    """Return what a probe saw, and how many requests it made."""
    client = Client(session)
    seen = probe(client)
    return f"{seen}; {count_noun(client.requests, 'request')}"


def _start_deep_checks(checks: SourceChecks, session: Session) -> list[_DeepRun]:
    """Start a thread for the deep checks of each of a source's services."""
    return [session.start(partial(_run_deep_checks, each, session)) for each in checks.deep_checks]


def _run_deep_checks(deep_checks: DeepChecks, session: Session) -> list[CheckResult]:
    """Run one service's deep checks in order, and add to each failure what it spoils."""
    client = Client(session)
    results = []
    for check in deep_checks(client):
        result = run_check(check.name, partial(_run_in_time, check, client), session.clock)
        if result.is_sound is False:
            verb = "may spoil" if result.is_minor else "spoils"
            detail = f"{result.detail}. This {verb} {check.spoils}."
            result = result._replace(detail=detail, is_minor=result.is_minor or check.is_minor)
        results.append(result)
    return results


def _run_in_time(check: DeepCheck, client: Client) -> str:
    """Run a deep check. Running out of time fails it only if the service had a fair chance."""
    seconds_left = client.deadline.remaining
    requests_before = client.requests
    try:
        return check.run()
    except OutOfTime as error:
        if seconds_left < _FAIR_SECONDS or client.requests == requests_before:
            raise NotTried(f"too little time was left ({error})") from None
        raise


def _check_store(session: Session) -> str:
    """Write to the store and read it back, past the failsafe, which would hide these faults."""
    token = secrets.token_hex(8)
    entry = {"doctor": token.encode()}
    expires = session.clock.now() + _TEST_ENTRY_SECONDS
    try:
        with closing(shared_store(session.settings, session.clock)) as store:
            store.put(entry, expires)
            was_kept = store.get(["doctor"]) == entry
            was_swapped = store.swap(f"doctor/{token}", None, "1", expires)
    except Exception as error:
        raise UpstreamError(f"unusable, so scans are slower: {error!r}") from None
    if not (was_kept and was_swapped):
        raise UpstreamError("it did not keep what was written")
    return "written and read back"
