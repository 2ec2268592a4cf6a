"""Finds the tables that a notebook's source names. What it does with them is not followed."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.readers.pipelines.documents import Json, get, parse, parts
from mssql_lineage.readers.pipelines.library import Library
from mssql_lineage.readers.pipelines.resources import NOTEBOOK, Factory, Resource

_NAME = r"""(?:[\w.`\[\]]|\$?\{[^{}\n]{0,80}\}){1,300}"""
_BEFORE = r"\b(?:FROM|JOIN|INTO|UPDATE|TABLE|VIEW)\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?"
#: In lower case those words are also English, and then only a dotted name is taken for a table.
_TABLE = re.compile(
    rf"""(?:{_BEFORE}|(?i:{_BEFORE})(?=[\w`\[\]${{}}]++\.[\w`\[${{])"""
    rf"""|(?:saveAsTable|insertInto|\.table|synapsesql|forName)\(\s*(?:spark\s*,\s*)?[fs]?["']"""
    rf"""|dbtable["']\s*[,:]\s*[fs]?["'])({_NAME})"""
)
_NAMED_BY_VARIABLE = re.compile(r"(?:saveAsTable|insertInto|\.table|synapsesql)\(\s*(?![fs]?[\"'])\w")
_IMPORT = re.compile(r"^[ \t]*from\s+\S+\s+import\b.*|^[ \t]*#(?! MAGIC).*", re.M)
_RUNS = re.compile(r"""(?:%run\s+|notebook\.run\(\s*)["']?([\w./-]+)""")
_SOURCES = (".py", ".scala", ".sql", ".r")


class Named(NamedTuple):
    #: Folded.
    tables: frozenset[str]
    #: For the names that it builds as it runs.
    patterns: frozenset[Name]
    words: frozenset[str]


def _cells(properties: Json) -> str:
    sources = (get(each, "source") for each in parts(properties, "cells") if get(each, "cell_type") == "code")
    return "\n".join("".join(map(str, each)) if isinstance(each, list) else str(each) for each in sources)


class Notebooks:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._named: dict[tuple[Factory, str], Named | None] = {}
        files = (file for kind in (".json", ".ipynb", *_SOURCES) for file in library.listed(kind))
        self._files: dict[str, list[str]] = {}
        for file in files:
            folder, name = posixpath.split(fold(file))
            stem, ending = posixpath.splitext(name)
            if stem == "notebook-content":
                self._files.setdefault(f"/{folder}", []).append(file)
            elif ending != ".json" or posixpath.basename(folder) == "notebook":
                self._files.setdefault(stem, []).append(file)

    def _places(self, name: str) -> Iterator[str]:
        for key, item in self._library.items.items():
            if fold(name) in (key, fold(item.name)):
                yield from self._files.get(f"/{fold(item.folder)}", ())
        yield from self._files.get(fold(name.rpartition("/")[2]).removesuffix(".py"), ())

    def _source(self, factory: Factory, name: str) -> str | None:
        exported: Resource | None = factory.find(NOTEBOOK, name)
        if exported:
            return _cells(exported.properties)
        for file in self._places(name):
            with suppress(BadInput, OSError):
                text = self._library.folder.for_trial().read(file)
                if not file.lower().endswith((".json", ".ipynb")):
                    return text
                document = parse(text)
                return _cells(get(document, "properties") or document)
        return None

    def named_in(self, factory: Factory, name: str) -> Named | None:
        """With the notebooks that it runs. None if its source is not in the folder."""
        if (factory, name) not in self._named:
            sources, waiting = dict[str, str | None](), [name]
            while waiting:
                if (each := waiting.pop()) not in sources:
                    sources[each] = self._source(factory, each)
                    waiting += _RUNS.findall(sources[each] or "")
            text = _IMPORT.sub("", "\n".join(filter(None, sources.values())))
            self._named[factory, name] = (
                None if sources[name] is None else _named(text, None in sources.values())
            )
        return self._named[factory, name]


def _named(text: str, is_partial: bool) -> Named:
    written = (re.sub(r"\$?\{[^{}]*\}", "*", each) for each in _TABLE.findall(text))
    names = {fold(re.sub(r"[`\[\]]", "", each).rstrip(".").rpartition(".")[2]) for each in written} - {""}
    built = {each for each in names if "*" in each}
    if is_partial or _NAMED_BY_VARIABLE.search(text):
        built.add("*")
    patterns = (Name("*", "*", "*", exactly(each).replace("[*]", "*")) for each in built)
    return Named(frozenset(names - built), frozenset(patterns), frozenset(re.findall(r"\w+", fold(text))))
