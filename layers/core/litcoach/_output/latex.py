"""Text as LaTeX that pdfLaTeX compiles with no package at all."""

import re
import unicodedata
from functools import cache
from itertools import accumulate

from pylatexenc.latexencode import unicode_to_latex

from litcoach._text.folding import GREEK
from litcoach._text.plain import plain

# What LaTeX itself defines. Anything else would need a package, or is an author's own macro.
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
# The nearest that needs no package.
_NEAREST = {
    "mathbb": "mathbf", "boldsymbol": "mathbf", "bm": "mathbf", "mathscr": "mathcal",
    "mathfrak": "mathrm", "text": "textrm", "operatorname": "mathrm", "lesssim": "leq",
    "gtrsim": "geq", "leqslant": "leq", "geqslant": "geq", "tfrac": "frac", "dfrac": "frac",
}  # fmt: skip
_ESCAPES = {character: f"\\{character}" for character in "&%$#_"} | {
    # BibTeX counts a brace even behind a backslash.
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}", "^": r"\^{}",
    "~": r"$\sim$", "<": "$<$", ">": "$>$", "|": "$|$",
}  # fmt: skip
# Letters and marks that only another font encoding has.
_LAST_RESORT = dict(
    zip(
        "đĐðÐħıŋþÞ«»„‚‐‑‒―−", [*"dDdDhin", "th", "Th", "``", "''", ",,", ",", *"-----"], strict=True
    )
)
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "₀₁₂₃₄₅₆₇₈₉₊₋"
_TO_REWRITE = re.compile(f"[{_RAISED}]+|[{_LOWERED}]+|[^A-Za-z0-9 ]")
_FORMULA_OPENING = re.compile(r"(?<!\\)\$|\\\(")
_FORMULA = re.compile(r"(?<!\\)\$\$?((?:\\.|[^$\\])+)\$\$?|\\\((.+?)\\\)")
_TOKEN = re.compile(r"\\([A-Za-z]+)|\\.|.", re.DOTALL)
_ACCENTS = "'`^\"~=."


def from_text(text: str, *, is_typeset: bool = True) -> str:
    """A field that no style prints, such as the abstract, keeps the characters that LaTeX lacks."""
    return _TO_REWRITE.sub(lambda m: _text_character(m[0], is_typeset), plain(text))


def from_tex(text: str, *, is_typeset: bool = True) -> str:
    """arXiv's text is TeX already. It stays so, but for what would stop LaTeX."""
    text = plain(text)
    prose, formulas = _split_at_formulas(text)
    if not all(map(_is_balanced, (text, *formulas))):
        return from_text(text, is_typeset=is_typeset)
    written = [_TOKEN.sub(lambda m: _in_text(m, is_typeset), part) for part in prose]
    formulas = [f"${_TOKEN.sub(lambda m: _in_formula(m, is_typeset), part)}$" for part in formulas]
    return "".join(a + b for a, b in zip(written, [*formulas, ""], strict=True))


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
    for braces in (text, re.sub(r"\\.", "", text)):  # parsers differ on whether \{ counts
        depths = [0, *accumulate((c == "{") - (c == "}") for c in braces)]
        if min(depths) < 0 or depths[-1]:
            return False
    return True


def _in_text(token: re.Match[str], is_typeset: bool) -> str:
    if name := _NEAREST.get(token[1], token[1]):
        if name in _SYMBOLS:
            return f"$\\{name}$"
        if name in _MATH_MARKUP - _TEXT_COMMANDS:
            return ""  # its argument stays
        return f"\\{name}" if name in _TEXT_COMMANDS else name
    if len(token[0]) == 2:
        return token[0] if token[0][1] in f"&%$#_{{}} ,{_ACCENTS}" else " "
    return token[0] if token[0] in "{}" else _text_character(token[0], is_typeset)


def _in_formula(token: re.Match[str], is_typeset: bool) -> str:
    if name := _NEAREST.get(token[1], token[1]):
        is_known = name in _SYMBOLS or name in _MATH_MARKUP or name in _FONTS
        return f"\\{name}" if is_known else f"{{\\mathrm{{{name}}}}}"
    if len(token[0]) == 2:
        return token[0] if token[0][1] in "&%$#_{} ,;:!|" else " "
    if token[0].isascii():
        return f"\\{token[0]}" if token[0] in "&%#" else token[0]
    written = _text_character(token[0], is_typeset)
    formula = re.fullmatch(r"\$([^$]+)\$", written)
    return f"{{{formula[1]}}}" if formula else f"{{\\mbox{{{written}}}}}"


@cache
def _text_character(character: str, is_typeset: bool) -> str:
    """Or a whole run of raised or lowered ones."""
    if character.isascii():
        return _ESCAPES.get(character, character)
    if written := _as_script(character) or _as_command(character):
        return written
    if not is_typeset:
        return character
    if (parts := unicodedata.normalize("NFKD", character)) != character:  # such as two accents
        return "".join(_text_character(part, is_typeset) for part in parts)
    if unicodedata.combining(character):
        return ""
    return _LAST_RESORT.get(character, f"[U+{ord(character):04X}]")


def _as_script(run: str) -> str | None:
    mark = "^" if run[0] in _RAISED else "_" if run[0] in _LOWERED else None
    return mark and f"${mark}{{{unicodedata.normalize('NFKD', run).replace('−', '-')}}}$"


def _as_command(character: str) -> str | None:
    if unicodedata.combining(character):
        return None
    latex: str = unicode_to_latex(
        character, unknown_char_warning=False, replacement_latex_protection="none"
    )
    latex = re.sub(r"\\([A-Za-z]+)", _nearest, latex)
    commands = set(re.findall(r"\\([A-Za-z]+)", latex))
    if formula := re.fullmatch(r"\\ensuremath\{(.*)\}", latex):
        return f"${formula[1]}$" if commands - {"ensuremath"} <= _SYMBOLS | _MATH_MARKUP else None
    if not latex.isascii() or not commands <= _TEXT_COMMANDS:
        return None
    return f"{{{latex}}}" if "\\" in latex else latex  # to BibTeX, one letter


def _nearest(command: re.Match[str]) -> str:
    return f"\\{_NEAREST.get(command[1], command[1])}"
