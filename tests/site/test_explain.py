"""The trace's account of how a column is made, against what `explain` prints."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from mssql_lineage import Lineage
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import Config
from mssql_lineage.questions.tree import tree
from mssql_lineage.site.estate import Estate
from mssql_lineage.stores import open_store
from mssql_lineage.writers.tree import lines
from tests.site.browsers import in_each_browser
from tests.site.sites import page_of

CODE = """CREATE TABLE dbo.Line (Quantity int, Price money, Code char(1));
CREATE TABLE dbo.Sale (Total decimal(18,2), Size varchar(5));
GO
CREATE PROCEDURE dbo.Fill AS
INSERT dbo.Sale SELECT Quantity * Price, CASE WHEN Code = 'L' THEN 'large' END FROM dbo.Line;
GO
CREATE PROCEDURE dbo.Mend AS
UPDATE dbo.Sale SET Total = ROUND(Total, 0);
GO
UPDATE dbo.Line SET Code = UPPER(Code);
GO
EXEC sp_addextendedproperty 'MS_Description', 'What <b>was</b> paid',
  'SCHEMA', 'dbo', 'TABLE', 'Sale', 'COLUMN', 'Total';
"""
SETTINGS = """[feeds.shop]
path = "shop"
system = "ERP"
database = "Shop"
code_url = "https://github.com/example/shop/tree/main/sql"
"""
#: Each line of the trees of these columns of the page's table, after its level.
SHOWN = """async (columns) => {
  const table = await lineage.flows.read(lineage.page);
  lineage.panel.remember({ shown: { made: 1e9 } });
  const trees = await Promise.all(columns.map((each) => lineage.explain(lineage.flows.nodeOf(table, each))));
  return trees.map((tree) => [
    [...lineage.made.explanation(tree)?.querySelectorAll(".branch") ?? []]
      .map((each) => `${each.dataset.level} ${each.textContent}`),
    tree.indirect,
  ]);
}"""


def plain(line):
    """A mapping's row is worded in two ways, and each form numbers deep levels from its own depth."""
    line = re.sub(r"^(\d+) \(\d+\)", r"\1", " ".join(line.split()))
    return re.sub(r"(\.csv), row ", r"\1:", line)


def printed(store, column):
    found = tree(store, column, "up", None, False, explains=True)
    texts = [line.partition("─ ")[2] for line in lines(found, 10**5) if "─ " in line]
    levels = [branch.level for branch in found.branches]
    return [plain(f"{level} {text}") for level, text in zip(levels, texts, strict=True)], found.indirect


def compare(store, site, page):
    """Gives all the lines that were compared."""
    estate, compared = Estate.of_store(store, Config()), []
    for table in estate.tables:
        if columns := [each for each in estate.all_columns(table) if str(table).isprintable()]:
            page.goto(page_of(site, table).as_uri())
            for column, (shown, indirect) in zip(columns, page.evaluate(SHOWN, columns), strict=True):
                name = table.with_column(column)
                assert ([plain(line) for line in shown], indirect) == printed(store, name), name
                compared += shown
    return "\n".join(compared)


def test_each_column_from_a_file_to_a_report_reads_as_explain_prints_it(folder, visit):
    lineage = Lineage()
    lineage.load(resource("examples", "bakery"), system="Bakery")
    for example in ("bakery-web", "bakery-reports"):
        lineage.load(resource("examples", example), system="Bakery")
    site = lineage.publish(png="levels").front.resolve()
    with open_store(lineage.location) as store:
        compared = compare(store, site.parent, visit(site))
    assert all(words in compared for words in ("copied from", "run by", "shows "))


@pytest.fixture
def shop(folder):
    (folder / "shop").mkdir()
    (folder / "shop" / "sale.sql").write_text(CODE)
    (folder / "lineage.toml").write_text(SETTINGS)
    Lineage().refresh()
    return Lineage().publish(png="levels").front.resolve().parent


@in_each_browser
def test_a_column_shows_its_type_description_ways_and_users_with_links_to_the_code(shop, visit):
    lineage = Lineage()
    total = lineage.explain("Sale.Total").name
    page = visit(page_of(shop, total), f"#column={quote(total.column)}")
    expect(page.locator("#explain .about")).to_have_text("decimal(18,2) What <b>was</b> paid")
    expect(page.locator("#explain .branch > span")).to_have_text(
        [
            "either Quantity * Price",
            "dbo.Line.Price",
            "dbo.Line.Quantity",
            re.compile("^or updated from itself"),
        ]
    )
    for card in ("#explain", "#column-users"):
        link = page.locator(card).get_by_role("link", name="sale.sql:5")
        expect(link).to_have_attribute("href", "https://github.com/example/shop/blob/main/sql/sale.sql#L5")
        expect(page.locator(card).get_by_role("link", name="dbo.Mend")).to_be_visible()
    with open_store(lineage.location) as store:
        assert "steered by" in compare(store, shop, page)
