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

_DEFAULT_DEADLINE_SECONDS = 600
_MAX_DEADLINE_SECONDS = 86_400


class Address(NamedTuple):
    """Where a service lives, unless its variable says otherwise."""

    name: str
    default: str

    @property
    def variable(self) -> str:
        """The name of the environment variable that overrides the default."""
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
        """Read the settings, with a URL for each address. Raise LitcoachError for a bad one."""
        # Under `sam local`, the template's references are bare names of things that do not exist.
        is_deployed = not is_sam_local()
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
    def results_dir(self) -> Path | None:
        """Where a large response goes without a bucket. On Lambda no caller could read it there."""
        return None if _is_on_lambda() else self.cache_dir / "results"

    @property
    def user_agent(self) -> str:
        """The User-Agent header, with the contact address if there is one."""
        contact = f" (mailto:{self.contact_email})" if self.contact_email else ""
        return f"litcoach/{__version__}{contact}"


def env_variable(name: str) -> str | None:
    """Return an environment variable's value, stripped, or None if it is unset or blank.

    Blank means unset because NCBI takes an empty key for a wrong one.
    """
    return os.environ.get(name, "").strip() or None


def is_sam_local() -> bool:
    """Return whether this is a function that `sam local` runs on the user's machine."""
    return env_variable("AWS_SAM_LOCAL") is not None


def _is_on_lambda() -> bool:
    return env_variable("AWS_LAMBDA_FUNCTION_NAME") is not None


def _invalid(name: str, rule: str) -> LitcoachError:
    """Return the error for a variable that breaks a rule."""
    return LitcoachError("invalid_settings", f"{name} must be {rule}")


def _url(address: Address) -> str:
    """Return a service's checked URL, without a slash at its end."""
    url = env_variable(address.variable) or address.default
    url = url.rstrip("/")
    if not _is_base_url(url):
        raise _invalid(address.variable, "an http or https address, without a query or a password")
    return url


def _is_base_url(url: str) -> bool:
    """Return whether a URL is HTTP in visible ASCII, with no query, fragment or password."""
    if re.search(r"[^!-~]|[?#@]", url):
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _cache_dir() -> Path:
    """Return the folder that the user chose, or else the usual one for this machine."""
    chosen = env_variable("LITCOACH_CACHE_DIR")
    if chosen:
        return Path(os.path.expanduser(chosen))  # noqa: PTH111 (Path's raises for an unknown user)
    if _is_on_lambda():
        return Path(tempfile.gettempdir()) / "litcoach"
    from platformdirs import user_cache_path  # It is not in the Lambda layer.

    return user_cache_path("litcoach")


def _deadline_seconds() -> float:
    name = "LITCOACH_DEADLINE_SECONDS"
    text = env_variable(name) or str(_DEFAULT_DEADLINE_SECONDS)
    is_number = re.fullmatch(r"[0-9]*\.?[0-9]+", text)
    if not is_number or not 0 < float(text) <= _MAX_DEADLINE_SECONDS:
        raise _invalid(name, f"a number of seconds above 0 and at most {_MAX_DEADLINE_SECONDS}")
    return float(text)


def _contact_email() -> str | None:
    """Return the contact address, if any. It goes in a header, so it must be a plain one."""
    email = env_variable("LITCOACH_CONTACT_EMAIL")
    if email and not re.fullmatch(r"[\w.+'=-]+@[\w.-]+", email, re.ASCII):
        raise _invalid("LITCOACH_CONTACT_EMAIL", "a plain address such as name@example.org")
    return email
