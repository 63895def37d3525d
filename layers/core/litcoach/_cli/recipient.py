"""One address of --notify: what its service takes, and sending to it through Apprise."""

import hashlib
import json
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from apprise import Apprise, AppriseAsset, AppriseAttachment, NotifyBase, NotifyFormat
from apprise.attachment.file import AttachFile

from litcoach._cli.refusals import hearing_complaints
from litcoach._io.background import Background
from litcoach._io.clock import Clock
from litcoach._output.message_styles import (
    HtmlStyle,
    MarkdownStyle,
    TextStyle,
    without_chat_markup,
)
from litcoach._text.plain import excerpt

_SECONDS_TO_SEND = 60
_MAX_CHAT_BYTES = 7000  # Some services take more, but nobody reads that in a chat.
# At 4,096 bytes, ntfy's server makes a message a file or refuses it: https://docs.ntfy.sh/publish/
_MAX_NTFY_BYTES = 4095
# Apprise makes it a file at 8,000 characters of JSON, in which the topic needs room too.
_MAX_NTFY_JSON_CHARACTERS = 7800

# The services go by the names of Apprise's classes, less "Notify".
_MAIL = (
    "ACS Brevo Email Groundmail MailerSend Mailgun Office365 Postmark Resend SES SMTP2Go "
    "SendGrid SendPulse SparkPost"
).split()
# Apprise's own `attachment_support` is also true of those that take only pictures.
_TAKE_FILES = (*_MAIL, *"AppriseAPI Discord Form JSON SignalAPI Telegram XML".split())
_TAKE_FILES_FROM_A_BOT = ("Mattermost", "Slack")  # Their webhooks drop a file, and report success.


class Recipient:
    """A service and an account there. Its URL is a secret, so no error of Apprise's leaves it."""

    def __init__(self, service: NotifyBase, url: str) -> None:
        # This tells that an address has been changed, but is too short to give its secret away.
        self.checksum = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:4]
        self._service = service
        self._name = type(service).__name__.removeprefix("Notify")
        self._format = service.resolve_format()
        # Apprise's 4 seconds are too few to upload a page.
        if service.socket_connect_timeout == NotifyBase.socket_connect_timeout:
            service.socket_connect_timeout = _SECONDS_TO_SEND
        if service.socket_read_timeout == NotifyBase.socket_read_timeout:
            service.socket_read_timeout = _SECONDS_TO_SEND

    @classmethod
    def at(cls, url: str) -> "Recipient | None":
        """Return the recipient that a URL names, or None if Apprise cannot use the URL."""
        asset = AppriseAsset(
            app_id="litcoach",
            app_desc="litcoach",
            interpret_emojis=False,
            http_redirects=False,  # Or the 200 of a login page would count as delivery.
        )
        try:
            service = Apprise.instantiate(url, asset=asset)
        except Exception:  # Each service has its own parser, whose errors may quote the URL.
            return None
        return None if service is None else cls(service, url)

    @property
    def style(self) -> TextStyle:
        """How a message must be written for this service."""
        is_for_chat = self._name not in _MAIL
        if self._format == NotifyFormat.MARKDOWN:
            return MarkdownStyle()
        if self._format == NotifyFormat.HTML:
            return HtmlStyle(is_for_chat=is_for_chat)
        return TextStyle(is_for_chat=is_for_chat)

    @property
    def takes_files(self) -> bool:
        """Whether a page can go with the message."""
        if self._name in _TAKE_FILES_FROM_A_BOT:
            return getattr(self._service, "mode", None) == "bot"
        if self._name == "Matrix":  # It drops a page too, by webhook or by version 2 of its API.
            is_webhook = getattr(self._service, "mode", None) != "off"
            return not is_webhook and getattr(self._service, "version", None) != "2"
        return self._name in _TAKE_FILES

    def fits(self, body: str) -> bool:
        """Return whether the service takes a text whole, as one message."""
        service = self._service
        sent = service.dialect_convert(body, self._format)
        line_count = len(re.split(r"\r*\n", sent))
        if service.body_max_line_count and line_count > service.body_max_line_count:
            return False
        limit = service.body_maxlen - service.overflow_buffer
        if self._name not in _MAIL:
            limit = min(limit, _MAX_CHAT_BYTES)
        if self._name == "Ntfy":
            if len(json.dumps(sent)) > _MAX_NTFY_JSON_CHARACTERS:
                return False
            limit = min(limit, _MAX_NTFY_BYTES)
        # Services count characters, UTF-16 units or bytes. The last is never the smallest.
        return max(len(body.encode()), len(sent.encode())) <= limit

    def send(self, subject: str, body: str, clock: Clock, page: bytes | None = None) -> str | None:
        """Send one message. Return why it was refused, or None if it was accepted in time."""
        if not page:
            return self._send_in_time(subject, body, clock)
        # Apprise's AttachMemory will not do. Mailgun, SES, Matrix, form:// and apprise:// open its
        # name as a path, and so would send the working folder's file of that name.
        try:
            with TemporaryDirectory(prefix="litcoach-", ignore_cleanup_errors=True) as folder:
                path = Path(folder, "report.html")
                path.write_bytes(page)
                return self._send_in_time(subject, body, clock, path)
        except OSError:  # The disk may be full.
            return "the page could not be saved"

    def _send_in_time(
        self, subject: str, body: str, clock: Clock, page: Path | None = None
    ) -> str | None:
        sending = Background(partial(self._send, subject, body, page))
        if clock.wait(sending.done, _SECONDS_TO_SEND):
            return sending.result()
        return f"no answer within {_SECONDS_TO_SEND} s"

    def _send(self, subject: str, body: str, page: Path | None) -> str | None:
        files = None
        if page:
            files = AppriseAttachment()
            files.add(AttachFile(str(page), mimetype="text/html"))  # type: ignore[no-untyped-call]
        with hearing_complaints() as complaints, suppress(Exception):  # It may quote the URL.
            title = self._title(subject)
            if self._service.notify(body=body, title=title, body_format=self._format, attach=files):
                return None
        return complaints.reason

    def _title(self, subject: str) -> str:
        """Return the subject line, or "" where it would take room from the message."""
        if self._service.title_maxlen <= 0 or self._service.overflow_amalgamate_title:
            return ""
        title = excerpt(subject, self._service.title_maxlen)
        if self._name in _MAIL:
            return title.replace("=?", "= ?")  # In a header, that starts an encoded word.
        return without_chat_markup(title)
