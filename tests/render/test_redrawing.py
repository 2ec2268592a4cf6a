"""Only changed pages are drawn again, and only our own outdated pages are removed."""

import subprocess

import pytest
from PIL import Image

from mssql_lineage.base.errors import RenderError
from mssql_lineage.model.flows import Flow
from mssql_lineage.model.names import Name
from mssql_lineage.render import in_database, local
from mssql_lineage.render.picture import Picture
from mssql_lineage.render.png import png_of
from mssql_lineage.render.record import RECORD_NAME
from tests.helpers import flow, name
from tests.render.drawn import draw, job
from tests.render.test_in_database import run_batch

PICTURE = Picture(("table",), max_side=1000)


def area(schema, process="P"):
    ends = [Name("S", "D", schema, f"t{n}", "x") for n in range(9)]
    return [Flow(ends[0], end, process) for end in ends[1:]]


ESTATE = [each for schema in ("Sales", "Stock", "Tax", "Fleet") for each in area(schema)]


def page(schema):
    return f"TableDataFlow.{schema}.png"


def states(folder):
    files = [file for file in folder.iterdir() if file.name != RECORD_NAME]
    return {file.name: file.stat().st_mtime_ns for file in files}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture(params=["local", "server", "client"])
def render(request, tmp_path, folder):
    """Each of the three writers of a folder."""
    return {
        "local": lambda flows: local.draw(flows, [], PICTURE, folder),
        "server": lambda flows: run_batch(PICTURE, flows, tmp_path, folder),
        "client": lambda flows: in_database.save(run_batch(PICTURE, flows, tmp_path, ""), folder),
    }[request.param]


def test_only_a_changed_damaged_or_missing_page_is_written(render, folder):
    render(ESTATE)
    stock = (folder / page("Stock")).read_bytes()
    (folder / page("Stock")).write_bytes(b"damaged")
    before = states(folder)
    (folder / page("Tax")).unlink()
    render(area("Sales", "Renamed") + ESTATE[8:])
    changed = {file for file, state in states(folder).items() if state != before[file]}
    assert changed == {page("Sales"), page("Stock"), page("Tax")}
    assert (folder / page("Stock")).read_bytes() == stock


def test_our_outdated_pages_go_and_all_other_files_stay(render, folder):
    others = draw(ESTATE, folder, ["table"], format="svg", max_side=1000)
    others += draw(ESTATE, folder, ["table"], process="P", max_side=1000)
    render(ESTATE)
    (folder / page("Mine")).write_bytes(b"looks like a page")
    (folder / page("Tax")).write_bytes(b"annotated by its reader")
    render(area("Sales"))
    kept = {"TableDataFlow.png", page("Mine"), page("Tax"), *(file.name for file in others)}
    assert set(states(folder)) == kept


def test_a_damaged_record_removes_nothing_outside_its_folder(render, folder, tmp_path):
    (folder / "TableDataFlow.x").mkdir()
    (tmp_path / "kept.png").write_bytes(b"mine")
    (folder / RECORD_NAME).write_bytes(b"\xff\xfe junk\nTableDataFlow.x/../../kept.png - -\n")
    render(area("Sales"))
    assert (tmp_path / "kept.png").exists() and (folder / "TableDataFlow.png").exists()


def test_pages_that_the_server_drew_are_removed_by_a_local_run(tmp_path, folder):
    run_batch(PICTURE, ESTATE, tmp_path, folder)
    assert len(states(folder)) == 5
    local.draw(area("Sales"), [], PICTURE, folder)
    assert set(states(folder)) == {"TableDataFlow.png"}


def test_a_page_has_the_same_pixels_here_and_on_the_server(tmp_path, folder):
    def pixels(file):
        with Image.open(file) as image:
            return image.size, image.convert("RGB").tobytes()

    run_batch(PICTURE, ESTATE, tmp_path, folder)
    files = local.draw(ESTATE, [], PICTURE, tmp_path / "local")
    assert len(files) == 5 and all(pixels(file) == pixels(folder / file.name) for file in files)


def test_byte_code_draws_and_plans_as_the_sources_do(folder, monkeypatch):
    local.draw(ESTATE, [], PICTURE, folder / "compiled")
    monkeypatch.setattr(local.byte_code, "supply", lambda rscript, scratch: None)
    local.draw(ESTATE, [], PICTURE, folder / "sourced")
    compiled, sourced = (
        {file.name: file.read_bytes() for file in (folder / each).iterdir()}
        for each in ("compiled", "sourced")
    )
    assert len(compiled) == 6 and compiled == sourced


def test_pixels_that_were_cut_short_are_refused(tmp_path):
    (tmp_path / "page.tiff").write_bytes(b"II*\0" + bytes(100))
    with pytest.raises(RenderError, match="did not write a whole page"):
        png_of(tmp_path / "page.tiff", 10, 10)


def test_many_small_jobs_share_one_start_of_r_for_each_core(folder, monkeypatch):
    local.draw(ESTATE, [], PICTURE, folder / "after-compiling")
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda line, **how: commands.append(line) or start(line, **how))
    monkeypatch.setattr(local, "cores", lambda: 2)
    flows = [flow(f"t{n}.x", f"t{n + 1}.x") for n in range(12)]
    jobs = [job(flows, folder, ["table"], focus=name(f"t{n}"), depth=1, format="svg") for n in range(12)]
    drawn = local.draw_many(jobs)
    assert sum(str(word).endswith("local.R") for line in commands for word in line) == 2
    for n, (file,) in enumerate(drawn):
        assert f"to and from S.D.dbo.t{n} within" in file.read_text(encoding="utf-8")
