"""Undoing what the preprint servers' export does to a title or an abstract."""

import re

from litcoach._search.folding import GREEK
from litcoach._text import superscript, without_markup

_BRACED = {name.capitalize(): letter.upper() for name, letter in GREEK.items()} | GREEK | {
    "varepsilon": "ε", "varphi": "φ", "vartheta": "θ", "varsigma": "ς", "micro": "µ",
    "+/-": "±", "middle dot": "·", "degrees": "°", "approx": "≈", "pound": "£", "euro": "€",
    "square": "□", "blacksquare": "■", "checkmark": "✓", "ring": "˚", "in": "∈", "ell": "ℓ",
    "infty": "∞", "dagger": "†", "ddagger": "‡", "times": "×", "bullet": "•", "prime": "′",
    "per thousand": "‰", "downarrow": "↓", "uparrow": "↑", "whitebullet": "◦",
} | {f"superscript {digit}": superscript(digit) for digit in "0123456789"}  # fmt: skip
_BRACKETED = {"&ge;": "≥", "&le;": "≤", "-&gt;": "→", "&lt;": "<", "&gt;": ">", "~": "~"}
_SYMBOL = re.compile(r"\{([^{}]{1,16})\}|\[(-?&[gl][et];|~)\]")

# O_X opens a structure, M_X divides it and C_X closes it. They are fused to the words around.
_SMALL_CAPITALS = re.compile(r"O_SCPLOW(.{0,200}?)C_SCPLOW")
_SUBHEADING = re.compile(r"O_ST_ABS(.{0,200}?)[:\s]{0,4}C_ST_ABS")
_FIGURE_LABEL = (
    r"(?i:(?:graphic(?:al)?|visual) (?:abstract|summary)|(?:for )?table of contents[\w +]{0,20}?"
    r"|\bTOC[\w +]{0,20}?)[.:\s]{0,6}"
)
_IMAGE = re.compile(r"O_(FIG|TBL)\b(?:(?!O_FIG\b|O_TBL\b).){0,3000}?(?:M_\1|(?=C_\1))", re.DOTALL)
_CUT_OFF_IMAGE = re.compile(r"O_(?:FIG O_LINK|TBL View)(?:(?!\n\n).)*", re.DOTALL)
_EMPTY_FIGURE = re.compile(
    rf"(?:{_FIGURE_LABEL})?\0\s*(?:(?:O_FLOATNO)?{_FIGURE_LABEL})?(?:C_FLOATNO\s*)?C_FIG"
)
_MARKER = re.compile(
    r"\0|[OC]_(?:ST_ABS|SCPLOW|SCPCAP|FLOATNO|TABLECAPTION|TEXTBOX|INLINEFIG|QD)"
    r"|[OMC]_(?:FIG|TBL)\b|\S{0,80}org\.highwire\S*"
)
_LIST_MARKER = re.compile(r"[OC]_LI")

_CORE_HEADINGS = (
    "abstract|aims?|background|conclusions?|discussion|findings|importance|interpretations?"
    "|introduction|methods?|motivation|objectives?|purpose|results?|significance|statement|summary"
)
_OTHER_HEADINGS = (
    "adds|assessment|analys[ie]s|approach|availability|brief|considerations|contact|context|contributions?"
    "|criteria|design|dissemination|evidence|exposures?|extraction|funding|highlights?|hypothesis"
    "|impact|implementation|implications?|information|interventions?|limitations?|line|materials?"
    "|meaning|measurements?|measures?|messages?|methodology|noteworthy|number|outcomes?|paragraph"
    "|participants|patients|perspectives?|picture|points?|population|premise|questions?|rationale"
    "|registration|relevance|selection|settings?|sources?|strategy|study|subjects|synopsis"
    "|synthesis|teaser|type"
)


def _capitalised(words: str) -> str:
    return "|".join(word[0].upper() + word[1:] for word in words.split("|"))


# A heading starts a sentence, and ends in one of the words above. The next word is stuck to it.
_HEADINGS = f"{_CORE_HEADINGS}|{_OTHER_HEADINGS}"
_FUSED_HEADING = re.compile(
    rf"[.:?)\]\n](?:(?<=\n)| ) ?(?=[A-Z])(?:[A-Za-z&,-]{{1,20}}[ /]){{0,7}}?"
    rf"(?:(?:{_HEADINGS}|{_capitalised(_HEADINGS)})(?=[A-Z]|[0-9][0-9,. %])"
    rf"|(?:{_HEADINGS.upper()})(?=[A-Z][a-z]|A [a-z]|[0-9][0-9,. %])(?!S[a-z]\b)"
    rf"|(?:{_capitalised(_CORE_HEADINGS)})(?=(?!s[A-Z][a-z])[a-z]{{1,3}}[A-Z]|[a-z]?[0-9]|[α-ω]))"
)
_STUCK_WORD = re.compile(r"[A-Z](?<=[a-z]{4}.)[a-z]*")
_SENTENCE_OPENERS = ("We", "The", "This", "These", "Our", "Here", "To")


def clean_title(text: str) -> str:
    return without_markup(_without_markers(_with_symbols(text)))


def clean_abstract(text: str) -> str:
    text = _with_symbols(text).replace(r"\n\n", "\n")  # old rows have their line breaks escaped
    text = _FUSED_HEADING.sub(r"\g<0>: ", f"\n{_without_markers(text)}")
    return without_markup(_STUCK_WORD.sub(_unstuck, text))


def _unstuck(word: re.Match[str]) -> str:
    """A heading that is not in the lists, or not after a full stop, shows in other ways."""
    ends_heading = word[0] in _SENTENCE_OPENERS or word.string.endswith(
        (" Background", " Methods", " Results", " Conclusion", " Conclusions"), 0, word.start()
    )
    return f": {word[0]}" if ends_heading else word[0]


def _with_symbols(text: str) -> str:
    """The export spells symbols as {beta} and [&ge;]. It drops α outright: that stays lost."""
    return _SYMBOL.sub(lambda m: _BRACKETED.get(m[2]) or _BRACED.get(m[1], m[0]), text)


def _without_markers(text: str) -> str:
    if "O_" not in text and "C_" not in text:
        return text
    text = _SMALL_CAPITALS.sub(lambda capitals: capitals[1].lower(), text)
    text = _SUBHEADING.sub(lambda h: f"\n{h[1]}{'' if h[1].endswith('?') else ':'}\n", text)
    # A figure's image goes, and so does a label left with nothing under it. A caption stays.
    text = _CUT_OFF_IMAGE.sub("\n", _IMAGE.sub("\0", text))
    text = _MARKER.sub("\n", _EMPTY_FIGURE.sub("\n", text))
    if "C_LI" in text:  # alone, "O_LI" may be part of a name such as BIO_LINK
        text = _LIST_MARKER.sub(lambda marker: "\n• " if marker[0] == "O_LI" else "\n", text)
    return text
