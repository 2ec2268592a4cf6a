"""The site's pictures: which have files, where their parts lead, and that they match `render`'s."""

import re
from datetime import UTC, datetime

import pytest

from benchmarks import estate
from mssql_lineage import Lineage
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.resources import resource
from mssql_lineage.config.settings import Config
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.site import figures
from mssql_lineage.site.links import database_link, group_link, process_link, schema_link
from tests.helpers import flow, put
from tests.site.sites import ODD_FLOWS, broken_links, files_of, page_of, publish, text_of

LEVELS = Config(png="levels")


def chain(source, target, count=50):
    return [
        Flow(Name(*source, f"t{number}", "x"), Name(*target, f"t{number}", "x"), "Load")
        for number in range(count)
    ]


#: Too many lines for one page of tables.
MAPPED = [
    *chain(("A", "Shop", "sales"), ("B", "Mart", "stg")),
    *chain(("B", "Mart", "stg"), ("B", "Mart", "dw")),
    *chain(("B", "Mart", "dw"), ("B", "Mart", "out")),
]


def links_of(page, kind):
    """The page that each part of this kind leads to, by the part's first text."""
    found = re.findall(rf'<a href="[^"]*?([\w-]+)\.html[^"]*"><g class="{kind}"(.*)', page.read_text("utf-8"))
    return {re.search(">([^<]+)</text>", rest)[1]: target for target, rest in found}


def test_png_levels_leaves_out_only_the_files_of_other_pictures(store, tmp_path):
    put(store, "f", flow("a.x", "b.x", "P"), *ODD_FLOWS[:4])
    now = datetime.now(UTC)
    publish(store, tmp_path / "all", now=now)
    publish(store, tmp_path / "few", config=LEVELS, now=now)
    every, few = files_of(tmp_path / "all"), files_of(tmp_path / "few")
    assert {re.split("[/-]", path)[1] for path in few if ".png" in path} == {"level", "system", "database"}
    assert {path for path in every if ".png" not in path} == {path for path in few if ".png" not in path}
    for path in few:
        assert re.findall(b"(?s)<svg.*</svg>", few[path]) == re.findall(b"(?s)<svg.*</svg>", every[path])
    assert broken_links(tmp_path / "few") == []
    publish(store, tmp_path / "all", config=LEVELS, now=now)
    assert files_of(tmp_path / "all").keys() == few.keys()


def test_a_wiki_shows_svg_files_where_it_has_no_png(store, tmp_path):
    put(store, "f", flow("a.x", "b.x", "P"))
    publish(store, tmp_path, "markdown", config=LEVELS)
    texts = (page.read_text("utf-8") for page in tmp_path.glob("*.md"))
    shown = {image for text in texts for image in re.findall(r"\]\((pictures/[^)]*)\)", text)}
    assert shown == {f"pictures/{file.name}" for file in (tmp_path / "pictures").iterdir()}
    picture = tmp_path / "pictures" / f"{page_of(tmp_path, 'b').stem}.svg"
    assert picture.read_text("utf-8").startswith('<svg xmlns="http://www.w3.org/2000/svg"')


def test_the_flag_overrides_the_setting_and_both_are_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_bytes(resource("examples", "finance-hr.csv").read_bytes())
    (tmp_path / "lineage.toml").write_text('png = "levels"\n[feeds.f]\npath = "in.csv"\n')
    Lineage().nightly()
    assert not list(tmp_path.glob("output/site/pictures/table-*"))
    Lineage().publish(png="all")
    assert list(tmp_path.glob("output/site/pictures/table-*"))
    with pytest.raises(BadInput, match="all, levels"):
        Lineage().publish(png="none")
    (tmp_path / "lineage.toml").write_text('png = "level"\n')
    with pytest.raises(BadInput, match="toml: Unknown png 'level'"):
        Lineage().publish()


