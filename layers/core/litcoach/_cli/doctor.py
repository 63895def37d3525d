"""`litcoach doctor`: does each service still answer as the code assumes?"""

import platform
import secrets
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.request import getproxies

from litcoach._io.background import Background
from litcoach._io.session import Session, shared_store
from litcoach._model.errors import UpstreamError
from litcoach._sources.registry import SOURCES
from litcoach._sources.source import Job
from litcoach._text.plain import counted, excerpt
from litcoach._version import __version__

_SECONDS = 45


class _Finding(NamedTuple):
    is_sound: bool
    seconds: float
    detail: str


def doctor() -> int:
    """The report is for pasting into a bug report, so it holds no key, e-mail or proxy address."""
    session = Session(seconds=_SECONDS)
    _print_setup(session)
    checks = {
        name: Background(partial(_probe, probe, Job(source.name, session)))
        for source in SOURCES.values()
        for name, probe in source.probes.items()
    }
    checks["cache"] = Background(partial(_check_store, session))
    failures = 0
    try:
        for name, check in checks.items():
            is_sound, seconds, detail = check.result()
            failures += not is_sound
            print(
                f"{'ok' if is_sound else 'FAIL':4}  {name:20} {seconds:5.1f} s  {detail}",
                flush=True,
            )
    finally:
        session.deadline.cancel()
    print(f"\n{counted(failures, 'check')} failed." if failures else "\nAll is as expected.")
    return 1 if failures else 0


def _print_setup(session: Session) -> None:
    settings = session.settings
    print(f"litcoach {__version__}, Python {platform.python_version()}, {sys.platform}")
    setup = {
        "first preprint host": settings.medrxiv_url,
        "second preprint host": settings.biorxiv_url,
        "europepmc": settings.europepmc_url,
        "pubmed": settings.pubmed_url,
        "arxiv": settings.arxiv_url,
        "NCBI_API_KEY": "set: 10 requests/s" if settings.ncbi_api_key else "unset: 3 requests/s",
        "contact e-mail": "set" if settings.contact_email else "unset",
        "proxy": "set" if getproxies().keys() & {"http", "https", "all"} else "none",
        "cache": "S3 and DynamoDB" if settings.bucket and settings.table else settings.cache_dir,
    }
    for name, value in setup.items():
        print(f"  {name:21} {value}")
    print(flush=True)


def _probe(probe: Callable[[Job], str], job: Job) -> _Finding:
    started = job.clock.monotonic()
    try:
        is_sound, detail = True, f"{probe(job)}; {counted(job.harvest.requests, 'request')}"
    except UpstreamError as error:
        is_sound, detail = False, str(error)
    return _Finding(is_sound, job.clock.monotonic() - started, detail)


def _check_store(session: Session) -> _Finding:
    """It goes round the failsafe, whose job is to hide these very faults."""
    clock, token = session.clock, secrets.token_hex(8)
    started, expires = clock.monotonic(), clock.now() + 60
    try:
        store = shared_store(session.settings, clock)
        store.put("doctor", token.encode(), expires)
        is_sound = store.get("doctor") == token.encode() and store.swap(
            f"doctor/{token}", None, "1", expires
        )
        detail = "written and read back" if is_sound else "it did not keep what was written"
    except Exception as error:
        is_sound, detail = False, f"unusable, so scans are slower: {excerpt(repr(error), 120)}"
    return _Finding(is_sound, clock.monotonic() - started, detail)
