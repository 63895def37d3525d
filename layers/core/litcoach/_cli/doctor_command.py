"""`litcoach doctor`: printing each check's verdict."""

import platform
import sys
from argparse import Namespace
from collections import Counter
from urllib.request import getproxies

from litcoach._cli.streams import say
from litcoach._doctor.examine import CheckResult, examine
from litcoach._io.settings import Settings
from litcoach._scan.runtime import Runtime
from litcoach._text.plain import count_noun
from litcoach._version import __version__

_NAME_WIDTH = 20
_DEEP_NAME_WIDTH = 30


def doctor(flags: Namespace, runtime: Runtime) -> int:
    """Check each service, from here or from a stack, and print the results as they come."""
    say(f"litcoach {__version__}, Python {platform.python_version()}, {sys.platform}")
    if flags.stack:
        from litcoach._doctor.stack import examine_stack

        checks = examine_stack(flags.stack, runtime.clock, deep=flags.deep)
    else:
        runtime = runtime.with_settings()
        for name, value in _describe_setup(runtime.require_settings()).items():
            say(f"  {name:23} {value}")
        checks = examine(runtime, deep=flags.deep)
    say("")

    width = _DEEP_NAME_WIDTH if flags.deep else _NAME_WIDTH
    counts: Counter[str] = Counter()
    for check in checks:
        verdict = _verdict(check)
        say(f"{verdict:4}  {check.name:{width}} {check.seconds:5.1f} s  {check.detail}")
        counts[verdict] += 1
    say(f"\n{_summary(counts)}")
    return 1 if counts["FAIL"] else 0


def _verdict(check: CheckResult) -> str:
    """Return the word that starts a check's line."""
    if check.is_sound is None:
        return "skip"
    if check.is_sound:
        return "ok"
    return "warn" if check.is_minor else "FAIL"


def _summary(counts: Counter[str]) -> str:
    """Return the doctor's last line, given how many checks had each verdict."""
    if counts["ok"] == counts.total():
        return "All is as expected."
    sentences = ["No check failed."]
    if counts["FAIL"]:
        sentences = [f"{count_noun(counts['FAIL'], 'check')} failed."]
    if counts["warn"]:
        sentences.append(f"{count_noun(counts['warn'], 'check')} gave a warning.")
    if counts["skip"]:
        sentences.append(f"{count_noun(counts['skip'], 'check')} could not be tried.")
    return " ".join(sentences)


def _describe_setup(settings: Settings) -> dict[str, object]:
    """Describe the settings for a bug report, and so without any key, e-mail or proxy address."""
    setup: dict[str, object] = {address.variable: url for address, url in settings.urls.items()}
    has_proxy = getproxies().keys() & {"http", "https", "all"}
    is_deployed = settings.bucket and settings.table
    setup["NCBI_API_KEY"] = "set: 10 requests/s" if settings.ncbi_api_key else "unset: 3 requests/s"
    setup["contact e-mail"] = "set" if settings.contact_email else "unset"
    setup["proxy"] = "set" if has_proxy else "none"
    setup["cache"] = "S3 and DynamoDB" if is_deployed else settings.cache_dir
    return setup
