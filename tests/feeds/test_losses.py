"""Losing flows, encodings, and Ctrl-C."""

import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import decoded
from mssql_lineage.cli import main
from mssql_lineage.feeds import loader
from tests.code_inputs.inputs import write

pytestmark = pytest.mark.usefixtures("folder")

PARTS = ("server", "database", "schema", "table", "column")
HEADER = ",".join(f"{side}.{part}_name" for side in ("source", "target") for part in PARTS) + "\n"
RUSSIAN = {
    "a.sql": "INSERT dbo.b (Имя) SELECT Имя FROM dbo.a",
    "a.csv": HEADER + "S,D,s,a,Имя,S,D,s,b,Имя\n",
}


def rows(number):
    write({"m.csv": HEADER + "".join(f"S,D,s,a,c{n},S,D,s,b,c{n}\n" for n in range(number))})


@pytest.mark.parametrize(("left", "warns"), [(5, False), (4, True)])
def test_losing_over_half_warns(left, warns):
    rows(10)
    Lineage().load("m.csv")
    rows(left)
    assert any("loses 6 of its 10 flows (60%)" in each for each in Lineage().load("m.csv").remarks) == warns


@pytest.mark.parametrize(
    ("for_all", "own"), [('max_loss = "20%"', ""), ("", "max_loss = 0.2"), ("max_loss = 0", "max_loss = 20")]
)
def test_max_loss_refuses_until_forced(for_all, own):
    write({"lineage.toml": f'{for_all}\n[feeds.m]\npath = "m.csv"\n{own}'})
    for number in (10, 8):
        rows(number)
        assert not Lineage().refresh().failed
    rows(6)
    assert "max_loss allows 20%" in Lineage().refresh().failed["m"]
    with pytest.raises(BadInput, match="would lose 2 of its 8"):
        Lineage().load("m.csv")
    assert Lineage().feeds()[0].flows == 8
    assert Lineage().refresh(force=True).loaded[0].flows == 6


@pytest.mark.parametrize("value", ["1", "-0.1", '"120%"', "true", "nan"])
def test_max_loss_must_be_a_share(value):
    write({"lineage.toml": f"max_loss = {value}"})
    with pytest.raises(BadInput, match="max_loss must be a share"):
        Lineage().refresh()


@pytest.mark.parametrize("file", RUSSIAN)
def test_another_code_page_is_named_or_warned_of(file):
    write({file: RUSSIAN[file].encode("cp1251")})
    assert any(file in each and "--encoding" in each for each in Lineage().load(file).remarks)
    assert not any("--encoding" in each for each in Lineage().load(file, encoding="Windows-1251").remarks)
    write({file: RUSSIAN[file], "lineage.toml": f'[feeds.a]\npath = "{file}"\nencoding = "cp1251"'})
    assert Lineage().load(file)[1:4] == (1, 0, 0)
    write({file: RUSSIAN[file].encode("cp1251")})
    assert Lineage().refresh().loaded[0][1:4] == (1, 0, 0)


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_unicode_files_beside_those_of_a_code_page_are_read_too(saved):
    assert decoded("Имя".encode(saved), "f", "cp1251") == ("Имя", False)


@pytest.mark.parametrize("encoding", ["", "cp1252"])
def test_a_file_that_contradicts_its_mark_is_refused(encoding):
    with pytest.raises(BadInput, match="byte-order mark of UTF-8"):
        decoded(b"\xef\xbb\xbfcaf\xe9 x", "f", encoding)


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(encoding):
    rows(1)
    with pytest.raises(BadInput, match="Unknown encoding"):
        Lineage().load("m.csv", encoding=encoding)


@pytest.mark.parametrize(("at", "said"), [("m", "Nothing was changed"), ("n", "after loading 'm'.")])
def test_ctrl_c_says_what_was_changed(monkeypatch, capsys, at, said):
    rows(1)
    write({"lineage.toml": '[feeds.m]\npath = "m.csv"\n[feeds.n]\npath = "m.csv"'})
    load = loader.load

    def interrupted(store, reading, source, feed, *rest, **named):
        if feed == at:
            raise KeyboardInterrupt
        return load(store, reading, source, feed, *rest, **named)

    monkeypatch.setattr(loader, "load", interrupted)
    with pytest.raises(SystemExit, match="130"):
        main(["mssql-lineage", "refresh"])
    assert said in capsys.readouterr().err
