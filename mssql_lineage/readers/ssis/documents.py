"""Reads the properties of packages, connection managers and parameters."""

from xml.etree.ElementTree import Element


def is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in ("true", "1", "-1")


def properties(element: Element) -> dict[str, str]:
    """Those of a component, output, column or parameter. Versions differ in the case of their names."""
    found = (
        each
        for path in ("properties/property", "Properties/Property", "Property")
        for each in element.iterfind(path)
    )
    return {each.get("name", each.get("Name", "")).lower(): each.text or "" for each in found}


def property_expressions(element: Element) -> dict[str, str]:
    return {each.get("Name", "").lower(): each.text or "" for each in element.iterfind("PropertyExpression")}
