"""`litcoach get`: writing the papers with some ids."""

import json
import sys
from argparse import Namespace
from contextlib import suppress
from datetime import UTC, datetime
from typing import cast

from litcoach._api.answers import answer_ids
from litcoach._cli.masking import refuse_secret
from litcoach._cli.output import as_json, errors_as_json, outputs_of
from litcoach._cli.search_commands import exit_status_of
from litcoach._cli.streams import complain
from litcoach._model.errors import InvalidRequest
from litcoach._model.response import LookedUp
from litcoach._model.user_input import read_file, read_text
from litcoach._model.warning import ScanWarning, WarningCode
from litcoach._model.watchlist import without_comment
from litcoach._output.digest import Digest, DigestPaper
from litcoach._scan.runtime import Runtime
from litcoach._text.ids import read_id, split_ids


def get(flags: Namespace, runtime: Runtime) -> int:
    """Fetch the papers with some ids, and write them."""
    flags.details = True
    outputs = outputs_of(flags)
    with errors_as_json(outputs):
        response = answer_ids(_ids_given(flags), runtime)
        now = datetime.fromtimestamp(runtime.clock.now(), UTC)
        for output in outputs:
            if output.format == "json":
                output.write(as_json(response))
            else:
                output.show_digest(_as_digest(response), now, added_columns=())
    lacks_papers = response["status"] != "ok" or response["unknown"]
    is_only_json = all(output.format == "json" for output in outputs)
    if lacks_papers and is_only_json and not any(each.has_used_standard_output for each in outputs):
        for warning in response["warnings"]:  # Otherwise a short file would go unnoticed.
            complain(f"warning: {warning}")
    return exit_status_of([response["status"]], flags.strict)


def _ids_given(flags: Namespace) -> list[object]:
    """Return the ids among the arguments, and those on standard input for "-" or for none."""
    if not flags.ids and sys.stdin.isatty():
        raise InvalidRequest("give some ids, as arguments or on standard input", ["ids"])
    ids = []
    for argument in flags.ids or ["-"]:
        text = read_text(read_file("-")) if argument == "-" else argument
        refuse_secret(text, "the list of ids")
        ids += _ids_in(text, has_comments=argument == "-")
    return ids


def _ids_in(text: str, *, has_comments: bool) -> list[object]:
    """Return the items of a JSON array, or else the ids on each line."""
    with suppress(RecursionError, ValueError):
        if isinstance(items := json.loads(text), list):
            return items
    ids: list[object] = []
    for line in text.replace("\ufeff", "").split("\n"):  # Joined files may each bring a BOM.
        ids += split_ids(without_comment(line) if has_comments and not read_id(line) else line)
    return ids


def _as_digest(response: LookedUp) -> Digest:
    warnings = []
    for text, detail in zip(response["warnings"], response["warning_details"], strict=True):
        warnings.append(ScanWarning(cast("WarningCode", detail["code"]), text, detail["about"]))
    papers = cast("list[DigestPaper]", response["records"])
    return Digest(response["status"], papers, warnings)
