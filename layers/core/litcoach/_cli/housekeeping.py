"""`litcoach schema` and `litcoach cache`."""

import sqlite3
from collections import Counter

from litcoach._io.clock import Clock
from litcoach._io.settings import Settings
from litcoach._io.store.cache import kind_of
from litcoach._io.store.sqlite import FILE_NAME, SqliteStore
from litcoach._model.errors import Refusal
from litcoach._output.delivery import to_json
from litcoach._sources.registry import SOURCES


def schema(part: str | None) -> int:
    from litcoach._output import schemas as _schemas  # building them is slow, and a scan needs none

    schemas = {"request": _schemas.request_schema(), "response": _schemas.response_schema()}
    chosen = _schemas.openapi() if part == "openapi" else schemas[part] if part else schemas
    print(to_json(chosen, indent=2))
    return 0


def cache(action: str) -> int:
    folder = Settings.from_environment().cache_dir
    store = SqliteStore(folder, Clock())
    try:
        contents = store.contents() if (folder / FILE_NAME).exists() else []
        if contents and action == "clear":
            store.clear()
    except (OSError, sqlite3.Error) as error:
        raise Refusal("cache_unusable", f"cannot use the cache in {folder}: {error}") from None
    entries, sizes = Counter[str](), Counter[str]()
    for key, size in contents:
        entries[kind_of(key)] += 1
        sizes[kind_of(key)] += size
    print(f"{'Cleared the cache' if action == 'clear' else 'The cache is'} in {folder}")
    print(f"{'source':8} {'entries':>8} {'MB':>8}")
    for source in SOURCES:
        print(f"{source:8} {entries[source]:8,} {sizes[source] / 1e6:8.1f}")
    return 0
