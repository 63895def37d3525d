"""Settings. They come from the environment only, and never from a request."""

import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from litcoach._model.errors import LitcoachError
from litcoach._version import __version__

_MAX_DEADLINE_SECONDS = 86_400


class Address(NamedTuple):
    """Where a service lives, unless its variable says otherwise."""

    name: str
    default: str

    @property
    def variable(self) -> str:
        return f"LITCOACH_{self.name.upper()}_URL"


@dataclass(frozen=True)
class Settings:
    """The environment's variables, checked."""

    urls: Mapping[Address, str]
    cache_dir: Path
    deadline_seconds: float
    contact_email: str | None
    bucket: str | None
    table: str | None
    ncbi_api_key: str | None = field(repr=False)

    @classmethod
    def from_environment(cls, addresses: Iterable[Address] = ()) -> "Settings":
        # Under `sam local`, the template's references are bare names of things that do not exist.
        is_deployed = not env_variable("AWS_SAM_LOCAL")
        return cls(
            urls={address: _url(address) for address in addresses},
            cache_dir=_cache_dir(),
            deadline_seconds=_deadline_seconds(),
            contact_email=_contact_email(),
            bucket=env_variable("LITCOACH_BUCKET") if is_deployed else None,
            table=env_variable("LITCOACH_TABLE") if is_deployed else None,
            ncbi_api_key=env_variable("NCBI_API_KEY"),
        )

    @property
    def user_agent(self) -> str:
        contact = f" (mailto:{self.contact_email})" if self.contact_email else ""
        return f"litcoach/{__version__}{contact}"


def env_variable(name: str) -> str | None:
    """Blank means unset: NCBI takes an empty key for a wrong one."""
    return os.environ.get(name, "").strip() or None


def _invalid(name: str, rule: str) -> LitcoachError:
    return LitcoachError("invalid_settings", f"{name} must be {rule}")


def _url(address: Address) -> str:
    url = (env_variable(address.variable) or address.default).rstrip("/")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[^!-~]|[?#@]", url):
        raise _invalid(address.variable, "an http or https address, without a query or a password")
    return url


def _cache_dir() -> Path:
    if chosen := env_variable("LITCOACH_CACHE_DIR"):
        return Path(os.path.expanduser(chosen))  # noqa: PTH111 (Path's raises for an unknown user)
    if env_variable("AWS_LAMBDA_FUNCTION_NAME"):
        return Path(tempfile.gettempdir()) / "litcoach"
    from platformdirs import user_cache_path  # not in the Lambda layer

    return user_cache_path("litcoach")


def _deadline_seconds() -> float:
    name = "LITCOACH_DEADLINE_SECONDS"
    text = env_variable(name) or "600"
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or not 0 < float(text) <= _MAX_DEADLINE_SECONDS:
        raise _invalid(name, f"a number of seconds above 0 and at most {_MAX_DEADLINE_SECONDS}")
    return float(text)


def _contact_email() -> str | None:
    email = env_variable("LITCOACH_CONTACT_EMAIL")
    if email and not re.fullmatch(r"[\w.+'=-]+@[\w.-]+", email, re.ASCII):  # it goes in a header
        raise _invalid("LITCOACH_CONTACT_EMAIL", "a plain address such as name@example.org")
    return email
