"""Writing TeX's tokens out as plain text, without losing a word.

pylatexenc supplies the symbols and accents. Its parser is not used, as that drops unknown commands
and whatever follows a bare percent sign.
"""

import re
import unicodedata
from functools import cache

# No token of a text can equal these, as a text has no line breaks by now.
FORMULA_START = "\n("
FORMULA_END = "\n)"
MAX_DEPTH = 40

_SYMBOLS = {
    ",": " ", ";": " ", ":": " ", " ": " ", "\\": " ", "!": "", "/": "", "-": "", "|": "‖",
    "%": "%", "&": "&", "#": "#", "_": "_", "$": "$", "{": "{", "}": "}", "quad": " ",
    "qquad": " ", "textasciitilde": "~",
    "colon": ":", "percent": "%", "micro": "µ", "degree": "°", "deg": "°", "ne": "≠", "neq": "≠",
    "LaTeX": "LaTeX", "TeX": "TeX", "item": "•", "lt": "<", "gt": ">",
    "textless": "<", "textgreater": ">", "textbar": "|",
}  # fmt: skip
# These only set the look of what follows.
_SWITCHES = frozenset(
    "rm bf it sf tt sc sl em cal bfseries itshape scshape small large left right big Big bigl bigr "
    "Bigl Bigr bigg displaystyle textstyle limits nobreakdash xspace noindent".split()
)
# These only set the look of their argument. That of a text style is prose even in a formula.
_TEXT_STYLES = frozenset(
    "text textrm textbf textit textsf texttt textsc textsl textup textnormal emph "
    "mbox hbox url".split()
)
_STYLES = frozenset(
    "mathrm mathbf mathit mathsf mathtt mathcal mathscr mathfrak mathord mathrel mathbin mathop "
    "boldsymbol bm operatorname underline num".split()
)
# The first argument of these is a setting, and no part of the text.
_SETTINGS = frozenset("begin end color textcolor hspace vspace".split())
# Each of these has as many arguments as its form has places.
_FORMS = {
    "href": "{1} ({0})", "footnote": " ({0})", "cite": "[{0}]", "citep": "[{0}]", "citet": "[{0}]",
    "SI": "{0} {1}", "ket": "|{0}⟩", "bra": "⟨{0}|",
}  # fmt: skip
_WIDE_ACCENTS = {"widetilde": "tilde", "widehat": "hat", "overline": "bar"}
_DOUBLE_STRUCK = str.maketrans("CENPQRZ", "ℂ𝔼ℕℙℚℝℤ")
_SCRIPTS = {
    "^": dict(zip("0123456789+-−=()∘*∗′†®™abcdefghijklmnoprstuvwxyzT",
                  "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾°**′†®™ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ", strict=True)),
    "_": dict(zip("0123456789+-−=()aehijklmnoprstuvx",
                  "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
}  # fmt: skip
_PUNCTUATION = {"``": "“", "''": "”", "--": "–", "---": "—"}
# These do not part a fraction from a "/" before it.
_UNSEEN = frozenset(
    [" ", "{", "}", "-", "+", *(f"\\{name}" for name in (*",;:! ", "quad", *_SWITCHES, *_STYLES))]
)
_DIVISIONS = ("/", "\\div")
_MAY_FOLLOW_A_FRACTION = "+-−=<>,.;:)]%≤≥≈∼≃≲≳≪≫≠≡∝→±×·⋅∈"
# After these a tilde means "about", as in >~5. Elsewhere it is TeX's unbreakable space.
_BEFORE_ABOUT = ("", " ", "(", "[", "{", "=", "<", ">", "/")


class UnbalancedError(Exception):
    """The braces of a text do not pair up, or nest too deeply."""


class TexReader:
    """Reads a list of tokens once, from first to last."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens
        self._position = 0
        self._depth = 0

    def read(self) -> str:
        """Return the text that the tokens stand for, or raise UnbalancedError."""
        return self._read_until("", in_formula=False)

    def _peek(self, offset: int = 0) -> str:
        """Return the token so many places from the next one, or nothing beyond either end."""
        index = self._position + offset
        if 0 <= index < len(self._tokens):
            return self._tokens[index]
        return ""

    def _take(self) -> str:
        token = self._peek()
        self._position += 1
        return token

    def _skip_spaces(self) -> None:
        while self._peek() == " ":
            self._take()

    def _read_until(self, end: str, in_formula: bool) -> str:
        parts = []
        while self._peek() != end:
            parts.append(self._read_one(in_formula))
        self._take()
        return "".join(parts)

    def _read_argument(self, in_formula: bool) -> str:
        """Read a group without its braces, or else one token."""
        self._skip_spaces()
        if self._peek() in ("", "}", FORMULA_END):
            return ""
        return self._read_one(in_formula, is_argument=True)

    def _read_option(self, in_formula: bool) -> str:
        """Read an argument in square brackets, if one is next."""
        if self._peek() != "[":
            return ""
        self._take()
        return self._read_until("]", in_formula)

    def _read_one(self, in_formula: bool, is_argument: bool = False) -> str:
        """Read the next token, with all that belongs to it."""
        token = self._take()
        self._depth += 1
        if token in ("", "}", FORMULA_END) or self._depth > MAX_DEPTH:
            raise UnbalancedError
        if token == FORMULA_START:
            written = self._read_until(FORMULA_END, in_formula=True)
        elif token == "{":
            written = self._read_group(in_formula, is_argument)
        elif token in _SCRIPTS and (in_formula or self._peek() == "{"):
            written = self._read_script(token)
        elif re.fullmatch(r"\\(?:[A-Za-z]+|.)", token):
            written = self._read_command(token[1:], in_formula)
        else:
            written = self._write_plain(token, in_formula)
        self._depth -= 1
        return written

    def _read_group(self, in_formula: bool, is_argument: bool) -> str:
        """Read what is in braces. In prose they may be a set's, and then they stay."""
        is_tex = self._peek().startswith(("\\", FORMULA_START)) or self._peek() == ","
        inside = self._read_until("}", in_formula)
        if in_formula or is_argument or is_tex or not inside:
            return inside
        return "{" + inside + "}"

    def _write_plain(self, token: str, in_formula: bool) -> str:
        """Write the token just taken, which is no command."""
        before, after = self._peek(-2), self._peek()
        if token == "~":
            means_about = before in _BEFORE_ABOUT or (before.isdigit() and after.isdigit())
            return "~" if means_about and not in_formula else " "
        if token == "--" and before in ("", " ", "{") and after.isalpha():  # an option, as --help
            return token
        if "://" in token:
            return token.replace("\\", "")
        return _PUNCTUATION.get(token, token)

    def _read_script(self, mark: str) -> str:
        """Read a superscript or subscript."""
        is_bare_number = self._peek().isdigit() or self._peek() == "-"
        is_bare_word = re.fullmatch("[a-z]{3}", self._peek() + self._peek(1) + self._peek(2))
        script = self._read_argument(in_formula=True)
        while is_bare_word and self._peek().isalpha():  # T_eff is meant as T_{eff}
            script += self._take()
        while is_bare_number and self._peek().isdigit():  # 10^12 is meant as 10^{12}
            script += self._take()
        return _as_script(mark, script)

    def _read_command(self, name: str, in_formula: bool) -> str:
        """Read a command's arguments, and write it out."""
        if name in _SWITCHES:
            if name in ("left", "right") and self._peek() == ".":  # a bracket that is not drawn
                self._take()
            self._skip_spaces()
            return ""
        if name in _TEXT_STYLES or name in _STYLES:
            return self._read_argument(in_formula and name in _STYLES)
        if name in _SETTINGS and self._peek() == "{":
            self._read_argument(in_formula)
            return ""
        if name in _FORMS:
            form = _FORMS[name]
            options = ""
            while option := self._read_option(in_formula):  # such as the page of a citation
                options += f" ({option})"
            arguments = [self._read_argument(in_formula) for _ in range(form.count("{"))]
            return form.format(*arguments) + options
        return self._read_notation(name, in_formula)

    def _read_notation(self, name: str, in_formula: bool) -> str:
        """Read a command that changes its argument's characters, or else a symbol."""
        if name == "textsuperscript":
            return _as_script("^", self._read_argument(in_formula))
        if name == "textsubscript":
            return _as_script("_", self._read_argument(in_formula))
        if name == "mathbb":
            return self._read_argument(in_formula).translate(_DOUBLE_STRUCK)
        if name in ("frac", "tfrac", "dfrac", "nicefrac"):
            return self._read_fraction(in_formula)
        if name == "sqrt":
            return self._read_root(in_formula)
        if name in _accents() and self._has_letter_for_accent(name, in_formula):
            letters = self._read_argument(in_formula)
            if len(name) == 1 and len(letters) > 1 and name + letters in _symbols():
                return _symbols()[name + letters]  # arXiv writes a pasted κ as \k{appa}
            if name == "overline":  # Over only the first letter, "not AB" would be "not A, and B".
                return "".join(_with_bar(character) for character in letters)
            return _with_accent(letters, _accents()[name])
        return self._read_symbol(name, in_formula)

    def _read_symbol(self, name: str, in_formula: bool) -> str:
        symbol = _symbols().get(name)
        if symbol is None:
            return self._read_named(name, in_formula)
        is_spaced = name.isalpha() and self._peek() == " " and self._peek(1).isalnum()
        # The space in \Delta G only ends the name, but a \times b has one on each side.
        if in_formula and is_spaced and (symbol.isalpha() or self._peek(-2) != " "):
            self._take()
        return symbol

    def _has_letter_for_accent(self, name: str, in_formula: bool) -> bool:
        """Tell an accent from an author's own command of the same name, such as \\k."""
        if len(name) > 1 or not name.isalpha() or self._peek() == "{":
            return True
        return not in_formula and self._peek() == " " and self._peek(-2) not in ("", " ")

    def _read_fraction(self, in_formula: bool) -> str:
        # Two and a half must not read 21/2, nor a over a fraction a/b/c.
        follows_number = self._peek(-2).isdigit() or self._peek(-3).isdigit()
        is_divisor = self._token_before() in _DIVISIONS
        above = _as_operand(self._read_argument(in_formula))
        below = _as_operand(self._read_argument(in_formula))
        goes_on = not self._is_at_end_of_a_term() if in_formula else _is_factor(self._peek())
        if follows_number or is_divisor or goes_on:
            return f"({above}/{below})"
        return f"{above}/{below}"

    def _token_before(self) -> str:
        """Return what stands before the command just taken, past any spaces, styles and signs."""
        earlier = (self._peek(-distance) for distance in range(2, MAX_DEPTH))
        return next((token for token in earlier if token not in _UNSEEN), "")

    def _is_at_end_of_a_term(self) -> bool:
        """Tell whether what comes next in a formula is its end, an operator or punctuation."""
        for offset in range(MAX_DEPTH):
            token = self._peek(offset)
            if token == FORMULA_END:
                return True
            shown = _symbols().get(token[1:], token).strip()
            if shown not in ("", "}", "\\right"):
                return shown in _MAY_FOLLOW_A_FRACTION
        return False

    def _read_root(self, in_formula: bool) -> str:
        follows_factor = self._peek(-2).isalnum() or self._peek(-2) in (")", "}")
        degree = _as_script("^", self._read_option(in_formula))
        if degree and follows_factor:  # Twice a cube root must not read as two cubed.
            degree = f"·{degree}"
        inside = self._read_argument(in_formula)
        if _is_factor(self._peek()):
            return f"{degree}√({inside})"
        return f"{degree}√{_as_operand(inside)}"

    def _read_named(self, name: str, in_formula: bool) -> str:
        """Write a function such as \\log, or an unknown command, as its name and arguments."""
        if not in_formula and len(name) == 1 and self._peek() != "{":
            return "\\" + name
        written = name
        if self._peek(-2).lstrip("\\").isalnum():
            written = " " + name
        while self._peek() == "{":
            argument = self._read_argument(in_formula)
            if argument:
                written += f"({argument})"
        if self._peek().isalnum():
            written += " "
        return written


def _is_factor(token: str) -> bool:
    """Tell whether a token would seem to be part of a fraction or root before it."""
    return _symbols().get(token[1:], token.lstrip("\\")).isalnum() or token == "^"


def _as_script(mark: str, script: str) -> str:
    """Raise or lower a text if Unicode can, and otherwise write it as in x_(eff)."""
    characters = _SCRIPTS[mark]
    unspaced = script.replace(" ", "")
    is_phrase = re.search(r"\w \w", script)
    if is_phrase or not set(unspaced) <= characters.keys():
        return f"{mark}({script.strip()})"
    return "".join(characters[character] for character in unspaced)


def _as_operand(text: str) -> str:
    """Put brackets around anything but one number or one letter."""
    text = text.strip()
    if re.fullmatch(r"[\d.]+|\w", text):
        return text
    return f"({text})"


def _with_bar(character: str) -> str:
    """Put a bar on a character. An accent gets none, or each nested bar would double the text."""
    if unicodedata.combining(character):
        return character
    return _with_accent(character, _accents()["overline"])


def _with_accent(text: str, accent: str) -> str:
    """Put an accent on a text's first letter. With no letter, a tilde or caret is itself."""
    if not text:
        return {"\N{COMBINING TILDE}": "~", "\N{COMBINING CIRCUMFLEX ACCENT}": "^"}.get(accent, "")
    letter = text[0].replace("ı", "i")
    return unicodedata.normalize("NFC", letter + accent) + text[1:]


@cache
def _symbols() -> dict[str, str]:
    """Return the text of each command that stands for one character, by name."""
    from pylatexenc.latex2text import get_default_latex_context_db

    symbols = {}
    for macro in get_default_latex_context_db().iter_macro_specs():
        text = macro.simplify_repl
        if isinstance(text, str) and len(text) == 1:
            symbols[macro.macroname] = text
    return symbols | _SYMBOLS


@cache
def _accents() -> dict[str, str]:
    """Return the combining character of each accent command, by name."""
    from pylatexenc.latex2text import LatexNodes2Text

    converter = LatexNodes2Text()
    accents = {}
    for name in "' ` \" ^ ~ = . b c d k r u v H vec dot ddot hat check breve tilde bar not".split():
        # No accent merges with a digit, so it comes back as a character of its own.
        accents[name] = converter.latex_to_text(f"\\{name}{{0}}")[1:]
    for wide, narrow in _WIDE_ACCENTS.items():
        accents[wide] = accents[narrow]
    return accents
