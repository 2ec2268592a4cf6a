import os
from pathlib import Path

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_INCLUSIONS, MAX_SQL_NESTING
from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions
from tests.code_inputs.inputs import NOT_TEXT, databases_of, files_of, gather, write

pytestmark = pytest.mark.usefixtures("folder")


def empty(*names):
    write({f"dw/{name}": "PRINT 1" for name in names})


def causes(path):
    return [str(problem) for problem in gather(path)[1].problems]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_in_any_encoding_that_ssms_saves(encoding):
    write({"dw/a.SQL": "SELECT Größe FROM [Café €];\r\n".encode(encoding)})
    (script,) = gather("dw/a.SQL")[0]
    assert script[:5] == ("a.SQL", "SELECT Größe FROM [Café €];\r\n", "SQL Server", "dw", "")


def test_a_folder_is_read_in_natural_order_without_hidden_files_or_a_builds_output():
    empty(
        "p10.sql", "P9.sql", "r/1.10/a.sql", "r/1.9/a.sql", ".git/a.sql", "Bin/a.sql", "r/obj/a.sql", "a.txt"
    )
    assert files_of("dw") == ["P9.sql", "p10.sql", "r/1.9/a.sql", "r/1.10/a.sql"]
    assert "Not read, as the output of a build: 1 (Bin)." in gather("dw")[1].remarks


@pytest.mark.skipif(os.name == "nt", reason="Links need rights on Windows.")
def test_a_link_is_read_once_and_a_broken_one_is_a_problem():
    write({"dw/a.sql": "SELECT 1", "other/b.sql": "SELECT 1"})
    for link, target in {"loop": ".", "up": "..", "out": "../other", "c.sql": "a.sql", "d.sql": "no"}.items():
        Path("dw", link).symlink_to(target)
    assert files_of("dw") == ["a.sql", "d.sql", "out/b.sql"]
    assert causes("dw") == ["d.sql: it is not a file."]


def test_an_unreadable_file_is_a_problem_in_a_folder_and_a_failure_alone():
    write({"dw/a.sql": NOT_TEXT, "dw/b.sql": "SELECT 1"})
    assert causes("dw") == ["a.sql: it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."]
    with pytest.raises(BadInput, match="is not text"):
        gather("dw/a.sql")


def test_a_folder_without_code_is_refused():
    empty("a.csv", "bin/a.sql")
    with pytest.raises(BadInput, match="holds no code"):
        registry.read(Path("dw"), ReadOptions())


@pytest.mark.parametrize(
    ("text", "given", "database"),
    [
        ("", "", "dw"),
        ("USE Sales", "Given", "Given"),
        ("USE master\nGO\nuse [Sa]]les];\nUSE [SA]]LES]", "", "Sa]les"),
        (':setvar Db "Sales"\r\nUSE [$(db)]', "", "Sales"),
        ("USE A USE B", "", "dw"),
        ("-- USE A\n/* /* */ USE B */ PRINT 'USE C' SELECT [use d] OPTION (USE HINT('x'))", "", "dw"),
    ],
)
def test_the_database_is_the_given_one_else_the_only_one_in_use_else_the_folder(text, given, database):
    write({"dw/a.sql": "PRINT 1", "dw/b.sql": text})
    scripts, folder = gather("dw", database=given)
    assert scripts[0].database == database
    assert [f"is put in '{database}'" in remark for remark in folder.remarks] == [True] * (not given)


def test_an_included_file_is_read_where_its_variables_and_database_are_set():
    main = 'USE One\n:setvar Dir parts\n:R ".\\$(Dir)\\My Load.sql" -- note\nUSE Two\n--:r no.sql\n'
    write({"dw/z.sql": main, "dw/Parts/my load.sql": ":r $(Dir)\\b.sql", "dw/Parts/b.sql": "PRINT 1"})
    assert databases_of("dw") == {"z.sql": "dw", "Parts/my load.sql": "One", "Parts/b.sql": "One"}
    assert causes("dw") == []


