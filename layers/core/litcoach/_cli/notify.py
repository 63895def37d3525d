"""Sending a watch's digest, or the error that stopped it, to the addresses of --notify."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from litcoach._cli.refusals import keep_logs_in
from litcoach._cli.streams import complain
from litcoach._io.clock import Clock
from litcoach._model.errors import InvalidRequest, LitcoachError
from litcoach._output.message import digest_message, error_message, summary_of
from litcoach._text.plain import excerpt
from litcoach._watch.deliveries import not_yet_delivered, note_delivery
from litcoach._watch.reports import WatchReport

if TYPE_CHECKING:
    from litcoach._cli.recipient import Recipient

_FLAG = "--notify"
_VARIABLE = "LITCOACH_NOTIFY"
_BETWEEN_URLS = re.compile(r",?\s+|,(?=\w+://)")  # A comma alone may part a URL's recipients.
_MAX_PAGE_BYTES = 10_000_000  # Discord's limit. Most mail servers take it too.
_MAX_NAME_CHARACTERS = 60


class Notifier:
    """The addresses of a watch. They are secrets, so each is only ever named by its position."""

    def __init__(self, values: Sequence[str], clock: Clock, *, is_from_flags: bool) -> None:
        """Check the URLs in the flags' or the variable's values, without contacting any."""
        self._origin = _FLAG if is_from_flags else _VARIABLE
        self._clock = clock
        self._recipients: list[Recipient] = []
        keep_logs_in()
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
        checksums = [recipient.checksum for recipient in self._recipients]
        accepted = []
        refusals = []
        for position, recipient in enumerate(self._recipients, start=1):
            address = recipient.checksum
            if checksums.count(address) > 1:  # They are so short that two may be the same.
                address += f"/{position}"
            own_report = not_yet_delivered(report, address)
            refusal = None if own_report.is_quiet else self._deliver(recipient, own_report)
            if refusal:
                refusals.append(f"{self._name(position)} refused the digest ({refusal})")
            else:
                accepted.append(address)
        if refusals:
            note_delivery(report, accepted)
            message = (
                f"{' and '.join(refusals)}; the state has not moved on, "
                "so the next run sends each address what it has not yet accepted"
            )
            raise LitcoachError("notify_failed", message, retryable=True)

    def _deliver(self, recipient: "Recipient", report: WatchReport) -> str | None:
        """Send a report, with its page if that can be done. Return why it was refused, or None."""
        digest = report.for_reading
        name = excerpt(digest.title, _MAX_NAME_CHARACTERS) or "litcoach"
        subject = f"{name}: {summary_of(digest)}"

        def send(where: str, attachment: bytes | None = None) -> str | None:
            body = digest_message(digest, where, recipient.style, recipient.fits)
            return recipient.send(subject, body, self._clock, attachment)

        run_number = len(report.earlier_runs) + 1
        command = f"litcoach report WATCHLIST --number {run_number} --output report.html"
        where = f"For the whole report, run: {command}"
        if not digest.papers or not recipient.takes_files:
            return send(where)
        page = report.as_page("html").encode(errors="replace")
        if len(page) > _MAX_PAGE_BYTES:
            return send(f"The page is too large to attach. {where}")
        refusal = send("The whole report is attached.", page)
        if not refusal:
            return None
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
            refusal = recipient.send("litcoach: the watch stopped", body, self._clock)
            if refusal:
                complain(f"{self._name(position)} could not be told of this error ({refusal})")
