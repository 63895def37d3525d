"""Sending a watch's digest, or the error that stopped it, to the addresses of --notify."""

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from litcoach._cli.streams import complain
from litcoach._io.clock import Clock
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._output.digest import Digest
from litcoach._output.message import digest_message, error_message, summary_of
from litcoach._text.plain import excerpt
from litcoach._watch.reports import WatchReport

if TYPE_CHECKING:
    from litcoach._cli.recipient import Recipient

_FLAG = "--notify"
_VARIABLE = "LITCOACH_NOTIFY"
_BETWEEN_URLS = re.compile(r",?\s+|,(?=\w+://)")  # A comma alone may part a URL's recipients.
_MAX_PAGE_BYTES = 10_000_000  # Discord's limit. Most mail servers take it too.
_MAX_NAME_CHARACTERS = 60
# Apprise and the libraries that it sends through log URLs, or parts of them.
_LOGGERS = ("apprise", "requests", "urllib3", "oauthlib", "requests_oauthlib", "paho", "slixmpp")


class Notifier:
    """The addresses of a watch. They are secrets, so each is only ever named by its position."""

    def __init__(self, values: Sequence[str], clock: Clock, *, is_from_flags: bool) -> None:
        """Check the URLs in the flags' or the variable's values, without contacting any."""
        self._origin = _FLAG if is_from_flags else _VARIABLE
        self._clock = clock
        self._recipients: list[Recipient] = []
        _silence_libraries()
        for value in values:
            for url in _BETWEEN_URLS.split(value.strip()):
                self._add(url)

    def _add(self, url: str) -> None:
        try:
            from litcoach._cli.recipient import Recipient
        except ImportError:
            message = f'{self._origin} needs the notify extra: pip install ".[notify]"'
            raise LitcoachError("invalid_settings", message) from None

        recipient = Recipient.at(url)
        if recipient is None:
            message = (
                f"{self._name(len(self._recipients) + 1)} is not a URL that Apprise can use; "
                "check its service's name and its parts, and write a space as %20"
            )
            if self._origin == _FLAG:
                raise InvalidRequest(message, ["notify"])
            raise LitcoachError("invalid_settings", message)
        self._recipients.append(recipient)

    def _name(self, position: int) -> str:
        return f"address {position} of {self._origin}"

    def send_report(self, report: WatchReport) -> None:
        """Send a report to every address, unless the run was quiet. Raise unless all accept it."""
        if report.is_quiet:
            return
        digest = report.for_reading
        page = None
        if digest.papers and any(recipient.takes_files for recipient in self._recipients):
            page = report.as_page("html").encode(errors="replace")

        run_number = len(report.earlier_runs) + 1
        failed = []
        for position, recipient in enumerate(self._recipients, start=1):
            if not self._deliver(recipient, digest, page, run_number):
                failed.append(self._name(position))
        if failed:
            message = (
                f"{' and '.join(failed)} refused the digest or did not answer; "
                "the state has not moved on, so the next run sends it again to every address"
            )
            raise LitcoachError("notify_failed", message, retryable=True)

    def _deliver(
        self, recipient: "Recipient", digest: Digest, page: bytes | None, run_number: int
    ) -> bool:
        """Send the digest, with its page if that can be done. Return whether it was accepted."""
        name = excerpt(digest.title, _MAX_NAME_CHARACTERS) or "litcoach"
        subject = f"{name}: {summary_of(digest)}"

        def send(where: str, attachment: bytes | None = None) -> bool:
            body = digest_message(digest, where, recipient.style, recipient.fits)
            return recipient.send(subject, body, self._clock, attachment)

        command = f"litcoach report WATCHLIST --number {run_number} --output report.html"
        where = f"For the whole report, run: {command}"
        if not page or not recipient.takes_files:
            return send(where)
        if len(page) > _MAX_PAGE_BYTES:
            return send(f"The page is too large to attach. {where}")
        if send("The whole report is attached.", page):
            return True
        # Or a server with a lower limit would stop the watch for ever, as the page only grows.
        return send(f"The page could not be attached. {where}")

    @contextmanager
    def sending_errors(self) -> Iterator[None]:
        """Send an error that stops the run, which would look like a quiet week, and raise it on."""
        try:
            yield
        except LitcoachError as error:
            if error.code != "notify_failed":
                self._send_error(str(error))
            raise
        except Exception as error:
            self._send_error(f"it met an unexpected {type(error).__name__}")
            raise

    def _send_error(self, cause: str) -> None:
        for position, recipient in enumerate(self._recipients, start=1):
            body = error_message(cause, recipient.style, recipient.fits)
            if not recipient.send("litcoach: the watch stopped", body, self._clock):
                complain(f"{self._name(position)} could not be told of this error")


def _silence_libraries() -> None:
    """Keep their logs and warnings in for good, since a send that was given up may still run."""
    for name in _LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module=r"urllib3\.")
