"""Whether two engines drew the same picture. Their fonts may differ, and so may every size and pixel."""

import json
import struct
from pathlib import Path

from mssql_lineage.base.errors import RenderError

_PNG_START = b"\x89PNG\r\n\x1a\n"
_MOST_STRETCH = 1.5
# A page with nothing on it packs into a small part of the bytes of a real one.
_LEAST_BYTES_SHARE = 0.25


def compare(drawn: Path, expected: Path) -> str:
    """Two PNG files, each with its geometry beside it as JSON. Says how alike they are, or raises."""
    for file in (drawn, drawn.with_suffix(".json")):
        if not file.is_file():
            raise RenderError(f"{file} was not drawn.")
    found, wanted = _contents(drawn), _contents(expected)
    if differences := [
        *(f"lacks {item}" for item in sorted(wanted - found)),
        *(f"adds {item}" for item in sorted(found - wanted)),
    ]:
        raise RenderError(f"{drawn} {', '.join(differences[:5])}.")
    if drawn.read_bytes() == expected.read_bytes():
        return "the same bytes"
    size, usual = _size(drawn), _size(expected)
    if any(max(sides) > _MOST_STRETCH * min(sides) for sides in zip(size, usual, strict=True)):
        raise RenderError(f"{drawn} is {size[0]} x {size[1]} pixels, and {expected} {usual[0]} x {usual[1]}.")
    if drawn.stat().st_size < _LEAST_BYTES_SHARE * expected.stat().st_size:
        raise RenderError(f"{drawn} seems to be blank.")
    return f"the same {len(found)} boxes, rows, labels and lines, in other pixels"


def _contents(picture: Path) -> set[str]:
    items = set()
    for page in json.loads(picture.with_suffix(".json").read_bytes())["pages"]:
        for box in page["boxes"]:
            items |= {f"the box {box['name']}", *(f"the row {row['name']}" for row in box["rows"])}
        items |= {f"the label {label['text']}" for label in page["labels"]}
        items |= {f"the line from {edge['source']} to {edge['target']}" for edge in page["edges"]}
    return items


def _size(picture: Path) -> tuple[int, ...]:
    header = picture.read_bytes()[:24]
    if len(header) < 24 or not header.startswith(_PNG_START):
        raise RenderError(f"{picture} is not a PNG file.")
    return struct.unpack(">II", header[16:])
