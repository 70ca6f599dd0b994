"""Reading the children and the text of XML elements, fast."""

import html
import re
from collections.abc import Sequence

from lxml import etree

type Element = etree._Element
type Parts = dict[object, Element]
_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_NUMBER_START = re.compile(r"[-+−–]?\d")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def children(element: Element | None) -> Parts:
    """Children by tag; several times faster than a `find` for each."""
    parts: Parts = {}
    for child in listed(element):
        parts[child.tag] = child
    return parts


def listed(element: Element | None) -> Sequence[Element]:
    """The children in order. A slice takes half the time of lxml's iterator."""
    return () if element is None else element[:]


def text(element: Element | None) -> str | None:
    """All the text inside an element, on one line."""
    if element is None:
        return None
    content = _flatten(element) if len(element) else element.text
    if not content:
        return None
    if "\n" in content or "  " in content or "\t" in content or "\r" in content:
        return " ".join(content.split()) or None
    return content.strip() or None


def _flatten(element: Element) -> str:
    if isinstance(element, etree._Entity):  # defined in a DTD, which is never read
        return html.unescape(element.text or "")
    tag = str(element.tag)
    in_formula = tag.startswith(_MATHML)
    if in_formula and len(element):  # space between a formula's parts is only layout
        result = ""
        for child in element:
            if not str(child.tag).startswith(_MATHML + "annotation"):
                result = _attach(result, _flatten(child), "^" if tag.endswith("msup") else "")
        return result
    result = element.text or ""
    for child in element:
        mark = "^" if child.tag == "sup" else "_" if child.tag == "sub" else ""
        result = _attach(result, _flatten(child), mark) + (child.tail or "")
    return result


def _attach(before: str, after: str, mark: str) -> str:
    """Join two runs of text. The mark keeps 10<sup>5</sup> from reading as 105."""
    return before + mark + after if before[-1:].isdigit() and _NUMBER_START.match(after) else before + after
