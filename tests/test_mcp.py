"""The SDK's own client drives `mcp` over standard input and output."""

import asyncio
import base64
import io
import os
import re
import shutil
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from mssql_lineage.tasks import assistant
from mssql_lineage.tasks.mcp_server.pages import PAGE_CHARACTERS, page_of
from tests.helpers import EXAMPLE


def converse(*calls):
    """The tools on offer, and the result of each call. The calls are made all at once."""

    async def talk():
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        server = StdioServerParameters(command=sys.executable, args=["-m", "mssql_lineage", "mcp"], env=env)
        async with Client(server) as client:
            results = await asyncio.gather(*(client.call_tool(*call) for call in calls))
            return (await client.list_tools()).tools, results

    return asyncio.run(talk())


def text_of(result):
    assert not result.is_error, result.content
    return result.content[0].text


@pytest.fixture
def bakery(run, folder):
    shutil.copytree(EXAMPLE.parent / "bakery", folder / "bakery")
    assert run("load", "bakery").code == 0
    return folder


@pytest.mark.slow
def test_each_question_is_answered_and_nothing_is_written(bakery):
    for words in ("init -q", "add bakery", "-c user.name=a -c user.email=a@example.com commit -qm First"):
        subprocess.run(["git", *words.split()], check=True)
    tables = bakery / "bakery/Warehouse.Tables.sql"
    tables.write_text(tables.read_text().replace("UnitCost", "CostEach"))
    before = (bakery / "lineage.db").read_bytes(), sorted(bakery.iterdir())
    expected = {
        "objects": ({"pattern": "*SoldAt"}, "dbo,Receipt,SoldAt"),
        "impact": ({"name": "dbo.Receipt.SoldAt"}, "└─"),
        "origin": ({"name": "report.Margin.Margin", "depth": 1}, "dw.Sale"),
        "explain": ({"name": "report.Margin.Margin"}, "copied from"),
        "usages": ({"name": "dbo.Receipt.SoldAt"}, ".sql,"),
        "review": ({"base": "HEAD", "path": "bakery"}, "UnitCost"),
        "unused": ({}, "report,Margin"),
        "order": ({"to": "dw.Sale"}, "etl.StageSales"),
        "tagged": ({"match": ["*SoldAt"]}, "dw,Sale"),
    }
    calls = [(tool, arguments) for tool, (arguments, _) in expected.items()]
    tools, (*answers, picture) = converse(*calls, ("picture", {"focus": "dw.Sale"}))
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {*expected, "picture"}
    for (_, part), answer in zip(expected.values(), answers, strict=True):
        assert part in text_of(answer)
    assert Image.open(io.BytesIO(base64.b64decode(picture.content[0].data))).size == (1920, 1080)
    assert ((bakery / "lineage.db").read_bytes(), sorted(bakery.iterdir())) == before


@pytest.mark.slow
def test_a_mistake_is_an_error_with_its_cure_and_unread_code_is_told(run, folder):
    code = "CREATE TABLE dbo.Kept (Id int);\nGO\nCREATE PROC dbo.Odd AS SELECT FROM WHERE dbo.Kept ((;"
    (folder / "code.sql").write_text(code)
    run("load", "code.sql")
    _, (unknown, late, unread) = converse(
        ("impact", {"name": "--store"}), ("objects", {"page": 9}), ("usages", {"name": "dbo.Kept.Id"})
    )
    assert unknown.is_error and "'--store'" in unknown.content[0].text
    assert late.is_error and "The last is 1" in late.content[0].text
    assert "unread code might" in text_of(unread)


def test_pages_are_short_and_hold_every_line_once_with_the_heading_and_the_warnings():
    rows = [f"│     ├─ row {number}" for number in range(2000)]
    answer = "\n".join(["Heading", *(f"{row}          file.sql" for row in rows)])
    notes = "Other code:\n" + "  a procedure\n" * 900 + "Warning: unread code."
    last = int(re.search(r"Page 1 of (\d+)", page_of(answer, notes, 1))[1])
    pages = [page_of(answer, notes, number) for number in range(1, last + 1)]
    assert re.findall(r"^(│.*\d)  file.sql$", "\n".join(pages), re.MULTILINE) == rows
    for page in pages:
        assert page.startswith("Heading\n") and page.endswith("Warning: unread code.")
        assert len(page) < 2 * PAGE_CHARACTERS


def test_without_the_extra_it_says_what_to_install(run, monkeypatch):
    monkeypatch.setattr(assistant, "find_spec", lambda name: None)
    result = run("mcp")
    assert result.code == 1 and 'pip install ".[mcp]"' in result.err
