"""The pages of the catalog: every object, with or without flows, and the lists."""

import re
from datetime import UTC, datetime

import pytest
from markdown_it import MarkdownIt

from mssql_lineage import Lineage
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import Config, FeedSettings
from mssql_lineage.model.names import Name
from mssql_lineage.site import lists, pages
from mssql_lineage.site.estate import Estate
from mssql_lineage.site.health import Health
from mssql_lineage.site.links import group_link, process_link, schema_link, table_link
from mssql_lineage.stores import open_store
from tests.site.sites import Parsed, publish

CODE = """CREATE TABLE crm.Person (Zone int NOT NULL PRIMARY KEY, Email nvarchar(80) NULL, Age int);
CREATE TABLE crm.Idle (Note varchar(9));
CREATE SEQUENCE crm.Numbers;
EXEC sp_addextendedproperty 'MS_Description', 'Kept <b>apart</b>', 'SCHEMA', 'crm', 'TABLE', 'Idle';
GO
CREATE VIEW crm.Mail AS SELECT LOWER(Email) AS Address FROM crm.Person;
GO
CREATE PROCEDURE crm.Find AS
SELECT Age + 1 AS NextAge FROM crm.Person;
GO
CREATE PROCEDURE crm.Screen AS
EXEC crm.Find;
GO
CREATE PROCEDURE crm.Choose @which sysname AS EXEC ('EXEC crm.Scr' + @which);
GO
CREATE TABLE crm.Score (Raw int, Best int);
GO
CREATE PROCEDURE crm.Rank AS UPDATE crm.Score SET Best = Raw; SELECT Best FROM crm.Score;
"""
URL = "https://github.com/acme/dw/blob/main/sql/code.sql"
CONFIG = Config(
    feeds={"code": FeedSettings("sql", code_url="https://github.com/acme/dw/tree/main/sql")},
    groups={"People": ("Person",), "Rest": ("crm",), "Empty": ("nothing",)},
    tags={"PII": ("Email",)},
    png="levels",
)


def crm(table):
    return Name("Bakery", "Warehouse", "crm", table)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalog")
    (folder / "code.sql").write_text(CODE)
    lineage = Lineage(str(folder / "store.db"))
    lineage.load(folder / "code.sql", feed="code", system="Bakery", database="Warehouse")
    lineage.load(resource("examples", "bakery-web"), system="Bakery", database="Warehouse")
    lineage.load(resource("examples", "bakery-reports"), system="Bakery")
    with open_store(str(folder / "store.db")) as store:
        yield store, folder


@pytest.fixture(scope="module", params=["html", "markdown"])
def read(request, stored):
    """Gives a page's text and links, alike in both formats."""
    store, folder = stored
    site = folder / request.param
    publish(store, site, request.param, config=CONFIG)

    def read(link):
        if request.param == "html":
            html = (site / "pages" / f"{link.page}.html").read_text("utf-8")
        else:
            html = MarkdownIt().enable("table").render((site / f"{link.page}.md").read_text("utf-8"))
        page = Parsed(re.sub("<figure.*</figure>", "", html, flags=re.S).replace("<", " <"))
        page.text = " ".join(page.text.split())
        page.pages = {re.sub(r".*/|\.html|#.*", "", each) for each in page.links}
        return page

    read.is_html = request.param == "html"
    return read


def test_all_that_can_be_found_has_its_page_and_row(stored, read):
    store, _ = stored
    found = list(Estate.of_store(store, CONFIG).findable())
    assert {each.name for each in store.objects()} <= {each.name for each in found}
    assert {"schema", "group", "model", "report", "measure", "visual", "dbt model", "job", "step"} <= {
        each.kind for each in found
    }
    for each in found:
        page = read(each.link)
        assert (each.link.column or each.link.text.rpartition(" / ")[2].strip("[]")) in page.text
        if read.is_html and each.link.fragment:
            assert each.link.fragment in [attributes.get("id") for _, attributes in page.tags]