def test_a_file_included_again_is_read_again_only_if_that_changes_its_meaning():
    main = "".join(f":setvar T {table}\n:r copy.sql\n:r same.sql\n" for table in "aba")
    write({"dw/main.sql": main, "dw/copy.sql": "DELETE $(T)", "dw/same.sql": "DELETE c"})
    read = [(script.file, script.variables["t"]) for script in gather("dw")[0][1:]]
    assert read == [("copy.sql", "a"), ("same.sql", "a"), ("copy.sql", "b")]


def test_a_file_of_settings_acts_on_the_script_that_includes_it():
    write({"dw/main.sql": "USE A\r\n:r set.sql\r\nDELETE $(T)", "dw/set.sql": ":setvar T t\nUSE B"})
    main = gather("dw/main.sql")[0][0]
    assert (main.text, main.variables) == ("USE A\nUSE [B];\nDELETE $(T)", {"t": "t"})


def test_an_include_that_cannot_be_followed_is_a_problem_at_its_line():
    write({"dw/a.sql": ":r a.sql\n:r no.sql\n:r ..\\b.sql\n:r C:\\b.sql", "b.sql": "PRINT 1"})
    assert files_of("dw") == ["a.sql"]
    assert [cause.split(". ")[0] for cause in causes("dw")] == [
        "a.sql, line 2: no.sql is missing.",
        "a.sql, line 3: ../b.sql is outside the loaded folder",
        "a.sql, line 4: C:/b.sql is a full path, which is not followed",
    ]


def test_includes_stop_at_their_limits():
    write({f"deep/f{n}.sql": f":r f{n + 1}.sql\n" * 2 for n in range(MAX_SQL_NESTING + 5)})
    assert "nested deeper than the limit" in causes("deep/f0.sql")[0]
    often = "".join(f":setvar N {n}\n:r b.sql\n" for n in range(MAX_INCLUSIONS + 1))
    write({"wide/a.sql": often, "wide/b.sql": "PRINT 1"})
    assert causes("wide") == ["a.sql, line 2002: b.sql is included more often than the limit of 1,000."]


@pytest.mark.parametrize(
    ("applied", "skipped"),
    [
        (["z/V1__a.sql", "V1.2__b.sql", "B1_2__b.sql", "V1.10__c.sql", "R__v.sql"], ["U1.2__b.sql"]),
        (["Script0002 - Add.sql", "Script0010 - Drop.sql"], ["Rollback/old view.sql"]),
        (["1_a.up.sql", "2_b_up.sql", "3_drill_down.sql"], ["1_a.down.sql", "2_b_down.sql"]),
        (["001_a.sql", "002_b.sql"], ["002_b_rollback.sql"]),
        (["2024_01_a/up.sql", "2024_02_b/up.sql"], ["2024_02_b/down.sql"]),
    ],
)
def test_migrations_are_read_in_their_order_and_never_undone(applied, skipped):
    empty(*applied, *skipped)
    scripts, folder = gather("dw")
    assert [(script.file, script.migration) for script in scripts] == [(file, True) for file in applied]
    assert skipped[0] in folder.remarks[0]


def test_the_format_overrules_what_names_suggest():
    write(
        {
            "a/V1__a.sql": "PRINT 1",
            "a/U1__a.sql": "PRINT 1",
            "b/create.sql": "PRINT 1",
            "b/3rdParty.sql": "PRINT 1",
        }
    )
    assert [script.migration for script in gather("a", format="tsql")[0]] == [False, False]
    assert [script.migration for script in gather("b")[0]] == [False, False]
    assert [script.migration for script in gather("b", format="migrations")[0]] == [True, True]


def test_a_migration_loses_its_undo_section_and_its_placeholders_become_variables():
    write({"dw/001.sql": "DELETE ${a}.$B$.[x$y$]\n-- +goose Down\nDROP TABLE t"})
    assert gather("dw", variables={"b": "dbo"})[0][0].text == "DELETE $(a).$(B).[x$y$]\n"
