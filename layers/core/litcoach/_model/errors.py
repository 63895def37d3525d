"""What can go wrong. Messages are our own words: an upstream body may echo a key or an address."""

from collections.abc import Iterable, Sequence
from typing import Self

from litcoach._query.suggesting.suggestion import Suggestion


class LitcoachError(Exception):
    """A reason why a scan cannot be answered. Entry points return it as an error response.

    `code` names the reason for programs, and `fields` names each input at fault once. With
    `retryable`, the same request may be answered later.
    """

    def __init__(
        self,
        code: str,
        message: str,
        fields: Iterable[str] | None = None,
        *,
        retryable: bool = False,
        suggestions: Sequence[Suggestion] = (),
    ) -> None:
        super().__init__(message)
        self.code = code
        self.suggestions = suggestions
        self.retryable = retryable
        self.fields = None if fields is None else list(dict.fromkeys(fields))


class InvalidRequest(LitcoachError):
    """A fault in the caller's input."""

    def __init__(
        self, message: str, fields: Iterable[str] = (), suggestions: Sequence[Suggestion] = ()
    ) -> None:
        super().__init__("invalid_request", message, fields, suggestions=suggestions)


class UpstreamError(Exception):
    """A service's failure to give a usable reply.

    With `retryable`, it may answer the same request later. With `try_smaller`, it may answer a
    smaller one.
    """

    def __init__(self, cause: str, *, retryable: bool = True, try_smaller: bool = False) -> None:
        super().__init__(cause)
        self.retryable = retryable
        self.try_smaller = try_smaller

    def worded(self, cause: str) -> Self:
        """Return a copy of this error with another message, and the same type and attributes."""
        error_type = type(self)
        # Subclasses take different arguments, so the copy is made without calling __init__.
        copy = error_type.__new__(error_type, cause)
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
    """A request that got no whole reply in the time allowed for one."""


class OutOfTime(UpstreamError):
    """A deadline that has come, or would come first. It says nothing of the service's health."""
