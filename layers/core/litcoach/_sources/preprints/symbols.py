"""Restoring the symbols that the preprint servers' export spells out, as {beta} and [&ge;]."""

import html
import re
from html.entities import html5

from litcoach._query.variants import lexicon
from litcoach._text.folding import GREEK
from litcoach._text.plain import superscript

# Most of the names in braces are also HTML's. These are not, or mean something else there.
_IN_BRACES = GREEK | {
    # The export's own
    "+/-": "±", "-/+": "∓", "-": "-", "o": "º", "middle dot": "·", "degrees": "°", "macron": "¯",
    "per thousand": "‰", "whitebullet": "◦", "trade mark": "™", "section": "§", "paragraph": "¶",
    "triangleup": "△", "blacktriangleup": "▲", "blacksquare": "■", "lozenge": "◊",
    # TeX's
    "varepsilon": "ε", "varphi": "φ", "vartheta": "θ", "infty": "∞", "partial": "∂", "surd": "√",
    "perp": "⊥", "sim": "∼", "ll": "≪", "gg": "≫", "neq": "≠", "neg": "¬", "circ": "∘",
    "cdot": "⋅", "cdots": "⋯", "ldots": "…", "vdots": "⋮", "ddots": "⋱", "dag": "†", "ddag": "‡",
    "iint": "∬", "owns": "∋", "Box": "□",
} | {f"superscript {digit}": superscript(digit) for digit in "0123456789"}  # fmt: skip
_BRACED = re.compile(r"(?P<tex>\\[A-Za-z]{1,20}|[_^])?\{(?P<name>[^{}]{1,24})\}")

_IN_BRACKETS = {
    "->": "→", "<-": "←", "<->": "↔", "=>": "⇒", "<=>": "⇔", "~": "~", "~=": "≃", "<<": "≪",
    ">>": "≫", "prime": "′", "Prime": "″", "bullet": "•", "tpltrtarr": " ➢ ",
}  # fmt: skip
# An entity's name may keep its ampersand outside the brackets: "cell&[ndash]specific".
_BRACKETED = re.compile(r"(?:&(?=\[[A-Za-z]{4}))?\[(?P<spelling>[^][ ]{1,24})\]")
_ENTITY = re.compile(r"&#?\w+;")
# A shorter name, or one in capitals, is more often an abbreviation: [Pi], [AMP].
_ENTITY_NAME = re.compile(r"[A-Za-z][a-z]{3,}|[A-Za-z]{1,4}cy")
_ALSO_ABBREVIATIONS = frozenset("comp diam equiv excl kappa lang micro para prec succ vert".split())

# Some accented letters come bare, in brackets. Which accent they had is not told, unless the letter
# is a unit. The letters after it are few, which leaves benzo[a]pyrene alone.
_ANGSTROM = re.compile(r"(\b\d{1,4}[ ~-]|\d\.\d{1,4})\[A\]")
_BARE_VOWEL = re.compile(r"(?<=[A-Za-z])\[([aeiou])\](?=[a-z]{2,5}\b)")


def with_symbols(text: str) -> str:
    """Restore the symbols that are spelled out. The export drops α outright, which stays lost."""
    if "{" in text:
        text = _BRACED.sub(_braced_symbol, text)
    if "[" in text:
        text = _BRACKETED.sub(_bracketed_symbol, text)
        text = _BARE_VOWEL.sub(r"\1", text)
    if "[A]" in text and "[B]" not in text:  # Together, they are the labels of a list.
        text = _ANGSTROM.sub(r"\1Å", text)
    return text


def _braced_symbol(match: re.Match[str]) -> str:
    """Return the symbol for a name such as {beta}, or the text as it is if it names none."""
    name = match["name"]
    if match["tex"]:
        # These braces are the author's own TeX, as in k_{in}, unless they name a Greek letter.
        return match["tex"] + GREEK.get(name, f"{{{name}}}")
    return _IN_BRACES.get(name) or html5.get(f"{name};", match[0])


def _bracketed_symbol(match: re.Match[str]) -> str:
    """Return the symbol for [-&gt;], [&ge;] or [isin], or the text as it is if it spells none."""
    spelling = match["spelling"]
    decoded = html.unescape(spelling)
    if decoded in _IN_BRACKETS:
        return _IN_BRACKETS[decoded]
    if _ENTITY.fullmatch(spelling):
        return decoded
    symbol = html5.get(f"{spelling};")
    if not (symbol and _ENTITY_NAME.fullmatch(spelling)):
        return match[0]
    # HTML also has names that authors put in brackets as words: [range], [female].
    word = spelling.lower()
    if word in _ALSO_ABBREVIATIONS or lexicon.is_word(word):
        return match[0]
    return symbol
