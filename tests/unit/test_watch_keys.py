"""The keys in a state file must stay what they were, or its papers are reported again."""

import json
import sqlite3
import zlib
from contextlib import closing

from litcoach._model.paper import Paper
from litcoach._watch.keys import keys_of
from tests.released.watch_history import REPORTED, STATE


def test_keys_are_those_that_the_release_stored():
    with closing(sqlite3.connect(f"{STATE.as_uri()}?immutable=1", uri=True)) as db:
        stored = set(db.execute("SELECT key, work FROM keys"))
        rows = db.execute("SELECT work, paper FROM papers").fetchall()
    computed = set()
    for work, packed in rows:
        paper = Paper(**json.loads(zlib.decompress(packed)))
        computed.update((key, work) for key in keys_of(paper))
    assert len(rows) == len(REPORTED)
    assert computed == stored
