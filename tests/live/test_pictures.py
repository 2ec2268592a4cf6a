"""SQL Server itself draws the example."""

import csv
from collections import defaultdict

import pytest
from PIL import Image

from mssql_lineage.api import Lineage
from mssql_lineage.server.connection import Server
from mssql_lineage.server.url import parse
from tests.helpers import EXAMPLE

PICTURES = ["ColumnDataFlow.png", "DatabaseDataFlow.png", "SystemDataFlow.png", "TableDataFlow.png"]
CALL = """EXEC dbo.Create_Data_Lineage
    @SourceSystem = ?, @SourceDatabase = ?, @SourceTable = ?,
    @TargetSystem = ?, @TargetDatabase = ?, @TargetTable = ?,
    @ProcessName = ?, @SourceColumnList = ?, @TargetColumnList = ?"""


def example_calls():
    """The parameters of one call for each pair of tables and process."""
    pairs = defaultdict(list)
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            assert row["source.schema_name"] == row["target.schema_name"] == ""
            parts = ("server", "database", "table")
            tables = [row[f"{end}.{part}_name"] for end in ("source", "target") for part in parts]
            pairs[*tables, row["process"]].append((row["source.column_name"], row["target.column_name"]))
    return [(*key, *map(", ".join, zip(*columns, strict=True))) for key, columns in pairs.items()]


@pytest.fixture
def lineage(location):
    with Server(parse(location)) as server:
        for parameters in example_calls():
            server.run(CALL, *parameters)
    return Lineage(location)


def assert_the_four_pictures(folder):
    pictures = sorted(folder.glob("*.png"))
    assert [path.name for path in pictures] == PICTURES
    for path in pictures:
        with Image.open(path) as picture:
            darkest, lightest = picture.convert("L").getextrema()
            assert darkest < 100 < lightest, f"{path.name} is blank"
    assert len({path.read_bytes() for path in pictures}) == 4


def test_the_procedure_stores_the_same_flows_as_the_file(lineage, tmp_path):
    embedded = Lineage(tmp_path / "store.db")
    embedded.load(EXAMPLE)
    assert sorted(lineage.flows()) == sorted(embedded.flows())


def test_the_client_gets_all_levels(lineage, tmp_path):
    files = lineage.render(lineage.picture(), tmp_path)
    assert sorted(path.name for path in files) == PICTURES
    assert_the_four_pictures(tmp_path)


def test_the_server_writes_all_levels_to_the_volume(volume, lineage, tmp_path):
    # The client writes elsewhere, so only the server can have filled the volume.
    lineage.render(lineage.picture(), tmp_path)
    assert_the_four_pictures(volume)


def test_the_user_and_the_server_can_replace_each_others_pictures(volume, lineage, tmp_path):
    (volume / PICTURES[0]).write_bytes(b"the user's")
    lineage.render(lineage.picture(), tmp_path)
    assert_the_four_pictures(volume)
    (volume / PICTURES[1]).write_bytes(b"the user's")
    lineage.render(lineage.picture(), volume)
    assert_the_four_pictures(volume)
