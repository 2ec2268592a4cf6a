"""The Changes page tells each night as `nightly` did."""

import re

import pytest

from tests.helpers import flow, put, write_mapping
from tests.site.sites import files_of, publish, text_of

STEADY = [flow("a.x", "b.x"), flow("a.y", "b.y")]


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_a_flow_that_came_one_night_and_went_the_next_is_in_both(run, folder, format):
    (folder / "lineage.toml").write_text("[feeds.one]\npath = 'one.csv'\n")
    for flows in (STEADY, [*STEADY, flow("a.brief", "b.x")], STEADY):
        write_mapping(folder / "one.csv", flows)
        assert run("nightly", "--format", format).code == 0
    [page] = (folder / "output" / "site").glob("*changes.*")
    _, went, came, first = re.split(r"\d\d:\d\d UTC", text_of(page))
    assert "1 removed" in went and "brief" in went.partition("Removed flows")[2]
    assert "0 removed" in came and "brief" in came.partition("Added flows")[2]
    assert "First load of the feed “one”: 2 flows." in first and "dbo" not in first


def test_a_large_night_is_counted_whole_but_cut_and_not_drawn(store, tmp_path):
    put(store, "f", *STEADY)
    put(store, "f", *STEADY, *(flow(f"a.c{n}", "b.x") for n in range(501)))
    publish(store, tmp_path / "site")
    said = text_of(tmp_path / "site" / "changes.html")
    assert "501 added" in said and "The first 300 of 501 are listed." in said
    assert [path for path in files_of(tmp_path / "site") if "changes" in path] == ["changes.html"]


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_an_added_flow_links_to_its_code_and_a_removed_one_does_not(run, folder, format):
    (folder / "lineage.toml").write_text(
        "[feeds.one]\npath = 'sql'\ncode_url = 'https://code.example/{file}#L{line}'"
    )
    (folder / "sql").mkdir()
    for code in ("INSERT b (x) SELECT x FROM a;", "\n\nINSERT b (x) SELECT y FROM a;"):
        (folder / "sql" / "Load.sql").write_text(code)
        assert run("nightly", "--format", format, "--png", "levels").code == 0
    [page] = (folder / "output" / "site").glob("*changes.*")
    assert re.findall(r"https://code.example/([\w.#]+)", page.read_text("utf-8")) == ["Load.sql#L3"]
