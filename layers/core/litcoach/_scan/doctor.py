"""Does each service still answer as the code assumes?"""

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

_SECONDS = 45


class CheckResult(NamedTuple):
    """How one check went. It holds no key or e-mail address, so it can go into a bug report."""

    name: str
    is_sound: bool
    seconds: float
    detail: str


def examine(scanner: Scanner) -> Iterator[CheckResult]:
    with replace(scanner, seconds=min(scanner.seconds, _SECONDS)).session() as session:
        checks = {
            name: partial(_probe, probe, session)
            for source in SOURCES.values()
            for name, probe in source.probes.items()
        } | {"cache": partial(_check_store, session)}
        running = [
            session.start(partial(run_check, *check, session.clock)) for check in checks.items()
        ]
        yield from (check.result() for check in running)


def run_check(name: str, check: Callable[[], str], clock: Clock) -> CheckResult:
    """`check` says what it saw, or raises."""
    started = clock.monotonic()
    try:
        is_sound, detail = True, check()
    except Exception as error:
        is_sound, detail = False, excerpt(str(error) or type(error).__name__, 300)
    return CheckResult(name, is_sound, clock.monotonic() - started, detail)


def _probe(probe: Callable[[Client], str], session: Session) -> str:
    client = Client(session)
    return f"{probe(client)}; {count_noun(client.requests, 'request')}"


def _check_store(session: Session) -> str:
    """It goes round the failsafe, whose job is to hide these very faults."""
    token, expires = secrets.token_hex(8), session.clock.now() + 60
    try:
        with closing(shared_store(session.settings, session.clock)) as store:
            store.put({"doctor": token.encode()}, expires)
            is_kept = store.get(["doctor"]) == {"doctor": token.encode()}
            is_kept &= store.swap(f"doctor/{token}", None, "1", expires)
    except Exception as error:
        raise UpstreamError(f"unusable, so scans are slower: {error!r}") from None
    if not is_kept:
        raise UpstreamError("it did not keep what was written")
    return "written and read back"
