"""The text of an element with inline markup. `.text` alone stops at the first tag."""

from xml.etree.ElementTree import Element

from litcoach._io.parsing import MAX_NESTING, bounded
from litcoach._text.plain import superscript, without_markup

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_BLOCKS = ("br", "p", "DispFormula", "list-item", "li")


def text_of(element: Element | None) -> str:
    """Return all of an element's text as one plain line, or "" if there is no element.

    Some publishers escape their tags and entities, so those are stripped as well.
    """
    if element is None:
        return ""
    text = _render(element, depth=0)
    return without_markup(bounded(text))


def _render(element: Element, depth: int) -> str:
    """Return an element's text, keeping exponents, subscripts and blocks apart from the rest."""
    if depth > MAX_NESTING:
        return "".join(element.itertext())
    if element.tag.startswith(_MATHML):
        return _render_math(element, depth)
    text = element.text or ""
    for child in element:
        inner = _render(child, depth + 1)
        if child.tag == "sup":
            inner = superscript(inner)
        elif child.tag == "sub":
            inner = _subscript(text, inner)
        elif child.tag in _BLOCKS:
            inner = f" {inner} "
        text += inner + (child.tail or "")
    return text


def _subscript(base: str, index: str) -> str:
    """Return a subscript as it is written after `base`.

    CO2 reads well flat. A digit under a digit would make another number, so it gets a "_".
    """
    return f"_{index}" if base[-1:].isdigit() and index[:1].isdigit() else index


def _render_math(element: Element, depth: int) -> str:
    """Write MathML on one line. Older replies indent it, so only its leaves' text counts."""
    parts = [_render(child, depth + 1) for child in element]
    match element.tag.removeprefix(_MATHML), parts:
        case "annotation" | "annotation-xml", _:
            return ""
        case "mspace", _:
            return " "
        case _, []:
            return element.text or ""
        case "msup", [base, power]:
            return base + superscript(power)
        case "msub", [base, index]:
            return base + _subscript(base, index)
        case "msubsup", [base, index, power]:
            return base + _subscript(base, index) + superscript(power)
        case "mfrac", [top, bottom]:
            return f"{_grouped(top)}/{_grouped(bottom)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case _:
            return "".join(parts)


def _grouped(text: str) -> str:
    """Put brackets round a part of a formula, unless it is one number or name."""
    return text if text.isalnum() else f"({text})"
