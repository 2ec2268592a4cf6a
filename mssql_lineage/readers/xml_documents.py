"""Reads the XML of Microsoft's designers, without namespaces and with each element's line."""

from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_XML_NESTING

#: An attribute that each element is given. No XML name can be spelled so.
_LINE = "#line"


class _Builder(TreeBuilder):
    """Leaves out namespaces, which differ from task to task, and notes each element's line."""

    def __init__(self) -> None:
        super().__init__()
        self.parser = DefusedXMLParser(target=self, forbid_dtd=True)
        self._depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_XML_NESTING:
            raise ParseError(f"it is nested more than {MAX_XML_NESTING} deep")
        plain = {name.rpartition("}")[2]: value for name, value in attributes.items()}
        return super().start(
            tag.rpartition("}")[2], plain | {_LINE: str(self.parser.parser.CurrentLineNumber)}
        )

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag.rpartition("}")[2])


def parse(text: str, label: str) -> Element:
    parser = _Builder().parser
    try:
        parser.feed(text.lstrip())
        root: Element = parser.close()
    except DefusedXmlException:
        raise BadInput(
            f"{label} has a DOCTYPE, which its designer never writes. Its entities are not expanded."
        ) from None
    except ParseError as error:
        raise BadInput(f"{label} is not well-formed XML ({error}).") from None
    return root


def line_of(element: Element) -> int:
    return int(element.get(_LINE, "1"))
