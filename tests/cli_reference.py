"""`make generated` writes the reference at the end of docs/cli.md, from the texts of `--help`.

It reads the parser, since the layout of `--help` differs between versions of Python.
"""

import argparse

from litcoach._cli.arguments import build_parser
from tests.support import ROOT

PAGE = ROOT / "docs/cli.md"
HEADING = "## Reference\n"


def reference():
    """Return a table of the commands, and one of their flags."""
    # argparse has no public way to list what a parser takes.
    [commands] = [a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction)]
    lines = [HEADING, "This section is generated from `--help`, which also has examples.", ""]
    lines += ["| Command | Does |", "|---|---|"]
    takers = {}
    for name, parser in commands.choices.items():
        arguments = [_value_of(action) for action in parser._actions if not action.option_strings]
        lines.append(f"| `{' '.join([name, *arguments])}` | {parser.description} |")
        for action in parser._actions:
            if action.help and action.dest != "help":
                usage = " ".join(
                    filter(None, [", ".join(action.option_strings), _value_of(action)])
                )
                takers.setdefault((usage, _help_of(action)), []).append(name)
    lines += ["", "| Argument | Commands | Meaning |", "|---|---|---|"]
    for (usage, meaning), names in sorted(takers.items(), key=lambda item: item[0][0]):
        lines.append(f"| `{usage}` | {', '.join(names)} | {meaning} |")
    return "\n".join(lines) + "\n"


def _value_of(action):
    if action.nargs == 0:
        return ""
    if action.option_strings:
        return action.metavar or "NAME"
    name = action.metavar or "\\|".join(action.choices)
    return {"?": f"[{name}]", "*": f"[{name}…]", "+": f"{name}…"}.get(action.nargs, name)


def _help_of(action):
    meaning = (
        action.help[0].upper() + action.help[1:] if action.help[:5] != "arXiv" else action.help
    )
    if action.choices and action.option_strings:
        return f"{meaning}. One of {', '.join(f'`{choice}`' for choice in action.choices)}"
    return meaning


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text("utf-8").partition(HEADING)[0] + reference(), "utf-8")
