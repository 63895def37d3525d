"""Text as LaTeX that pdfLaTeX compiles with no package at all."""

import re
import unicodedata
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

from litcoach._text.folding import GREEK
from litcoach._text.plain import plain

_ESCAPES = {
    "&": r"\&", "%": r"\%", "$": r"\$", "#": r"\#", "_": r"\_",
    # BibTeX counts a brace even behind a backslash.
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}", "^": r"\^{}",
    "~": r"$\sim$", "<": "$<$", ">": "$>$", "|": "$|$",
}  # fmt: skip
# Only another font encoding has these letters and marks, so each becomes the nearest in ASCII.
_LAST_RESORT = {
    "đ": "d", "Đ": "D", "ð": "d", "Ð": "D", "ħ": "h", "ı": "i", "ŋ": "n", "þ": "th", "Þ": "Th",
    "«": "``", "»": "''", "„": ",,", "‚": ",", "‐": "-", "‑": "-", "‒": "-", "―": "-", "−": "-",
}  # fmt: skip
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋"
_TO_REWRITE = re.compile(f"[{_RAISED}]+|[{_LOWERED}]+|[^A-Za-z0-9 ]")

# The commands that LaTeX itself defines. Any other needs a package, or is an author's own macro.
# These and the markup work only in a formula.
_SYMBOLS = frozenset(GREEK.keys() - {"omicron"}) | frozenset(
    "varepsilon vartheta varpi varrho varsigma varphi Gamma Delta Theta Lambda Xi Pi Sigma Upsilon "
    "Phi Psi Omega aleph hbar imath jmath ell wp Re Im partial infty prime emptyset nabla surd top "
    "bot angle triangle forall exists neg flat natural sharp pm mp times div ast star circ bullet "
    "cdot cap cup vee wedge setminus oplus ominus otimes odot dagger ddagger leq le geq ge neq ne "
    "ll gg sim simeq approx cong equiv propto perp parallel mid in ni notin subset supset subseteq "
    "supseteq prec succ preceq succeq to gets rightarrow leftarrow leftrightarrow Rightarrow "
    "Leftarrow Leftrightarrow longrightarrow mapsto uparrow downarrow rightleftharpoons sum prod "
    "int oint langle rangle lfloor rfloor lceil rceil vert Vert cdots log ln exp sin cos tan sinh "
    "cosh tanh min max sup inf lim det dim deg ker gcd arg".split()
)
_MATH_MARKUP = frozenset(
    "mathrm mathbf mathit mathsf mathtt mathcal mbox frac sqrt bar hat tilde vec dot ddot check "
    "overline widehat widetilde left right big Big bigl bigr not cal quad ldots dots".split()
)
_FONTS = frozenset(
    "textrm textbf textit textsf texttt textsc emph underline rm bf it sf tt sc em".split()
)
_TEXT_COMMANDS = _FONTS | frozenset(
    "c u v H r d b t i j l L o O aa AA ae AE oe OE ss S P dag ddag ldots dots LaTeX TeX textendash "
    "textemdash textquoteleft textquoteright textquotedblleft textquotedblright textbullet "
    "textperiodcentered textdegree textregistered textcopyright texttrademark textsterling "
    "texteuro textmu textpm texttimes textdiv textperthousand textonehalf textonequarter "
    "textthreequarters textsection textdagger textdaggerdbl textellipsis textexclamdown "
    "textquestiondown textsuperscript textsubscript".split()
)
# For a command that needs a package, this has the nearest that does not.
_NEAREST = {
    "mathbb": "mathbf", "boldsymbol": "mathbf", "bm": "mathbf", "mathscr": "mathcal",
    "mathfrak": "mathrm", "text": "textrm", "operatorname": "mathrm", "lesssim": "leq",
    "gtrsim": "geq", "leqslant": "leq", "geqslant": "geq", "tfrac": "frac", "dfrac": "frac",
}  # fmt: skip

# A formula is written $x$, $$x$$ or \(x\).
_FORMULA_OPENING = re.compile(r"(?<!\\)\$|\\\(")
_FORMULA = re.compile(r"(?<!\\)\$\$?((?:\\.|[^$\\])+)\$\$?|\\\((.+?)\\\)")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_TOKEN = re.compile(r"\\(?P<command>[A-Za-z]+)|\\(?P<escaped>.)|.", re.DOTALL)
# These are the characters that LaTeX knows behind a backslash.
_ACCENTS = "'`^\"~=."
_ESCAPABLE_IN_PROSE = "&%$#_{} ," + _ACCENTS
_ESCAPABLE_IN_FORMULA = "&%$#_{} ,;:!|"


def from_text(text: str, *, is_typeset: bool = True) -> str:
    """Write plain text as LaTeX.

    A field that no style prints, such as the abstract, is not `is_typeset`. It keeps the characters
    that LaTeX lacks.
    """
    return _TO_REWRITE.sub(lambda match: _character(match[0], is_typeset), plain(text))


def from_tex(text: str, *, is_typeset: bool = True) -> str:
    """Rewrite only what would stop LaTeX in a text that is TeX already, as arXiv's is.

    A text whose braces do not balance is taken as plain text.
    """
    text = plain(text)
    prose, formulas = _split_at_formulas(text)
    if not all(_is_balanced(part) for part in (text, *formulas)):
        return from_text(text, is_typeset=is_typeset)
    written = [_prose(prose[0], is_typeset)]
    for formula, prose_after in zip(formulas, prose[1:], strict=True):
        written.append(_formula(formula, is_typeset))
        written.append(_prose(prose_after, is_typeset))
    return "".join(written)


