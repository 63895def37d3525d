"""What can go wrong. Messages are our own words: an upstream body may echo a key or an address."""

from collections.abc import Iterable


class Refusal(Exception):
    """The scan cannot be answered. Entry points return this as an error response."""

    def __init__(self, code: str, message: str, fields: Iterable[str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.fields = None if fields is None else list(dict.fromkeys(fields))


class InvalidRequest(Refusal):
    def __init__(self, message: str, fields: Iterable[str] = ()) -> None:
        super().__init__("invalid_request", message, fields)


class UpstreamError(Exception):
    """A service gave no usable reply."""

    def __init__(self, cause: str, *, retryable: bool = True) -> None:
        super().__init__(cause)
        self.retryable = retryable


class ShortReply(UpstreamError):
    """A well-formed reply that holds less than it promised."""


class ReplyTooLarge(UpstreamError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause, retryable=False)


class OutOfTime(UpstreamError):
    """The deadline has come, or would come first. It says nothing about the service's health."""
