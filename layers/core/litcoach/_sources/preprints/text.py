"""Undoing what the preprint servers' export does to a title or an abstract.

It spells symbols out, as {beta} and [&ge;]. It marks a structure with O_X at its start, M_X
between its parts and C_X at its end, each stuck to the words around it:
https://github.com/cyanheads/biorxiv-mcp-server/issues/48
"""

import re

from litcoach._query.variants import lexicon
from litcoach._sources.preprints.symbols import with_symbols
from litcoach._text.headings import part_capital_headings, part_headings
from litcoach._text.plain import without_markup

_SMALL_CAPITALS = re.compile(r"O_SCPLOW(.{0,200}?)C_SCPLOW")  # CO_SCPLOWOMPASSC_SCPLOW is Compass
_SUBHEADING = re.compile(r"O_ST_ABS(.{0,200}?)[:\s]{0,4}C_ST_ABS")
# O_FIG_DISPLAY_L [Figure 1] M_FIG_DISPLAY is the same structure as O_FIG … M_FIG.
_DISPLAY = re.compile(r"(?<=[OMC]_(?:FIG|TBL))_DISPLAY(?:_[LRC](?![A-Za-z]))?")
_IMAGE = re.compile(
    r"""O_(?P<kind>FIG|TBL)\b
        (?: (?!O_FIG\b|O_TBL\b) . ){0,3000}?   # its size, file name and links
        (?: M_(?P=kind) | (?=C_(?P=kind)) )    # up to its caption, or its end""",
    re.DOTALL | re.VERBOSE,
)
_CUT_OFF_IMAGE = re.compile(r"O_(?:FIG O_LINK|TBL View)(?:(?!\n\n).)*", re.DOTALL)
_IMAGE_PLACEHOLDER = "\0"  # The patterns below match it as \x00.
_LABEL = r"""(?<![a-z,][ ])                     # not in mid-sentence
    (?i: (?:graphic(?:al)?|visual) [ ] (?:abstract|summary)
       | (?: (?:for[ ])? table[ ]of[ ]contents | \btoc ) \b
         (?: [ ] (?:artwork|graphic|image|use[ ]only) )? )
    [.:\s]{0,6}"""
# A figure with no caption, and the label before or inside it: "Graphical Abstract".
_EMPTY_FIGURE = re.compile(
    rf"""(?:{_LABEL})? \x00 \s*
         (?: (?:O_FLOATNO)? {_LABEL} )? (?:C_FLOATNO\s*)? C_FIG""",
    re.VERBOSE,
)
_MARKER = re.compile(
    r"""\x00
      | [OC]_ (?: ST_ABS | SCPLOW | SCPCAP | FLOATNO | TABLECAPTION | TEXTBOX | INLINEFIG | QD )
      | [OMC]_ (?: FIG | TBL ) (?![a-z]) | \b [OMC]_ (?: MD | IMG | BOX | CB ) \b
      | \S{0,80} org\.highwire \S*            # the name of a Java object, printed by mistake""",
    re.VERBOSE,
)
_LIST_MARKER = re.compile(r"[OC]_LI")


def clean_title(text: str) -> str:
    """Return a title or a name as one plain line, with its symbols restored."""
    text = with_symbols(text)
    text = _without_markers(text)
    return without_markup(text)


def clean_abstract(text: str) -> str:
    """Return an abstract as one plain line, with its symbols restored and headings set apart."""
    text = with_symbols(text)
    text = text.replace(r"\n\n", "\n")  # Old rows have their line breaks escaped.
    text = _without_markers(text)
    text = part_headings(text)
    text = part_capital_headings(text, lexicon.is_word)
    return without_markup(text)


def _without_markers(text: str) -> str:
    """Take out the O_X, M_X and C_X markers, keeping the text that a reader would want."""
    if "O_" not in text and "C_" not in text:
        return text
    text = _SMALL_CAPITALS.sub(lambda capitals: capitals[1].lower(), text)
    text = _SUBHEADING.sub(_heading_line, text)

    # A figure's image goes, and so does a label left with nothing under it. A caption stays.
    text = _DISPLAY.sub("", text)
    text = _IMAGE.sub(_IMAGE_PLACEHOLDER, text)
    text = _CUT_OFF_IMAGE.sub("\n", text)
    text = _EMPTY_FIGURE.sub("\n", text)

    text = _MARKER.sub("\n", text)
    if "C_LI" in text:  # Alone, "O_LI" may be part of a name such as BIO_LINK.
        text = _LIST_MARKER.sub(_bullet_or_break, text)
    return text


def _heading_line(match: re.Match[str]) -> str:
    """Return a subheading on a line of its own, with a colon unless it is a question."""
    heading = match[1]
    colon = "" if heading.endswith("?") else ":"
    return f"\n{heading}{colon}\n"


def _bullet_or_break(match: re.Match[str]) -> str:
    """Return a bullet for the start of a list's item, and a line break for its end."""
    return "\n• " if match[0] == "O_LI" else "\n"