def _split_at_formulas(text: str) -> tuple[list[str], list[str]]:
    """Return the prose around the formulas, and the formulas without their delimiters.

    The two alternate in the text, and prose comes first and last, even if it is empty.
    """
    prose, formulas = [], []
    prose_start = 0
    last_closing = text.rfind(r"\)")
    for opening in _FORMULA_OPENING.finditer(text):
        start = opening.start()
        # Looking ahead for the partner of every unclosed bracket would take quadratic time.
        is_unclosed = opening[0] == r"\(" and start > last_closing
        if start < prose_start or is_unclosed:
            continue
        formula = _FORMULA.match(text, start)
        if formula:
            prose.append(text[prose_start:start])
            formulas.append(formula[1] or formula[2])
            prose_start = formula.end()
    prose.append(text[prose_start:])
    return prose, formulas


def _is_balanced(text: str) -> bool:
    """Tell whether braces pair up both with and without escaped ones, on which parsers differ."""
    without_escapes = re.sub(r"\\.", "", text)
    return _braces_pair_up(text) and _braces_pair_up(without_escapes)


def _braces_pair_up(text: str) -> bool:
    depth = 0
    for character in text:
        if character == "{":
            depth += 1
        elif character == "}":
            depth -= 1
            if depth < 0:
                return False
    return depth == 0


def _prose(tex: str, is_typeset: bool) -> str:
    """Rewrite the TeX between two formulas."""
    return _TOKEN.sub(lambda token: _prose_token(token, is_typeset), tex)


def _prose_token(token: re.Match[str], is_typeset: bool) -> str:
    """Rewrite one command or character outside a formula. An unknown command becomes its name."""
    if token["command"]:
        name = _nearest(token["command"])
        if name in _SYMBOLS:
            return f"$\\{name}$"
        if name in _TEXT_COMMANDS:
            return f"\\{name}"
        if name in _MATH_MARKUP:
            return ""  # its argument stays
        return name
    if token["escaped"]:
        return token[0] if token["escaped"] in _ESCAPABLE_IN_PROSE else " "
    if token[0] in "{}":
        return token[0]
    return _character(token[0], is_typeset)


def _formula(tex: str, is_typeset: bool) -> str:
    """Rewrite the inside of a formula, and put it between dollar signs."""
    inside = _TOKEN.sub(lambda token: _formula_token(token, is_typeset), tex)
    return f"${inside}$"


def _formula_token(token: re.Match[str], is_typeset: bool) -> str:
    """Rewrite one command or character in a formula. An unknown command becomes its name."""
    if token["command"]:
        name = _nearest(token["command"])
        if name in _SYMBOLS or name in _MATH_MARKUP or name in _FONTS:
            return f"\\{name}"
        return r"{\mathrm{" + name + "}}"
    if token["escaped"]:
        return token[0] if token["escaped"] in _ESCAPABLE_IN_FORMULA else " "
    character = token[0]
    if character in "&%#":
        return f"\\{character}"
    if character.isascii():
        return character
    written = _character(character, is_typeset)
    own_formula = re.fullmatch(r"\$([^$]+)\$", written)
    if own_formula:
        return "{" + own_formula[1] + "}"
    return r"{\mbox{" + written + "}}"


@cache
def _character(character: str, is_typeset: bool) -> str:
    """Write one character of prose as LaTeX, or a whole run of raised or lowered ones."""
    if character.isascii():
        return _ESCAPES.get(character, character)
    written = _as_script(character) or _as_command(character)
    if written:
        return written
    if not is_typeset:
        return character
    parts = unicodedata.normalize("NFKD", character)
    if parts != character:  # such as a letter with two accents
        return "".join(_character(part, is_typeset) for part in parts)
    if unicodedata.combining(character):
        return ""
    return _LAST_RESORT.get(character, f"[U+{ord(character):04X}]")


def _as_script(run: str) -> str | None:
    """Write raised or lowered characters as a superscript or subscript. Others give None."""
    if run[0] in _RAISED:
        mark = "^"
    elif run[0] in _LOWERED:
        mark = "_"
    else:
        return None
    on_the_line = unicodedata.normalize("NFKD", run).replace("−", "-")
    return "$" + mark + "{" + on_the_line + "}$"


def _as_command(character: str) -> str | None:
    """Write a character with LaTeX's own commands, or return None if they cannot make it."""
    if unicodedata.combining(character):
        return None
    latex: str = unicode_to_latex(
        character, unknown_char_warning=False, replacement_latex_protection="none"
    )
    latex = _COMMAND.sub(lambda command: "\\" + _nearest(command[1]), latex)
    commands = set(_COMMAND.findall(latex))

    formula = re.fullmatch(r"\\ensuremath\{(.*)\}", latex)
    if formula:
        unknown = commands - {"ensuremath"} - _SYMBOLS - _MATH_MARKUP
        return None if unknown else f"${formula[1]}$"
    if not latex.isascii() or not commands <= _TEXT_COMMANDS:
        return None
    if "\\" in latex:
        return "{" + latex + "}"  # the braces make it one letter to BibTeX
    return latex


def _nearest(command: str) -> str:
    """Return a command's name, or that of its substitute if it needs a package and has one."""
    return _NEAREST.get(command, command)
