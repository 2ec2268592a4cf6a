"""The search box and the tree."""

import pytest
from playwright.sync_api import expect

from mssql_lineage import Lineage
from mssql_lineage.config.settings import Config
from mssql_lineage.model.names import fold
from mssql_lineage.site.estate import Estate
from mssql_lineage.stores import open_store
from tests.site.browsers import PHONE, in_each_browser
from tests.site.sites import publish

CODE = """
CREATE TABLE dbo.Größenmaße (Maß int, Lonely int);
CREATE TABLE dbo.MÜŞTERİ (İŞLEM int, Adı int);
CREATE TABLE crm.Idle (Mail varchar(80));
GO
CREATE VIEW dbo.Sizes AS SELECT Maß FROM dbo.Größenmaße;
GO
CREATE PROCEDURE crm.Nap AS RETURN;
GO
EXEC sp_addextendedproperty 'MS_Description', 'Where newsletters go',
  'SCHEMA', 'crm', 'TABLE', 'Idle', 'COLUMN', 'Mail';
ADD SENSITIVITY CLASSIFICATION TO crm.Idle.Mail WITH (LABEL = 'Confidential');
GO
EXEC msdb.dbo.sp_add_job @job_name = 'Every night';
EXEC msdb.dbo.sp_add_jobstep @job_name = 'Every night', @step_name = 'Rest', @command = 'EXEC crm.Nap',
  @database_name = 'Shop';
"""
CONFIG = Config(groups={"Marketing": ["crm"]})


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "shop.sql").write_text(CODE, "utf-8")
    Lineage(str(folder / "store.db")).load(folder / "shop.sql", system="ERP", database="Shop")
    with open_store(str(folder / "store.db")) as store:
        publish(store, folder / "site", config=CONFIG)
    return folder / "site"


def first_result(page, typed):
    page.fill("#search", typed)
    return page.locator("#results a").first


@in_each_browser
def test_a_name_description_or_tag_finds_its_object_and_kind(shop, visit):
    page = visit(shop / "index.html")
    for typed, title, kind in [
        *((each, "dbo.Größenmaße", "table") for each in ("Größenmaße", "GRÖSSENMASSE", "GRÖẞENMAẞE")),
        ("crm idle", "crm.Idle", "table"),
        *((each, "dbo.MÜŞTERİ", "table") for each in ("MÜŞTERİ", "müşteri", "musteri")),
        ("işlem", "İŞLEM", "column"),
        ("ADI", "Adı", "column"),
        ("newsletters", "Mail", "column"),
        ("lonely", "Lonely", "column"),
        ("idle confidential", "Mail", "column"),
        ("nap", "crm.Nap", "procedure"),
        ("crm", "crm", "schema"),
        ("marketing", "Marketing", "group"),
        ("every night", "Every night", "job"),
    ]:
        page.fill("#search", "zzzz")
        expect(page.locator("#results")).to_contain_text("Nothing that is loaded has that name")
        expect(first_result(page, typed).locator("b")).to_have_text(title)
        expect(page.locator("#results a .tag").first).to_have_text(kind)


def test_a_browser_folds_case_as_python_does(shop, visit):
    texts = ["Größe", "GRÖẞE", "MÜŞTERİ", "Adı", "ΟΔΟΣ", "ǅ", "ﬁx", " a\xa0b ", "E\u0301"]
    folded = visit(shop / "index.html").evaluate("texts => texts.map(lineage.names.fold)", texts)
    assert folded == [fold(text) for text in texts]


def test_every_object_of_the_examples_is_found_by_its_full_name(site, visit):
    with open_store(str(site.parent / "store.db")) as store:
        wanted = [each for each in Estate.of_store(store, Config()).findable() if each.name]
    results = visit(site / "index.html").evaluate(
        "async names => { const { search } = await lineage.finder();"
        "return names.map((name) => search(name).found.map((each) => [each.kind, each.href])) }",
        [str(each.name) for each in wanted],
    )
    assert len(wanted) > 100
    for each, found in zip(wanted, results, strict=True):
        assert any(kind == each.kind and each.link.page in href for kind, href in found), each


@in_each_browser
def test_enter_on_a_views_name_opens_the_view(shop, visit):
    page = visit(shop / "index.html")
    for typed in ("Sizes", "dbo.Sizes"):
        expect(first_result(page, typed).locator(".tag")).to_have_text("view")
    page.keyboard.press("Enter")
    expect(page.locator("#columns")).to_contain_text("Maß")
    assert "/table-sizes-" in page.url


@in_each_browser
def test_on_a_phone_browse_gives_way_to_a_result_on_the_same_page(shop, visit):
    page = visit(shop / "index.html", **PHONE)
    first_result(page, "Sizes").click()
    expect(page.locator("h1")).to_contain_text("Sizes")
    page.get_by_role("button", name="Browse").click()
    expect(page.locator("#tree [aria-current]")).to_be_visible()
    first_result(page, "Sizes Maß").click()
    expect(page.locator("#explain")).to_be_visible()
    expect(page.locator("#tree")).to_be_hidden()


def test_the_tree_has_groups_schemas_and_jobs(shop, visit):
    tree = visit(shop / "index.html").locator("#tree")
    expect(tree.locator("h2")).to_have_text(["Groups", "Systems", "Jobs and pipelines", "Processes"])
    for branch in ("Marketing", "Shop", "crm", "Jobs", "Procedures"):
        tree.locator(f'details:not([open]) > summary[title="{branch}"]').first.click()
    for link in ("crm.Idle", "Idle", "Every night", "Nap"):
        expect(tree.get_by_role("link", name=link, exact=True)).to_be_visible()
