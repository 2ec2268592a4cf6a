"""The parts that legacy and PBIR reports write alike."""

from collections.abc import Iterable, Iterator

from mssql_lineage.readers.bi.reports.expressions import mentions
from mssql_lineage.readers.bi.reports.report import Mention, Report, ReportMeasure, Visual
from mssql_lineage.readers.interchange.nodes import Node


def title(formatting: Node) -> str:
    """Empty if a measure gives it."""
    for each in formatting["title"]:
        written = each["properties"]["text"]["expr"]["Literal"]["Value"].text()
        if written.startswith("'"):
            return written[1:-1].replace("''", "'")
    return ""


def shown(selected: Iterable[tuple[Node, set[str]]], query: Node | None = None) -> list[Mention]:
    """Of a visual's expressions, each with the names that its visual calculations may call it by."""
    found = [
        (each, names, list(mentions(each, "", shown=True, query=query))) for each, names in selected if each
    ]
    result = [mention for _, _, own in found for mention in own]
    for each, _, _ in found:
        if calculation := each["NativeVisualCalculation"]:
            text, how = calculation["Expression"].text(), f"Visual calculation {calculation['Name'].name()}"
            for _, names, own in found:
                if any(f"[{name}]".casefold() in text.casefold() for name in names):
                    result += [mention._replace(how=how) for mention in own]
    return result


def formatting(visual: Node, type: str, without: tuple[str, ...]) -> Iterator[Mention]:
    """What is in all of a visual's keys but these."""
    for key, part in visual.items():
        if key.value == "objects":
            for name, settings in part.items():
                # A text box shows its values, and a slicer keeps its choice among the general settings.
                is_text = type == "textbox" and name.value == "values"
                how = "" if is_text else "Filter" if name.value == "general" else "Formatting"
                yield from mentions(settings, how, shown=is_text)
        elif key.value not in (*without, "expansionStates"):
            yield from mentions(part, "Formatting")


def filters(cards: Node, how: str, beside: Iterable[Mention] = ()) -> Iterator[Mention]:
    """Each field that is shown gets a card of its own, which does nothing until it has a condition."""
    own = {each.field for each in beside if each.shown}
    for card in cards:
        yield from (each for each in mentions(card, how) if card["filter"] or each.field not in own)


def measures(extension: Node) -> list[ReportMeasure]:
    return [
        ReportMeasure(
            table["name"].name(required=True),
            each["name"].name(required=True),
            each["expression"].text(),
            each["description"].text(),
            each.file,
        )
        for table in extension["entities"]
        for each in table["measures"]
    ]


def _conditions(state: Node, how: str) -> Iterator[Mention]:
    """A bookmark notes the cards that have no condition too."""
    for kind, cards in state["filters"].items():
        for card in (card for _, card in cards.items()) if kind.value == "byName" else cards:
            if card["filter"]:
                yield from mentions(card, how)


def add_bookmark(report: Report, bookmark: Node) -> None:
    """Its state steers the pages and visuals that still exist."""
    how, state = f"Bookmark {bookmark['displayName'].name()}", bookmark["explorationState"]
    report.mentions += _conditions(state, how)
    for page in report.pages:
        if not (section := state["sections"][page.id]):
            continue
        page.mentions += _conditions(section, how)
        for visual in page.visuals:
            _add_state(visual, section["visualContainers"][visual.id], how)


def _add_state(visual: Visual, state: Node, how: str) -> None:
    own = {each.field for each in visual.mentions if each.shown}
    visual.mentions += _conditions(state, how)
    visual.mentions += (each for each in mentions(state["singleVisual"], how) if each.field not in own)
