"""A warehouse whose stages are databases, each with all its tables in dbo."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from tests.render.drawn import assert_legible, draw, geometry, pairs_on


def copy(source, target):
    ends = (Name("S", name.split(".")[0], "dbo", name.split(".")[1], "x") for name in (source, target))
    return Flow(*ends, f"Load {target}")


ODS = [f"ODS.{family}{n}" for family in ("crm_", "erp_", "t") for n in range(20)]
WAREHOUSE = [copy(f"Source{n % 20}.t{n}", table) for n, table in enumerate(ODS)]
WAREHOUSE += [copy(table, f"DW.t{n}") for n, table in enumerate(ODS)]
WAREHOUSE += [copy(f"DW.t{n}", f"Mart.t{n}") for n in range(60)]
WAREHOUSE += [copy(f"Mart.t{n}", f"Export{n}.t") for n in range(4)]


def pages_at(level, flows, folder, **options):
    pages = geometry(flows, folder, [level], **options)[level]
    assert_legible(pages)
    return pages


def areas(pages):
    return {page["title"].split(": ")[1].split(" (")[0] for page in pages if page["kind"] == "page"}


def texts(file):
    return re.findall(r">([^<]+)</text>", file.read_text(encoding="utf-8"))


def test_pages_follow_the_stages_however_many_databases_are_only_read(tmp_path):
    found = areas(pages_at("table", WAREHOUSE, tmp_path))
    assert found == {"ODS.dbo.crm_*", "ODS.dbo.erp_*", "Rest of ODS", "DW", "Mart", "Export0 and more"}


def test_pages_of_processes_follow_the_stages_too(tmp_path):
    found = areas(pages_at("process", WAREHOUSE, tmp_path, max_side=2000))
    assert found == {"DW", "Mart", "Export0 and more"}


def test_the_map_lumps_sources_apart_from_targets(tmp_path):
    front = pages_at("table", WAREHOUSE, tmp_path)[0]
    lumps = sorted((box["x"], box["name"].split()[-1]) for box in front["boxes"] if "smaller" in box["name"])
    assert [role for _, role in lumps] == ["sources", "targets"]
    assert [edge for edge in front["edges"] if edge["back"]] == []


def test_the_map_mixes_small_groups_sooner_than_lump_a_large_one(tmp_path):
    def load(source, target, n=0):
        return Flow(*(Name("S", "D", schema, f"t{n}", "x") for schema in (source, target)), "P")

    flows = [load(f"{a}{k}", f"{b}{k}", n) for a, b in ("ab", "bc") for k in range(5) for n in range(15)]
    flows += [load("in1", "a0"), load("in2", "a0"), load("c0", "out1"), load("c0", "out2")]
    front = pages_at("table", flows, tmp_path)[0]
    assert [box["name"] for box in front["boxes"] if "smaller" in box["name"]] == ["4 smaller groups"]


def linked_servers():
    """A warehouse with most of the tables in 12 schemas, 24 servers that feed it, and a side database."""
    tables = [Name("S", "DW", f"area{n % 12}", f"t{n}", "x") for n in range(144)]
    flows = [Flow(Name(f"Link{n % 24}", "App", "dbo", "t", "x"), each, "P") for n, each in enumerate(tables)]
    return flows + [Flow(Name("S", f"Side{n % 5}", "dbo", f"t{n}", "x"), tables[n], "P") for n in range(30)]


def test_the_map_keeps_open_a_database_that_has_most_of_the_tables(tmp_path):
    front = pages_at("table", linked_servers(), tmp_path)[0]
    names = {box["name"] for box in front["boxes"]}
    assert len({name for name in names if name.startswith("area")}) >= 6
    assert "Rest of S" in names


def test_a_box_or_container_of_the_map_that_mixes_colours_takes_none_of_them(tmp_path):
    front, *pages = pages_at("table", WAREHOUSE + [copy(f"More{n}.t", "DW.t0") for n in range(12)], tmp_path)
    mixed = [box for box in front["boxes"] if "smaller" in box["name"]] + front["containers"]
    used = {box["colour"] for page in pages if page["kind"] == "page" for box in page["boxes"]}
    assert len(mixed) >= 2 and not used & {each["colour"] for each in mixed}


def test_a_page_says_once_where_all_its_tables_are_made(tmp_path):
    files = {file.name: file for file in draw(linked_servers(), tmp_path, ["table"], format="svg")}
    (said,) = (text for text in texts(files["TableDataFlow.area1.svg"]) if "DW" in text)
    assert "Made in S › DW." in said


def test_a_large_picture_names_its_only_system_once(tmp_path):
    flows = [copy(f"D{n % 6}.t{n}", f"D{(n + 1) % 6}.u{n}") for n in range(16)]
    (file,) = draw(flows, tmp_path, ["table"], format="svg")
    assert [text for text in texts(file) if re.search(r"\bS\b", text)] == ["32 tables in S, 16 flows"]


def test_notes_tell_apart_hubs_that_differ_only_in_database_and_case(tmp_path):
    sources = [f"Main.s{n}" for n in range(36)]
    flows = [copy(source, f"DW.t{n % 12}") for n, source in enumerate(sources)]
    flows += [copy(hub, f"DW.t{n}") for hub in ("A.ROUTE", "B.route") for n in range(12)]
    (file,) = draw(flows, tmp_path, ["table"], format="svg")
    assert texts(file).count("also from A.dbo.ROUTE, B.dbo.route") == 12


def test_a_source_is_not_at_home_with_the_stray_databases_that_also_read_it(tmp_path):
    flows = [*WAREHOUSE, copy("Source0.t0", "Export0.u"), copy("Source0.t0", "ODS.crm_1")]
    pages = pages_at("table", flows, tmp_path)
    shown = [(page, box) for page in pages for box in page["boxes"] if box["name"] == "S.Source0.dbo.t0"]
    assert areas(page for page, box in shown if not box["stub"]) == {"ODS.dbo.crm_*"}


def test_a_source_that_nothing_feeds_is_filled_on_each_page_and_counts_its_other_readers(tmp_path):
    readers = ["ODS.crm_1", "DW.t1", "Mart.t1"]
    flows = [*WAREHOUSE, *(copy("Lookup.dates", reader) for reader in readers)]
    files = draw(flows, tmp_path, ["table"], format="svg")
    found = ".//*[@data-name='S.Lookup.dbo.dates']"
    chips = [chip for file in files for chip in ElementTree.parse(file).iterfind(found)]
    assert [[text.text for text in chip.iterfind("{*}text")] for chip in chips] == 3 * [
        ["Lookup.dbo.dates", "+2"]
    ]
    assert not any(rect.get("stroke-dasharray") for chip in chips for rect in chip.iterfind("{*}rect"))
    (file,) = draw(flows, tmp_path, ["table"], format="drawio")
    cells = [cell for cell in ElementTree.parse(file).iter("UserObject") if "dates" in cell.get("label")]
    assert [cell.get("link") for cell in cells] == 3 * [None]


def test_a_page_says_its_database_once(tmp_path):
    files = {file.name: file for file in draw(WAREHOUSE, tmp_path, ["table"], format="svg")}
    said = texts(files["TableDataFlow.Mart.svg"])
    assert {"t7", "DW.dbo.t7"} <= set(said)
    assert [text for text in said if "›" in text] == []


def test_a_card_from_another_page_names_its_database_under_its_title(tmp_path):
    files = draw(WAREHOUSE, tmp_path, ["column"], format="svg", max_side=1500)
    stubs = [stub for file in files for stub in ElementTree.parse(file).iterfind(".//*[@class='box stub']")]
    assert stubs
    for stub in stubs:
        _, database, table = stub.get("data-name").split(".", 2)
        title, below = stub.findall("{*}text")[:2]
        assert (title.text, below.text) == (table, database)
        assert float(title.get("y")) < float(below.get("y"))


def test_the_schema_level_tells_one_dbo_from_another(tmp_path):
    (file,) = draw([copy("ODS.t", "DW.t")], tmp_path, ["schema"], format="svg")
    assert [text for text in texts(file) if "dbo" in text] == ["DW.dbo", "ODS.dbo"]


@pytest.mark.parametrize("odd", [["FACTART"], [f"fact_{n}" for n in range(9)]])
def test_a_family_has_all_names_that_fit_its_title(tmp_path, odd):
    facts = [f"FactSale{n}" for n in range(70)] + odd
    flows = [copy(f"DW.{side}_{name}", f"DW.{name}") for name in facts for side in ("old", "new")]
    front = pages_at("table", flows, tmp_path)[0]
    assert {box["name"] for box in front["boxes"]} - {"Contents"} == {"dbo.Fact*", "dbo.new_*", "dbo.old_*"}


def test_a_chain_of_processes_is_not_drawn_as_a_ribbon(tmp_path):
    flows = [copy(a, b) for a, b in pairwise(f"DW.a_table_of_stage_{n}" for n in range(24))]
    pages = [page for page in pages_at("process", flows, tmp_path) if page["kind"] == "page"]
    assert len(pairs_on(pages)) == 22
    assert max(page["width"] for page in pages) <= 2600


def test_a_wired_hub_crosses_few_inputs_on_each_page(tmp_path):
    flows = [copy(source, f"DW.t{n}") for n in range(80) for source in ("ODS.calendar", f"ODS.t{n}")]
    pages = pages_at("table", flows, tmp_path, all_lines=True)
    fans = [sum(edge["source"].endswith("calendar") for edge in page["edges"]) for page in pages]
    assert sum(fans) == 80 and max(fans) <= 10


def test_a_file_s_extension_is_not_wrapped_alone(tmp_path):
    names = [f"load_all_of_{'n' * length}.sql" for length in range(8, 20)]
    flows = [copy(f"ODS.t{n}", f"DW.t{n}")._replace(process=name) for n, name in enumerate(names)]
    (file,) = draw(flows, tmp_path, ["table"], format="svg")
    assert "load_all_of_" in texts(file) and "sql" not in texts(file)