def test_every_part_of_a_map_leads_down_and_only_first_sheets_have_a_png(store, tmp_path):
    put(store, "f", *MAPPED, Flow(Name("B", "Mart", "dw", "key", "x"), MAPPED[-1].target, "Load", "indirect"))
    publish(store, tmp_path, config=Config(png="levels", groups={"Outputs": ("out.*",)}))
    front = tmp_path / "index.html"
    assert front.read_text("utf-8").count("<svg") == 1
    assert "201 tables, 151 flows" in text_of(front)
    shop, mart = Name("A", "Shop"), Name("B", "Mart")
    assert links_of(front, "container") == {
        "Shop": database_link(shop).page,
        "Mart": database_link(mart).page,
    }
    boxes = links_of(front, "box")
    assert boxes.pop("Contents", "sheet-").startswith("sheet-")
    assert boxes == {
        "sales": schema_link(shop._replace(schema="sales")).page,
        "stg": schema_link(mart._replace(schema="stg")).page,
        "dw": schema_link(mart._replace(schema="dw")).page,
        "Outputs": group_link("Outputs").page,
    }
    assert list(tmp_path.glob("pages/sheet-*")) and not list(tmp_path.glob("pictures/sheet-*"))
    assert broken_links(tmp_path) == []


def test_a_process_s_label_is_a_link_whatever_its_name(store, tmp_path):
    names = ["etl/scripts/load.sql", '"><b id="x">', "tab\tbed"]
    put(store, "f", *(flow("a.x", f"b{number}.x", name) for number, name in enumerate(names)))
    publish(store, tmp_path, config=LEVELS)
    labels = links_of(tmp_path / "pages" / "level-table.html", "label")
    assert sorted(labels.values()) == sorted(process_link(name).page for name in names)


def test_a_job_s_picture_leads_to_its_steps_and_what_they_run(tmp_path):
    lineage = Lineage(str(tmp_path / "store.db"))
    lineage.load(resource("examples", "bakery-web"), system="Bakery")
    lineage.publish(tmp_path / "site", png="levels")
    page = tmp_path / "site" / "pages" / f"{process_link('Nightly').page}.html"
    assert "Steps of Nightly" in text_of(page)
    boxes = links_of(page, "box")
    assert len(boxes) == page.read_text("utf-8").count('<g class="box"') > 2
    assert broken_links(tmp_path / "site") == []


def test_in_a_large_estate_a_process_leaves_its_picture_to_its_only_table(store, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "_LARGE_ESTATE", 2)
    put(store, "f", flow("a.x", "b.x", "One"), flow("a.x", "c.x", "Two"), flow("a.x", "d.x", "Two"))
    publish(store, tmp_path, config=LEVELS)
    one, two = (tmp_path / "pages" / f"{process_link(name).page}.html" for name in ("One", "Two"))
    assert "Its flows are drawn on the page of dbo.b" in text_of(one)
    assert ["<svg" in page.read_text("utf-8") for page in (one, two)] == [False, True]
    publish(store, tmp_path)
    assert (tmp_path / "pictures" / f"{one.stem}.png").exists()


def test_with_png_levels_nightly_leaves_further_pages_to_the_site_but_for_a_named_picture(folder):
    estate.write(folder / "in.csv", 60, 1)
    (folder / "lineage.toml").write_text('[feeds.f]\npath = "in.csv"\n[pictures.all]\nlevel = "column"\n')
    fronts = {f"{level}DataFlow.png" for level in ("System", "Database", "Table", "Column")}
    for png in ("levels", "all", "levels"):
        night = Lineage().nightly(png=png)
        beside = {file.name for file in (folder / "output").glob("*.png")}
        assert beside == {file.name for file in night.pictures if file.parent.name == "output"}
        assert beside == fronts if png == "levels" else beside > fronts
        assert len(list((folder / "output" / "all").glob("*.png"))) > 2
        assert list((folder / "output" / "site" / "pages").glob("sheet-*"))


def test_in_a_large_estate_a_source_shares_the_picture_of_its_only_copy(store, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "_LARGE_ESTATE", 2)
    pairs = ["source copy", "copy mart", "other mart", "forked left", "forked right"]
    put(store, "f", *(flow(*(f"{table}.x" for table in pair.split())) for pair in pairs))

    def sharing(config):
        publish(store, tmp_path, config=config)
        tables = {table for pair in pairs for table in pair.split()}
        return {table for table in tables if "The picture centres on" in text_of(page_of(tmp_path, table))}

    assert sharing(Config()) == set()
    assert sharing(LEVELS) == {"source"}
    texts = (page_of(tmp_path, table).read_text("utf-8") for table in ("source", "copy"))
    shared, own = (text[text.index("<svg") : text.index("</svg>")] for text in texts)
    assert shared == own and shared.count('<g class="box"') == 3
    assert broken_links(tmp_path) == []
