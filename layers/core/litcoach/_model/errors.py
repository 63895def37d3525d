"""What can go wrong. Messages are our own words: an upstream body may echo a key or an address."""

from collections.abc import Iterable
from typing import Self


class LitcoachError(Exception):
    """The scan cannot be answered. Entry points return this as an error response."""

    def __init__(self, code: str, message: str, fields: Iterable[str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.fields = None if fields is None else list(dict.fromkeys(fields))


class InvalidRequest(LitcoachError):
    """The caller's input is at fault."""

    def __init__(self, message: str, fields: Iterable[str] = ()) -> None:
        super().__init__("invalid_request", message, fields)


class UpstreamError(Exception):
    """A service gave no usable reply. With `try_smaller`, it may answer a smaller request."""

    def __init__(self, cause: str, *, retryable: bool = True, try_smaller: bool = False) -> None:
        super().__init__(cause)
        self.retryable, self.try_smaller = retryable, try_smaller

    def worded(self, cause: str) -> Self:
        """The same error, told in other words."""
        copy = type(self).__new__(type(self), cause)
        vars(copy).update(vars(self))
        return copy


class DoubtfulReply(UpstreamError):
    """A well-formed reply that contradicts itself or the request."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, try_smaller=True)


class ReplyTooLarge(UpstreamError):
    """A reply past one of the limits that bound our memory."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, retryable=False, try_smaller=True)


class Stalled(UpstreamError):
    """No whole reply in the time allowed for one request."""


class OutOfTime(UpstreamError):
    """The deadline has come, or would come first. It says nothing about the service's health."""
