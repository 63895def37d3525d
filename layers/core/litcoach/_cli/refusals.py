"""Why a service refused a message. Apprise says that only in its log, which may quote the URL.

So no word of the log is passed on: it only chooses among the sentences here.
"""

import logging
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses

# Apprise and the libraries that it sends through log URLs, or parts of them.
_OTHER_LOGGERS = ("requests", "urllib3", "oauthlib", "requests_oauthlib", "paho", "slixmpp")

_HTTP_STATUS = re.compile(r"\b(?:error|status)[=:] ?([3-5][0-9]{2})\b")
_SMTP_STATUS = re.compile(r"""(?:\(|was refused: )([45][0-9]{2}),? b?['"]""")
_SMTP_MEANINGS = {
    "530": "it wants a login",
    "534": "it wants another kind of login",
    "535": "the user or the password is wrong",
    "550": "it does not take that sender or recipient",
    "552": "the message is too large",
}
_FAULTS = {
    "certificate verify failed": "its certificate could not be verified",
    r"STARTTLS|\[SSL": "TLS could not be set up; check the port and the mode",
    "Connection refused": "nothing listens at its host and port",
    "Name or service|resolve|getaddrinfo|nodename|name resolution": "its host's name is not known",
    "timed out": "it did not answer in time",
    "Connection|Socket": "the connection failed",
}


class Complaints(logging.Handler):
    """What Apprise logs of failures, on the thread that made this."""

    def __init__(self) -> None:
        super().__init__()
        self._thread = threading.get_ident()
        self._lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        """Keep a line if it tells of a failure. The others may hold the message itself."""
        is_failure = record.levelno >= logging.WARNING or str(record.msg).startswith("Socket Exc")
        if is_failure and record.thread == self._thread:
            self._lines.append(record.getMessage())

    @property
    def reason(self) -> str:
        """Why the message was not delivered, in words that hold no part of the URL."""
        log = "\n".join(self._lines)
        if status := _HTTP_STATUS.search(log):
            return f"HTTP {status[1]} {responses.get(int(status[1]), '')}".strip()
        if status := _SMTP_STATUS.search(log):
            return f"SMTP {status[1]}: {_SMTP_MEANINGS.get(status[1], 'the server said no')}"
        for sign, fault in _FAULTS.items():
            if re.search(sign, log):
                return fault
        return "for no reason that is safe to show"


@contextmanager
def hearing_complaints() -> Iterator[Complaints]:
    """Collect what Apprise logs of failures until the block ends."""
    complaints = Complaints()
    logging.getLogger("apprise").addHandler(complaints)
    try:
        yield complaints
    finally:
        logging.getLogger("apprise").removeHandler(complaints)


def keep_logs_in() -> None:
    """Keep the libraries' logs in for good, since a send that was given up may still run."""
    apprise = logging.getLogger("apprise")
    apprise.propagate = False
    apprise.handlers = [logging.NullHandler()]
    apprise.setLevel(logging.DEBUG)
    for name in _OTHER_LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module=r"urllib3\.")
