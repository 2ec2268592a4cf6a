"""What the XML files of cubes and of paginated reports have in common."""

import posixpath
import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decode, read_bytes
from mssql_lineage.model.names import fold
from mssql_lineage.readers.bi.dax.tokens import RISKY
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.xml_documents import parse
from mssql_lineage.tsql.syntax.passwords import masked_line, masked_settings

_STRING = re.compile(r'"(?:[^"]|"")*+"?')
_LONGEST_EXPRESSION = 500


def root_of(folder: CodeFolder, file: str, *tags: str) -> Element:
    folder.used.add(file)
    data = read_bytes(folder.root / file)
    # A file that was saved over a longer one may be padded with zeros.
    is_padded = data.endswith(b"\0\0") and data.startswith((BOM_UTF8, b"<?"))
    root = parse(decode(data.rstrip(b"\0"), "it") if is_padded else folder.read(file), "it")
    if root.tag not in tags:
        raise BadInput(f"its XML starts with <{root.tag}>, where <{tags[0]}> is expected.")
    return root


def text_of(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def shown(expression: str) -> str:
    """MDX or Visual Basic on one line, without the strings that may be secret."""
    if any(map(RISKY.search, _STRING.findall(expression))):
        expression = _STRING.sub('"…"', expression)
    text = " ".join(masked_settings(expression).split())[:_LONGEST_EXPRESSION]
    as_sql = text.replace('"', "'")
    return text if (masked := masked_line(as_sql)) == as_sql else masked


def distinct_names(names: Mapping[str, str], what: str, folder: CodeFolder) -> dict[str, str]:
    """A name for each file. Of namesakes, the one with the shortest path keeps it."""
    taken, found, renamed = set[str](), {}, []
    for file in sorted(names, key=lambda file: (file.count("/"), len(file), file)):
        name = names[file]
        found[file] = next(
            each
            for each in (name, f"{name} ({posixpath.dirname(file) or file})", f"{name} ({file})")
            if fold(each) not in taken
        )
        taken.add(fold(found[file]))
        renamed += [found[file]] if found[file] != name else []
    if renamed:
        some = ", ".join(renamed[:3]) + (", ..." if len(renamed) > 3 else "")
        folder.remarks.append(f"{what} with a namesake are told apart by folder: {len(renamed):,} ({some}).")
    return found
