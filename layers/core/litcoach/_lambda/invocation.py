"""Giving each invocation its runtime: the time that Lambda leaves it, and its settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from litcoach._io.aws.clients import client, drop_sockets
from litcoach._io.parsing import text_at
from litcoach._io.session import Session
from litcoach._io.settings import Settings, env_variable
from litcoach._lambda.monitoring import count, logger
from litcoach._model.errors import LitcoachError
from litcoach._scan.runtime import Runtime
from litcoach._text.plain import excerpt

_MAX_MARGIN_SECONDS = 3  # for spilling the response and returning it
_MAX_MARGIN_SHARE = 0.25  # of the time that is left
_MAX_KEY_AGE_SECONDS = 900
_MAX_EXECUTION_CHARACTERS = 300


def lambda_handler(function: Callable[[Any, Runtime], object]) -> Callable[..., object]:
    """Make a handler of a function that takes the event and a runtime for this invocation."""

    @wraps(function)
    def handler(event: object, context: LambdaContext, runtime: Runtime | None = None) -> object:
        drop_sockets()
        execution = text_at(event, "execution")
        if execution:
            logger.append_keys(execution=excerpt(execution, _MAX_EXECUTION_CHARACTERS))

        runtime = runtime or Runtime()
        settings = _read_settings(runtime)  # This comes first, as it takes some of the time.
        sessions: list[Session] = []
        runtime = replace(
            runtime, settings=settings, seconds=_seconds_left(context), on_session=sessions.append
        )
        try:
            return function(event, runtime)
        finally:
            if any(session.store.was_lost for session in sessions):
                count("StoreLost")

    return logger.inject_lambda_context(handler, clear_state=True)


def _read_settings(runtime: Runtime) -> Settings | None:
    """Return this invocation's settings, with the stored NCBI key unless they have one.

    Bad settings give None. The runtime then raises their error once it needs them, which is where
    each function has checked its request and can return an error in its own form.
    """
    try:
        settings = runtime.require_settings()
    except LitcoachError:
        return None
    return replace(settings, ncbi_api_key=settings.ncbi_api_key or _stored_ncbi_key())


def _seconds_left(context: LambdaContext) -> float:
    """Return how long a scan may take, and still leave time to return its response."""
    remaining = context.get_remaining_time_in_millis() / 1000
    margin = min(_MAX_MARGIN_SECONDS, remaining * _MAX_MARGIN_SHARE)
    return remaining - margin


def bucket_of(runtime: Runtime) -> str:
    """Return the name of the stack's bucket, for a function that cannot work without one."""
    name = runtime.require_settings().bucket
    if not name:
        raise RuntimeError("this function needs LITCOACH_BUCKET")
    return name


def _stored_ncbi_key() -> str | None:
    """Fetch the NCBI key from Parameter Store or Secrets Manager, if either is set up.

    Without the key PubMed is only slower, so failing to read it does not fail the scan.
    """
    parameter = env_variable("LITCOACH_NCBI_KEY_PARAMETER")
    secret = env_variable("LITCOACH_NCBI_KEY_SECRET")
    if not (parameter or secret):
        return None
    from aws_lambda_powertools.utilities import parameters  # It imports boto3, which is slow.

    try:
        if parameter:
            provider = _provider(parameters.SSMProvider, "ssm")
            key = provider.get(parameter, max_age=_MAX_KEY_AGE_SECONDS, decrypt=True)
        else:
            provider = _provider(parameters.SecretsProvider, "secretsmanager")
            key = provider.get(secret, max_age=_MAX_KEY_AGE_SECONDS)
    except Exception as error:
        logger.warning("going on without the NCBI key", extra={"error": type(error).__name__})
        return None
    return str(key).strip() or None


@cache
def _provider(provider_class: Callable[..., Any], service: str) -> Any:
    """Return the process's one provider for a service, as a provider holds the cached value."""
    return provider_class(boto3_client=client(service))
