"""Making the TeX in a title or an abstract readable, as plain text.

This module tells TeX from what only looks like it, and `tex_reader` writes the TeX out.
"""

import re

from litcoach._output.tex_reader import FORMULA_END, FORMULA_START, TexReader, UnbalancedError

_MAY_BE_TEX = re.compile(r"[\\${`]")
_COMMAND = r"\\[A-Za-z]+|\\."
_PROSE_TOKEN = re.compile(
    # An address or a Windows path is one token, so that nothing in it is read as TeX.
    r"(?:https?://|ftp://|www\.)(?:\\[_%&#~]|[^\s{}\\])+"
    r"|(?:\b[A-Z]:|(?<!\S)\.\.?|%[A-Z]+%)(?:\\[\w.-]+(?: [\w()]+(?=\\))*)+(?![\w{])"
    r"|(?<!\S)\\(?:\\[\w.$-]+){2,}|(?<![\w\\-])\w+(?:\\[\w-]+)+\.[a-z]{2,4}\b"
    r"|(?P<delimiter>\$\$?|\\[(\[])"
    rf"|{_COMMAND}|``|''|-+|[^\W_]+|."
)
_FORMULA_TOKEN = re.compile(rf"{_COMMAND}|.")
# Each of these stops at the next delimiter, so that unclosed ones cannot take quadratic time.
_FORMULAS = {
    "$": re.compile(r"((?:\\.|[^$\\])+)\$"),
    "$$": re.compile(r"((?:\\.|[^$\\])+)\$\$"),
    r"\(": re.compile(r"((?:\\[^()]|[^\\])+)\\\)"),
    r"\[": re.compile(r"((?:\\[^\[\]]|[^\\])+)\\\]"),
}
# A single letter behind a backslash, as in \n, is no proof of TeX.
_TEX_TOKEN = re.compile(r"\\(?:[A-Za-z]{2,}|[%&#_${}\"'`^~,])")
_TEX_IDIOM = re.compile(r"\d\{,\}\d|\^\{|_\{\d|``[^`]+''|\\[A-Za-z]\{|\{\\[A-Za-z][ }]|[a-z]\.\\ ")
# Some of bioRxiv's abstracts hold JSON's escapes, as in \n\nResults and \"quoted\".
_JSON_ESCAPE = re.compile(r'\\n(?:\\n|[A-Z])|\w[.,?]?\\"(?![A-Za-z{\\])')


def readable(text: str) -> str:
    """Return a text on one line, with its TeX written out in ordinary characters.

    A text that is not TeX, or whose braces do not balance, is given back as it is. The result is
    plain text, which the caller has to escape.
    """
    text = " ".join(text.splitlines())
    if not _MAY_BE_TEX.search(text):
        return text
    tokens = _split_into_tokens(text)
    if not _is_tex(text, tokens):
        return text
    try:
        written = TexReader(tokens).read()
    except UnbalancedError:
        return text
    return " ".join(written.split()) or text


def _is_tex(text: str, tokens: list[str]) -> bool:
    """Tell whether a text holds a formula, a command or something else that only TeX writes."""
    if _JSON_ESCAPE.search(text):
        return False
    if FORMULA_START in tokens or _TEX_IDIOM.search(text):
        return True
    return any(_TEX_TOKEN.fullmatch(token) for token in tokens)


def _split_into_tokens(text: str) -> list[str]:
    """Split prose into commands, words and marks, and formulas into commands and characters."""
    tokens: list[str] = []
    position = 0
    while token := _PROSE_TOKEN.match(text, position):
        position = token.end()
        formula = None
        if token["delimiter"]:
            formula = _FORMULAS[token[0]].match(text, position)
        if formula and (token[0].startswith("\\") or _is_formula(formula)):
            tokens += [FORMULA_START, *_FORMULA_TOKEN.findall(formula[1]), FORMULA_END]
            position = formula.end()
        else:
            tokens.append(token[0])
    return tokens


def _is_formula(formula: re.Match[str]) -> bool:
    """Tell whether what stands between two dollar signs is a formula, and not talk of prices."""
    inside = formula[1]
    following = formula.string[formula.end() : formula.end() + 1]
    is_between_numbers = inside.lstrip()[:1].isdigit() and following.isdigit()
    if is_between_numbers and inside[-1] in " (":  # $5 for \emph{one} and $10
        return False
    if re.search(r"\\[A-Za-z]|\^|_\{", inside):
        return True
    if is_between_numbers or re.search(r"[ )][a-z]{2,},? ", inside):  # $5-$10, 5$ or 10$
        return False
    if inside[0] == " " or inside[-1] == " ":  # $ n = 5 $
        return bool(re.match(r" ?[A-Za-z]\b", inside))
    return len(inside) == 1 or inside[-1] not in "/:"  # $HOME/$USER
