"""The commands that search for nothing: explain, doctor, schema and cache."""

import platform
import sqlite3
import sys
from argparse import Namespace
from collections import Counter
from contextlib import closing
from urllib.request import getproxies

from litcoach._cli.arguments import options_from
from litcoach._cli.output import as_json
from litcoach._cli.streams import say, write
from litcoach._io.settings import Settings
from litcoach._io.store.cache import kind_of
from litcoach._io.store.sqlite import FILE_NAME, SqliteStore
from litcoach._model.errors import LitcoachError
from litcoach._model.request import ScanRequest, validate
from litcoach._query.explain import outline
from litcoach._query.query import read_query
from litcoach._scan.doctor import examine
from litcoach._scan.scanner import Scanner, sources_of
from litcoach._sources.registry import SOURCES
from litcoach._text.plain import count_noun
from litcoach._version import __version__


def explain(flags: Namespace, scanner: Scanner) -> int:
    if not (flags.window_from or flags.window_to or flags.last):
        flags.last = 7
    fields = options_from(flags, scanner.clock.today()) | {"query": " ".join(flags.query)}
    request = validate(ScanRequest, fields, SOURCES)
    query = read_query(request.query)
    say("Read as", *(f"  {line}" for line in outline(query.tree)))
    say(*(f"\nNote: {note}" for note in query.notes))
    say(f"\nSent for {request.window_from} to {request.window_to}, to get candidates")
    for source in sources_of(request):
        say(f"\n{source.label}")
        for service, sent in source.explain(query, request).items():
            lines = sent.splitlines() or ["nothing, as none of its papers could match"]
            say(f"  {service}:", *(f"    {line}" for line in lines))
    return 0


def doctor(flags: Namespace, scanner: Scanner) -> int:
    say(f"litcoach {__version__}, Python {platform.python_version()}, {sys.platform}")
    if flags.stack:
        from litcoach._cli.remote import examine_stack

        findings = examine_stack(flags.stack, scanner.clock)
    else:
        scanner = scanner.with_settings()
        say(*(f"  {name:23} {value}" for name, value in _setup(scanner.require_settings()).items()))
        findings = examine(scanner)
    say("")
    failures = 0
    for name, is_sound, seconds, detail in findings:
        failures += not is_sound
        say(f"{'ok' if is_sound else 'FAIL':4}  {name:20} {seconds:5.1f} s  {detail}")
    say(f"\n{count_noun(failures, 'check')} failed." if failures else "\nAll is as expected.")
    return 1 if failures else 0


def _setup(settings: Settings) -> dict[str, object]:
    """For pasting into a bug report, so it holds no key, e-mail or proxy address."""
    return {address.variable: url for address, url in settings.urls.items()} | {
        "NCBI_API_KEY": "set: 10 requests/s" if settings.ncbi_api_key else "unset: 3 requests/s",
        "contact e-mail": "set" if settings.contact_email else "unset",
        "proxy": "set" if getproxies().keys() & {"http", "https", "all"} else "none",
        "cache": "S3 and DynamoDB" if settings.bucket and settings.table else settings.cache_dir,
    }


def schema(flags: Namespace, _scanner: Scanner) -> int:
    from litcoach._output import schemas  # building them is slow, and a scan needs none

    both = {"request": schemas.request_schema(), "response": schemas.response_schema()}
    write(as_json(schemas.openapi() if flags.part == "openapi" else both.get(flags.part, both)))
    return 0


def cache(flags: Namespace, scanner: Scanner) -> int:
    folder = Settings.from_environment().cache_dir
    try:
        with closing(SqliteStore(folder, scanner.clock)) as store:
            contents = store.contents() if (folder / FILE_NAME).exists() else []
            if contents and flags.action == "clear":
                store.clear()
    except (OSError, sqlite3.Error) as error:
        raise LitcoachError(
            "cache_unusable", f"cannot use the cache in {folder}: {error}"
        ) from None
    entries, sizes = Counter[str](), Counter[str]()
    for key, size in contents:
        entries[kind_of(key)] += 1
        sizes[kind_of(key)] += size
    say(
        f"{'Cleared the cache' if flags.action == 'clear' else 'The cache is'} in {folder}",
        f"{'source':8} {'entries':>8} {'MB':>8}",
        *(f"{source:8} {entries[source]:8,} {sizes[source] / 1e6:8.1f}" for source in SOURCES),
    )
    return 0
