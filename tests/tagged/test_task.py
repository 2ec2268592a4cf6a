import json

import pytest

from tests.helpers import name


@pytest.mark.parametrize("people", ["file", "server"], indirect=True)
def test_a_classification_reaches_views_tables_and_result_sets_but_no_key(people):
    rows = json.loads(people("tagged", "personal", "--format", "json").out)
    assert [(row["name"]["table"], row["name"]["column"], row["copied"]) for row in rows] == [
        ("Person", "Email", True),
        ("Person", "Mail", True),
        ("Contact", "Address", True),
        ("Show", "Shown", True),
        ("Contact", "Domain", False),
    ]
    assert rows[-1]["source"] == name("Person.Email")._asdict()
    assert [step["column"] for step in rows[-1]["path"]] == ["Email", "Mail", "Domain"]


def test_a_match_alone_leaves_the_other_tags_out(people):
    assert {line.split()[0] for line in people("tagged", "--match", "born").out.splitlines()} == {
        "TAG",
        "born",
    }


def test_an_unknown_tag_fails_and_a_pattern_that_fits_nothing_is_named(people, folder):
    assert people("tagged", "Secret") == (1, "", "There is no tag 'Secret'. The tags are: Personal.\n")
    (folder / "lineage.toml").write_text('[tags]\nSecret = ["*Pasword*"]')
    assert "no column or table that is loaded fits '*Pasword*'" in people("tagged", "Secret").err


def test_unread_code_that_mentions_a_reached_table_is_named(people, folder):
    (folder / "more.sql").write_text("CREATE PROCEDURE dbo.Odd AS INSERT dbo.Out SELECT FROM FROM dw.Contact")
    people("load", "more.sql", "--system", "S", "--database", "D")
    for words in (["tagged"], ["mapping", "--target", "dw", "--output", "m.xlsx"]):
        assert "Contact: in more" in people(*words).err


@pytest.mark.parametrize(
    "form", ["CREATE TABLE dbo.Staff {} WITH {}", "CREATE TABLE dbo.Staff {}\nALTER TABLE dbo.Staff SET {}"]
)
def test_a_temporal_tables_history_holds_a_copy(people, folder, form):
    columns = "(ID int REFERENCES dbo.Person, Pay money)"
    (folder / "t.sql").write_text(
        form.format(columns, "(SYSTEM_VERSIONING = ON (HISTORY_TABLE = [old].[Staff Log]))")
    )
    people("load", "t.sql", "--system", "S", "--database", "D")
    rows = people("tagged", "--match", "Staff.Pay", "--format", "csv").out.splitlines()[2:]
    assert rows == [
        "S,D,old,Staff Log,Pay,Staff.Pay,S.D.dbo.Staff.Pay,S.D.dbo.Staff.Pay > S.D.old.Staff Log.Pay,yes,yes"
    ]
