"""Files, folders and web addresses as sources, and the connectors that have no reader of their own."""

import re
from collections.abc import Mapping, Sequence

from mssql_lineage.model.external_names import from_path
from mssql_lineage.model.names import Name
from mssql_lineage.readers.bi.power_query.abstract import (
    NULL,
    UNKNOWN,
    Abstract,
    Document,
    Navigator,
    Scalar,
    Table,
)
from mssql_lineage.readers.bi.power_query.calls import Call, Library, each_of
from mssql_lineage.readers.bi.power_query.tables import as_table, of_file
from mssql_lineage.readers.outer_step import OuterStep
from mssql_lineage.tsql.state.values import Value
from mssql_lineage.tsql.syntax.words import HOLE

_ABOUT_A_FILE = (
    "Name",
    "Extension",
    "Date accessed",
    "Date modified",
    "Date created",
    "Attributes",
    "Folder Path",
)
_HOST = re.compile(r"(?:\w+://(?:[^/@]*@)?)?((?:[\w-]{1,63}\.)+(?:[a-z]{2,12}|\d{1,3}))(?:[:/].*)?", re.S)
_PLAIN_NAME = re.compile(r"\s*([\w .-]+?)\s*(?:\||\Z)")
#: The fields by which connectors name a row of a navigation table.
_NAMING = (
    "Catalog",
    "Schema",
    "Item",
    "Name",
    "entity",
    "workspaceId",
    "dataflowId",
    "Id",
    "Key",
)


def document(step: OuterStep, path: str) -> Abstract:
    """`*` stands for each part of the path that is known only at run time."""
    path = re.split(r"[?#]", path)[0] if "://" in path else path.partition("?")[0]
    if not path.strip(HOLE + "/\\"):
        step.fault("the path of its file is known only at run time")
        return UNKNOWN
    file = from_path(re.sub(f"{HOLE}+", "*", path))
    step.note(file, "read", file.table)
    return Document(file)


def _contents(call: Call) -> Abstract:
    relative = call.option("RelativePath")
    path = call[0].text + ("" if relative is NULL else "/" + relative.text)
    return document(call.step, path)


def file_in(step: OuterStep, folder: str, key: Mapping[str, str]) -> Abstract:
    """The content of a row of a folder's listing."""
    return document(step, f"{key.get('Folder Path', folder)}/{key.get('Name', HOLE)}")


def _folder(call: Call) -> Abstract:
    folder = call[0].text.partition("?")[0]
    files = from_path(f"{folder}/*".replace(HOLE, "*"))
    about = {name: Scalar(Value({files: ""})) for name in _ABOUT_A_FILE}
    return Table({"Content": Document(files), **about}, folder=folder)


def _rows(call: Call) -> Abstract:
    content = call[0]
    return (
        of_file(content.name)
        if isinstance(content, Document) and not content.name.column
        else as_table(Scalar(content.lineage))
    )


def _workbook(call: Call) -> Abstract:
    """A sheet is a table, and its workbook the schema."""
    content = call[0]
    if not isinstance(content, Document):
        return Scalar(content.lineage)
    book = content.name._replace(schema="/".join(filter(None, content.name[2:4])), column="")

    def sheet(key: Mapping[str, str]) -> Table:
        return of_file(
            book._replace(table=(key.get("Item") or key.get("Name") or HOLE).replace(HOLE, "*").strip())
        )

    about = dict.fromkeys(("Name", "Item", "Kind", "Hidden"), UNKNOWN)
    return Navigator(sheet, listing=Table({"Data": sheet({}), **about}))


def _parsed(call: Call) -> Abstract:
    return call[0] if isinstance(call[0], Document) else Scalar(call[0].lineage)


def _service(step: OuterStep, system: str, parts: Sequence[str]) -> Navigator:
    """The first part is the database, the last is the table, and those between are the schema."""
    *outer, table = [part.replace(HOLE, "*").strip() for part in parts] or [system]
    name = Name(system, outer[0] if outer else system, ".".join(outer[1:]), table)

    def child(key: Mapping[str, str]) -> Abstract:
        return _service(step, system, [*parts, *([key[each] for each in _NAMING if key.get(each)] or [HOLE])])

    return Navigator(child, listing=of_file(name))


def connector(call: Call) -> Abstract:
    """Its system is its host, or else its own name. Its other arguments may be secrets, and are not kept."""
    host = _HOST.fullmatch(call[0].text)
    return _service(call.step, host[1] if host else call.name.partition(".")[0], [])


def _odata(call: Call) -> Abstract:
    feed = document(call.step, call[0].text)
    if not isinstance(feed, Document):
        return feed
    return _service(call.step, feed.name.system, [part for part in feed.name[1:4] if part])


def _data_explorer(call: Call) -> Abstract:
    host = _HOST.fullmatch(call[0].text)
    system, parts = host[1] if host else "AzureDataExplorer", [call[1].text] if call.has(1) else []
    if not call.has(2):
        return _service(call.step, system, parts)
    table = _PLAIN_NAME.match(call[2].text)
    if table and "|" not in call[2].text:
        return _service(call.step, system, [*parts, table[1]])
    call.step.fault("its query is in KQL, which is not read")
    return Scalar(as_table(_service(call.step, system, [*parts, table[1] if table else HOLE])).lineage)


FUNCTIONS: Library = {
    "OData.Feed": _odata,
    **each_of("", "AzureDataExplorer.Contents Kusto.Contents", _data_explorer),
    **each_of(
        "",
        "File.Contents Web.Contents Web.BrowserContents "
        "AzureStorage.BlobContents AzureStorage.DataLakeContents",
        _contents,
    ),
    **each_of(
        "",
        "Folder.Files Folder.Contents SharePoint.Files SharePoint.Contents "
        "AzureStorage.Blobs AzureStorage.DataLake Hdfs.Files",
        _folder,
    ),
    **each_of("", "Csv.Document Parquet.Document Html.Table", _rows),
    **each_of("", "Excel.Workbook Access.Database Pdf.Tables Web.Page", _workbook),
    **each_of("", "Json.Document Xml.Document Xml.Tables", _parsed),
}
