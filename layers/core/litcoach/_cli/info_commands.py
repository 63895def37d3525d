"""The commands that search for nothing: explain, schema and cache."""

import sqlite3
from argparse import Namespace
from collections import Counter
from contextlib import closing

from litcoach._cli.arguments import request_from
from litcoach._cli.output import as_json
from litcoach._cli.streams import say, write
from litcoach._io.settings import Settings
from litcoach._io.store.cache import kind_of
from litcoach._io.store.sqlite import FILE_NAME, SqliteStore
from litcoach._model.errors import LitcoachError
from litcoach._query.explain import outline
from litcoach._query.query import read_query
from litcoach._scan.runtime import Runtime
from litcoach._scan.search import sources_of
from litcoach._sources.registry import SOURCES

_DEFAULT_EXPLAIN_DAYS = 7


def explain(flags: Namespace, runtime: Runtime) -> int:
    """Print how a query is read, and what each service would be sent for it."""
    if not (flags.window_from or flags.window_to or flags.last):
        flags.last = _DEFAULT_EXPLAIN_DAYS
    request = request_from(flags, runtime.clock.today())
    query = read_query(request.query)

    say("Read as")
    for line in outline(query.tree):
        say(f"  {line}")
    for note in query.notes:
        say(f"\nNote: {note}")
    say(f"\nSent for {request.window_from} to {request.window_to}, to get candidates")
    for source in sources_of(request):
        say(f"\n{source.label}")
        for service, sent in source.explain(query, request).items():
            say(f"  {service}:")
            for line in sent.splitlines() or ["nothing, as none of its papers could match"]:
                say(f"    {line}")
    return 0


def schema(flags: Namespace, _runtime: Runtime) -> int:
    """Print the JSON Schema of the request, of the response or of both, or the OpenAPI document."""
    from litcoach._output import schemas  # Building them is slow, and a scan needs none.

    if flags.part == "openapi":
        document = schemas.openapi()
    elif flags.part == "request":
        document = schemas.request_schema()
    elif flags.part == "response":
        document = schemas.response_schema()
    else:
        document = {"request": schemas.request_schema(), "response": schemas.response_schema()}
    write(as_json(document))
    return 0


def cache(flags: Namespace, runtime: Runtime) -> int:
    """Print what the local cache holds for each source, and clear it if that is asked for."""
    # No service is called, so their addresses are not read, and a bad one does not stop this.
    settings = runtime.settings or Settings.from_environment()
    folder = settings.cache_dir
    should_clear = flags.action == "clear"
    try:
        with closing(SqliteStore(folder, runtime.clock)) as store:
            exists = (folder / FILE_NAME).exists()
            contents = store.contents() if exists else []
            if exists and should_clear:  # Even with no blobs, running processes must be told.
                store.clear()
    except (OSError, sqlite3.Error) as error:
        message = f"cannot use the cache in {folder}: {error}"
        raise LitcoachError("cache_unusable", message) from None

    entries: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for key, size in contents:
        source = kind_of(key)
        entries[source] += 1
        sizes[source] += size
    say(f"Cleared the cache in {folder}" if should_clear else f"The cache is in {folder}")
    say(f"{'source':9} {'entries':>8} {'MB':>8}")
    for source in SOURCES:
        say(f"{source:9} {entries[source]:8,} {sizes[source] / 1e6:8.1f}")
    return 0
