"""Undoing what the preprint servers' export does to a title or an abstract.

It spells symbols out, as {beta} and [&ge;]. It marks a structure with O_X at its start, M_X
between its parts and C_X at its end, each stuck to the words around it:
https://github.com/cyanheads/biorxiv-mcp-server/issues/48
"""

import html
import re
from html.entities import html5

from litcoach._text.folding import GREEK
from litcoach._text.headings import part_headings
from litcoach._text.plain import superscript, without_markup

# Most of the names in braces are also HTML's. These are not, or mean something else there.
_SYMBOLS = GREEK | {
    "varepsilon": "ε", "varphi": "φ", "vartheta": "θ", "+/-": "±", "-/+": "∓", "middle dot": "·",
    "degrees": "°", "blacksquare": "■", "infty": "∞", "per thousand": "‰", "whitebullet": "◦",
    "lozenge": "◊", "trade mark": "™", "perp": "⊥", "sim": "∼", "ll": "≪", "gg": "≫",
} | {f"superscript {digit}": superscript(digit) for digit in "0123456789"}  # fmt: skip
_ARROWS = {"-&gt;": "→", "&lt;-": "←", "&lt;-&gt;": "↔", "=&gt;": "⇒", "~": "~"}
_BRACED = re.compile(r"\{([^{}]{2,20})\}")
_BRACKETED = re.compile(rf"\[(&[A-Za-z]{{2,12}};|{'|'.join(_ARROWS)})\]")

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
_GONE = "\0"  # where an image was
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
    return without_markup(_without_markers(_with_symbols(text)))


def clean_abstract(text: str) -> str:
    text = _with_symbols(text).replace(r"\n\n", "\n")  # old rows have their line breaks escaped
    return without_markup(part_headings(_without_markers(text)))


def _with_symbols(text: str) -> str:
    """The export drops α outright. That stays lost."""
    text = _BRACED.sub(lambda m: _SYMBOLS.get(m[1]) or html5.get(f"{m[1]};", m[0]), text)
    return _BRACKETED.sub(lambda m: _ARROWS.get(m[1]) or html.unescape(m[1]), text)


def _without_markers(text: str) -> str:
    if "O_" not in text and "C_" not in text:
        return text
    text = _SMALL_CAPITALS.sub(lambda capitals: capitals[1].lower(), text)
    text = _SUBHEADING.sub(lambda h: f"\n{h[1]}{'' if h[1].endswith('?') else ':'}\n", text)
    # A figure's image goes, and so does a label left with nothing under it. A caption stays.
    text = _CUT_OFF_IMAGE.sub("\n", _IMAGE.sub(_GONE, _DISPLAY.sub("", text)))
    text = _MARKER.sub("\n", _EMPTY_FIGURE.sub("\n", text))
    if "C_LI" in text:  # alone, "O_LI" may be part of a name such as BIO_LINK
        text = _LIST_MARKER.sub(lambda marker: "\n• " if marker[0] == "O_LI" else "\n", text)
    return text