def test_a_table_has_all_its_columns_in_their_order_with_types_keys_tags_and_users(read):
    page = read(table_link(crm("Person")))
    assert re.search(
        r"Zone int not null,? primary key .*Email nvarchar\(80\) null PII crm.Mail ?.*Address .*Age int"
        r".*crm.Find ?:? reads code.sql:9",
        page.text,
    )
    assert {f"{URL}#L1", f"{URL}#L9"} <= set(page.links)
    assert {process_link("crm.Find").page, group_link("People").page} <= page.pages


def test_a_table_without_flows_has_its_description_as_text(read):
    assert "Kept <b>apart</b>" in read(table_link(crm("Idle"))).text


def test_a_table_whose_only_flow_is_within_it_is_not_said_to_be_free(read):
    said = read(table_link(crm("Score"))).text
    assert "Used by 1 process" in said and "Nothing depends" not in said


def test_a_view_is_one_page_and_its_process_s_address_leads_there(read):
    view = table_link(crm("Mail"))
    assert "LOWER(Email)" in read(view).text and table_link(crm("Person")).page in read(view).pages
    assert view.page in read(process_link("crm.Mail")).pages
    assert process_link("crm.Mail").page not in read(table_link(crm("Person"))).pages


def test_a_procedure_has_its_callers_calls_and_result_set(read):
    find, screen = read(process_link("crm.Find")), read(process_link("crm.Screen"))
    assert re.search("Called by.* crm.Screen ?:? calls code.sql:12 .*NextAge.*Age \\+ 1", find.text)
    assert re.search("Calls.* crm.Find code.sql:12", screen.text)
    assert "chooses what to call at run time" in screen.text and "at run time" not in find.text


def test_a_job_has_its_steps_and_what_it_runs_names_the_job(read):
    assert re.search("Steps.* 1 Load .*runs dw.LoadWebSales", read(process_link("Nightly")).text)
    assert "Run by the job Nightly" in read(process_link("dw.LoadWebSales")).text


def test_a_file_s_heading_has_no_brackets(read):
    file = Name("bakery.dfs.core.windows.net", "web", "", "orders.csv")
    assert "orders.csv" in (said := read(table_link(file)).text) and "[orders.csv]" not in said


def test_a_measure_has_its_dax(read):
    said = read(table_link(Name("Power BI", "Trading", "", "Sales"))).text
    assert "model table" in said.lower() and re.search(r"Takings measure .*SUM\(Sales\[Revenue\]\)", said)


def test_a_schema_lists_by_kind_and_a_name_is_in_the_first_group_that_fits(read):
    assert re.search(
        "Tables.*Idle.*Views.*Mail.*Procedures.*Find.*Sequences", read(schema_link(crm(""))).text
    )
    people, rest = (read(group_link(each)).pages for each in ("People", "Rest"))
    assert table_link(crm("Person")).page in people - rest and table_link(crm("Idle")).page in rest - people
    assert "No name fits" in read(group_link("Empty")).text


def test_the_lists_have_their_reasons_and_caveats(read):
    unused = read(lists.UNUSED).text
    assert re.search("crm.Idle .*?never used Nothing loaded reads or writes it", unused)
    assert "is not loaded might still use any of it" in unused and "Unread code might use it" in unused
    assert re.search("PII .*crm.Mail ?. ?Address .*derived crm.Person", read(lists.TAGGED).text)
    assert re.search("WebOrders / Stage .*dw.LoadWebSales WebOrders / Stage Nightly", read(lists.ORDER).text)


def test_each_list_is_bounded_and_keeps_its_total(stored, monkeypatch):
    store, _ = stored
    monkeypatch.setattr(lists, "MOST_ROWS", 1)
    estate, health = Estate.of_store(store, CONFIG), Health(store.feeds(), CONFIG, datetime.now(UTC))
    made = {page.template: page.values() for page in pages.of_estate(estate, health, store, CONFIG)}
    assert len(made["unused"]["objects"]) == 1 < made["unused"]["totals"]["objects"]
    assert len(made["order"]["steps"]) == 1 < made["order"]["totals"]["steps"]
    assert [(len(rows), total) for _, rows, total in made["tagged"]["tags"]] == [(1, 2)]
