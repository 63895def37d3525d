"""Keeping other people's text as text, in HTML, XML and Markdown."""

import re
from urllib.parse import quote

from markupsafe import Markup

from litcoach._text.plain import plain

_MARKDOWN_SYNTAX = re.compile(
    r"""[\\`*\[\]<>&|~$\#!]
      | (?<![^\W_]) _ | _ (?![^\W_])     # An underscore within a word is no emphasis.
      | ^[-+=] | (?<=\d) [.)] (?=[ ])""",
    re.VERBOSE,
)
# Jekyll reads {{ and {% before any Markdown, so a backslash cannot hide them. {: is kramdown's.
_TEMPLATE_BRACE = re.compile(r"\{(?=[{%:])")
_ADDRESS_IN_TEXT = re.compile(r"""(https?://[^\s<>"{}]*[^\s<>"{}.,;:!?'’”)\]])""")


def safe_address(url: str) -> Markup:
    """Quote a web address so that it cannot end its link or be markup. Any other becomes "#"."""
    if not url.startswith(("https://", "http://")):
        return Markup("#")
    quoted = quote(url, safe="/:%?=&#+,;@", errors="replace")
    return Markup(quoted.replace("&", "&amp;"))  # Markdown reads this in an address too.


def escape_markdown(value: object) -> str:
    """Escape a value, unless it is Markup, which this module has made safe already."""
    if isinstance(value, Markup):
        return str(value)
    return _escaped(plain(str(value)))


def markdown_with_links(text: str) -> Markup:
    """Escape a text for Markdown, but make its addresses links, as a backslash breaks one."""
    parts = []
    for index, part in enumerate(_ADDRESS_IN_TEXT.split(plain(text))):
        is_address = index % 2 == 1
        parts.append(f"<{part}>" if is_address else _escaped(part))
    return Markup("".join(parts))


def _escaped(text: str) -> str:
    return _TEMPLATE_BRACE.sub("&#123;", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text))


def printable(value: object) -> object:
    """Take the control characters out of a text, as XML cannot hold one even escaped."""
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return plain(value)
    return value
