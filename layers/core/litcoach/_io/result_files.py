"""Responses that are too large to return, kept as files when there is no bucket."""

import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

_LIFE_SECONDS = 14 * 86_400
# The cache folder may be one of the user's own, with other files in a "results" folder.
_OUR_NAME = re.compile(r"[0-9a-f]{32}\.(?:json|txt)|\.litcoach-\w+")


def save_result(folder: Path, pieces: Iterable[str], *, is_json: bool) -> Path:
    """Write a response whole or not at all, for this user alone. Raises OSError."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder.absolute() / f"{uuid4().hex}.{'json' if is_json else 'txt'}"
    handle, name = tempfile.mkstemp(dir=folder, prefix=".litcoach-")  # Only its owner can read it.
    draft = Path(name)
    try:
        with os.fdopen(handle, "w", encoding="utf-8", errors="replace", newline="") as file:
            _prune(folder, before=draft.stat().st_mtime - _LIFE_SECONDS)
            file.writelines(pieces)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return path


def _prune(folder: Path, before: float) -> None:
    for path in folder.iterdir():
        with suppress(OSError):  # Another worker may be pruning too.
            if _OUR_NAME.fullmatch(path.name) and path.stat().st_mtime < before:
                path.unlink()
