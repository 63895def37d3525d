"""The text of an element with inline markup. `.text` alone stops at the first tag."""

from xml.etree.ElementTree import Element

from litcoach._io.parsing import MAX_NESTING, bounded
from litcoach._text.plain import superscript, without_markup

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_BLOCKS = ("br", "p", "DispFormula", "list-item", "li")


def text_of(element: Element | None) -> str:
    """Some publishers escape their tags and entities, so those are stripped as well."""
    return "" if element is None else without_markup(bounded(_render(element, 0)))


def _render(element: Element, depth: int) -> str:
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
    """CO2 reads well flat. A digit under a digit would make another number."""
    return f"_{index}" if base[-1:].isdigit() and index[:1].isdigit() else index


def _render_math(element: Element, depth: int) -> str:
    """Older replies indent MathML, so only the text of its leaves counts."""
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
    return text if text.isalnum() else f"({text})"
