"""Keeping a URL that was meant for --notify, and so is a secret, out of errors and searches.

An error may quote any piece of its input, cut short or split at commas, where no URL can be told
any more. So it is the input that is masked, and the error is made from that.
"""

import re
from collections.abc import Callable
from typing import TypeVar

from litcoach._model.errors import InvalidRequest

T = TypeVar("T")

# What follows a scheme, up to a space. A space before an "@" is taken to be part of a password.
_REST_OF_URL = re.compile(r"://(?:[^/@\n]*@)?\S*")
# The punctuation of queries and of TOML stays, so a masked text has its faults where they were.
_MASKED_CHARACTER = re.compile(r"""[^\s"'“”()\[\]{},*?]""")

_SCHEME = re.compile(r"\b(\w++)://")
_ORDINARY_SCHEMES = {"doi", "file", "ftp", "ftps", "git", "gs", "http", "https", "s3", "sftp"}
_PASSWORD = re.compile(r"://[^/\s:]*+:[^/\s@]*+@")
_CHAT_WEBHOOK = re.compile(r"://(?:hooks\.slack\.com|discord(?:app)?\.com/api/webhooks)/\w")
_ADVICE = "if it is where to send a digest, give it to --notify"


def masked_argument(argument: str) -> str:
    """Return an argument with all that follows its first "://" masked, as in json://xxxx."""
    start, separator, rest = argument.partition("://")
    return start + separator + _MASKED_CHARACTER.sub("x", rest)


def read_discreetly(read: Callable[[str], T], text: str) -> T:
    """Return `read(text)`. If that raises InvalidRequest, raise the one for the masked text."""
    try:
        return read(text)
    except InvalidRequest as error:
        if "://" not in text:
            raise
        fields = error.fields or ()

    masked = _REST_OF_URL.sub(lambda url: masked_argument(url[0]), text)
    try:
        read(masked)
    except InvalidRequest as error:
        # A query with a masked URL is of no use to a program that would search for it.
        error.suggestions = [each for each in error.suggestions if "://" not in each.query]
        raise
    raise InvalidRequest(f"a URL, which is not shown, cannot be read; {_ADVICE}", fields)


def refuse_secret(text: str, place: str) -> None:
    """Raise InvalidRequest if the text holds a URL that is plainly a secret. `place` names it."""
    lowered = text.lower()
    has_own_scheme = any(scheme not in _ORDINARY_SCHEMES for scheme in _SCHEME.findall(lowered))
    if has_own_scheme or _PASSWORD.search(lowered) or _CHAT_WEBHOOK.search(lowered):
        message = f"{place} holds a URL that looks like a secret; {_ADVICE}"
        raise InvalidRequest(message, ["query"])
