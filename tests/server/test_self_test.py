"""The steps and verdict of `self-test`.

A script stands in for `docker`, and SQLite and the local R for the server. This proves nothing of them.
"""

import os

import pytest
from PIL import Image

from mssql_lineage.api import self_test
from mssql_lineage.base.errors import RenderError
from mssql_lineage.render import engines
from mssql_lineage.render.comparison import compare
from mssql_lineage.server import connection, doctor, install
from mssql_lineage.server.container import startup
from tests.helpers import flow
from tests.render.drawn import draw

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="The stand-in is a script.")]
TASK = ("self-test", "--accept-eula", "--accept-ml-eula")


@pytest.fixture(autouse=True)
def stand_ins(docker, monkeypatch):
    monkeypatch.setattr(connection, "require_driver", lambda: None)
    monkeypatch.setattr(startup, "make_ready", lambda container, address: "")
    monkeypatch.setattr(install, "install", lambda address, script: None)
    monkeypatch.setattr(doctor, "examine", lambda address, folder: [])
    open_lineage, draw_with = self_test._without_settings, engines.draw
    monkeypatch.setattr(
        self_test, "_without_settings", lambda at: open_lineage("server.db" if "://" in at else at)
    )
    monkeypatch.setattr(engines, "draw", lambda store, picture, to, *_: draw_with(store, picture, to))
    docker.answer(ps="running digest")


def test_it_passes_in_a_container_of_its_own_and_leaves_the_settings(run, docker, folder):
    result = run(*TASK)
    assert result.code == 0, result.out + result.err
    assert "ok      column picture: the same bytes\nVerdict: PASSED" in result.out
    started = docker.words("run")
    assert "--name=mssql-lineage-self-test" in started and "type=volume" not in str(started)
    assert docker.changes()[-3:] == ["run", "stop", "rm"]
    assert not (folder / "lineage.toml").exists()


def test_a_failure_gives_the_step_and_a_report_without_the_password(run, docker, folder, monkeypatch):
    monkeypatch.setattr(startup, "make_ready", lambda container, address: "No libR.so")
    monkeypatch.setattr(self_test.lifecycle, "new_password", lambda: "Secret-123")
    docker.answer(logs="launchpadd was given Secret-123")
    result = run(*TASK)
    assert result.code == 1 and "Verdict: FAILED at start." in result.err
    assert "FAILED  start: No libR.so\n-       install: not tried" in result.out
    assert "launchpadd was given ***" in (folder / "output/self-test/report.txt").read_text()
    assert docker.changes()[-3:] == ["run", "stop", "rm"]


def picture(folder, *flows):
    draw(flows, folder, levels=("table",), format="json")
    return draw(flows, folder, levels=("table",))[0]


def test_pictures_may_differ_in_pixels_but_not_in_what_they_show(tmp_path):
    flows = [flow("a.x", "b.x"), flow("b.x", "c.x")]
    expected, drawn = picture(tmp_path / "local", *flows), picture(tmp_path / "server", *flows)
    with pytest.raises(RenderError, match=r"lacks the box \S*c,"):
        compare(picture(tmp_path / "less", flows[0]), expected)
    with Image.open(expected) as image:
        image.resize((image.width + 9, image.height)).save(drawn)
        assert "in other pixels" in compare(drawn, expected)
        image.resize((image.width * 2, image.height)).save(drawn)
        with pytest.raises(RenderError, match="pixels, and"):
            compare(drawn, expected)
        Image.new("RGB", image.size, "white").save(drawn)
    with pytest.raises(RenderError, match="blank"):
        compare(drawn, expected)
