"""Checking that each service, and the cache, still answers as the code assumes."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from litcoach._io.clock import Clock
from litcoach._io.session import Session, shared_store
from litcoach._model.errors import UpstreamError
from litcoach._scan.scanner import Scanner
from litcoach._sources.client import Client
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import count_noun, excerpt

_MAX_SECONDS = 45
_MAX_DETAIL_CHARACTERS = 300
_TEST_ENTRY_SECONDS = 60


class CheckResult(NamedTuple):
    """How one check went. It holds no key or e-mail address, so it can go into a bug report."""

    name: str
    is_sound: bool
    seconds: float
    detail: str


def examine(scanner: Scanner) -> Iterator[CheckResult]:
    """Run every source's probes and a check of the cache side by side, and yield each result."""
    hurried = replace(scanner, seconds=min(scanner.seconds, _MAX_SECONDS))
    with hurried.session() as session:
        checks = {}
        for source in SOURCES.values():
            for name, probe in source.probes.items():
                checks[name] = partial(_run_probe, probe, session)
        checks["cache"] = partial(_check_store, session)

        threads = []
        for name, check in checks.items():
            threads.append(session.start(partial(run_check, name, check, session.clock)))
        for thread in threads:
            yield thread.result()


def run_check(name: str, check: Callable[[], str], clock: Clock) -> CheckResult:
    """Run and time one check, which either says what it saw or raises."""
    started = clock.monotonic()
    try:
        detail = check()
        is_sound = True
    except Exception as error:
        detail = excerpt(str(error) or type(error).__name__, _MAX_DETAIL_CHARACTERS)
        is_sound = False
    return CheckResult(name, is_sound, clock.monotonic() - started, detail)


def _run_probe(probe: Callable[[Client], str], session: Session) -> str:
    """Return what a probe saw, and how many requests it made."""
    client = Client(session)
    seen = probe(client)
    return f"{seen}; {count_noun(client.requests, 'request')}"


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
