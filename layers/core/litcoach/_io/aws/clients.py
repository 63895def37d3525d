"""boto3 clients, made on first use and kept for the life of the process."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock
from typing import Any

from litcoach._io.settings import env_variable

# Lambda purges idle connections, and each one left in the pool then costs an attempt:
# https://docs.aws.amazon.com/lambda/latest/dg/best-practices.html
_IDLE_SECONDS = 5

_lock = Lock()  # Making a client is not thread-safe, though using one is.
_clients: dict[str, Any] = {}
_last_used: dict[str, float] = {}
_seconds_left: ContextVar[Callable[[], float] | None] = ContextVar("seconds_left", default=None)


def client(service: str) -> Any:
    """Return the process's client for an AWS service, without sockets that have sat idle."""
    with _lock:
        now = time.time()  # The monotonic clock may stand still while a function is frozen.
        if service not in _clients:
            _clients[service] = _new_client(service)
        elif now - _last_used[service] > _IDLE_SECONDS:
            _clients[service].close()  # This drops the pooled sockets. The client stays usable.
        _last_used[service] = now
        return _clients[service]


def drop_sockets() -> None:
    """Close every client's pooled sockets.

    This is for the start of an invocation, however short the pause before it.
    """
    with _lock:
        for service_client in _clients.values():
            service_client.close()


@contextmanager
def time_limit(seconds_left: Callable[[], float]) -> Iterator[None]:
    """Within the block, end this thread's requests and their retries when no time is left."""
    token = _seconds_left.set(seconds_left)
    try:
        yield
    finally:
        _seconds_left.reset(token)


def _keep_to_time_limit(request: Any, **_event: object) -> None:
    """Shorten a request's time-out to the time that is left, or raise if there is none."""
    seconds_left = _seconds_left.get()
    if seconds_left is None:
        return
    seconds = seconds_left()
    if seconds <= 0:
        raise RuntimeError("the request is no longer wanted")
    usual_seconds = request.context["client_config"].read_timeout
    request.context["read_timeout"] = min(seconds, usual_seconds)


def new_session() -> Any:
    """Return a boto3 session in the region that the AWS CLI would use."""
    import boto3

    # boto3 itself reads only AWS_DEFAULT_REGION and the profile, which the CLI puts after this.
    return boto3.Session(region_name=env_variable("AWS_REGION"))


@cache
def _boto_session() -> Any:
    """Return the one session of all clients, so that endpoints and credentials are loaded once."""
    return new_session()


def _new_client(service: str) -> Any:
    from botocore.config import Config

    # The defaults would wait for minutes on a store that a scan can do without.
    config = Config(
        connect_timeout=1,
        read_timeout=1 if service == "dynamodb" else 3,
        retries={"mode": "standard", "total_max_attempts": 3},
        max_pool_connections=32,
        signature_version="s3v4" if service == "s3" else None,
        # A URL presigned for the global endpoint fails until a new bucket's DNS has spread.
        s3={"addressing_style": "path" if env_variable("AWS_ENDPOINT_URL") else "virtual"},
    )
    new_client = _boto_session().client(service, config=config)
    # https://boto3.amazonaws.com/v1/documentation/api/latest/guide/events.html#before-send
    new_client.meta.events.register("before-send", _keep_to_time_limit)
    # boto3 makes the classes of a service's errors on first use. Two threads that did so at once
    # would get a set each, and one could raise what its own `except` does not catch.
    _ = new_client.exceptions
    return new_client
