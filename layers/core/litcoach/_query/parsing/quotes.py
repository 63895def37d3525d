"""Finding where a missing double quote belongs."""

import re

# What ends a term, and so what a quoted phrase is unlikely to run across.
_END_OF_TERM = re.compile(r" (?:OR|AND|NOT|ANDNOT|\|) |\)+(?= |$)|\[|$")
_START_OF_TERM = re.compile(r"(?:^| (?:OR|AND|NOT|ANDNOT|\|) )\(*")


def with_missing_quote(text: str) -> tuple[int, str]:
    """Return where the quote without a partner stands, and the text with that partner added.

    In `"gene drive OR "base editing"`, it is the first one, and its phrase ends before the OR.
    """
    quotes = [index for index, character in enumerate(text) if character == '"']
    lone = quotes[-1]
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=False):
        if not _opens(text, opening) or _opens(text, closing):
            lone = opening
            break

    if _opens(text, lone):
        end = _END_OF_TERM.search(text, lone)
        position = end.start() if end else len(text)
    else:
        position = max(start.end() for start in _START_OF_TERM.finditer(text, 0, lone))
    return lone, f'{text[:position]}"{text[position:]}'


def _opens(text: str, position: int) -> bool:
    """Return whether the quote at a position looks as if it starts a phrase."""
    return position == 0 or text[position - 1] in " (:|"
