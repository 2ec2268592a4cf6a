from pathlib import Path

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions
from tests.code_inputs.inputs import SHOP, classic, dacpac, databases_of, files_of, gather, sdk, write

pytestmark = pytest.mark.usefixtures("folder")


def reference(path, kind="ProjectReference", **values):
    inside = "".join(f"<{key}>{value}</{key}>" for key, value in values.items())
    return f'<{kind} Include="{path}">{inside}</{kind}>'


@pytest.mark.parametrize("path", ["p", "p/My-DW.sqlproj"])
def test_a_classic_project_gives_what_it_lists_in_the_order_of_a_deployment(path):
    items = r"""<PostDeploy Include="post.sql" /><Build Include="TABLES\a%20%28x%29.sql" />
        <None Include="seed.sql" />
        <Build Include="Views\*.sql" Exclude="Views\old.sql" /><PreDeploy Include="pre.sql" />
        <Build Include="gone.sql" /><Build Include="Clr.cs" /><None Include="notes.sql" />"""
    names = ("Tables/a (x)", "Views/v", "Views/old", "pre", "seed", "notes", "bin/copy")
    write({f"p/{name}.sql": "PRINT 1" for name in names} | {"p/post.sql": ":r .\\seed.sql"})
    write({"p/My-DW.sqlproj": classic(items).encode("utf-16")})
    scripts, folder = gather(path)
    assert [s.file for s in scripts] == ["pre.sql", "Tables/a (x).sql", "Views/v.sql", "post.sql", "seed.sql"]
    assert {script.database for script in scripts} == {"My-DW"}
    assert list(map(str, folder.problems)) == ["My-DW.sqlproj: gone.sql is missing."]
    assert folder.remarks[0].endswith("2 (notes.sql, Views/old.sql).")


def test_an_sdk_project_builds_all_that_it_does_not_take_out():
    items = '<Build Remove="old\\**" /><None Include="n.sql" /><PostDeploy Include="a.sql" />'
    write({f"p/{name}.sql": "PRINT 1" for name in ("t/x", "old/y/x", "n", "b", "obj/x")})
    write({"p/P.sqlproj": sdk(items), "p/a.sql": ":r b.sql"})
    assert files_of("p") == ["t/x.sql", "a.sql", "b.sql"]
    assert set(databases_of("p", database="Given").values()) == {"Given"}


def test_a_given_variable_beats_the_projects_default():
    items = "".join(reference(n, "SqlCmdVariable", DefaultValue="x", Value="$(SqlCmdVar__1)") for n in "AB")
    write({"P.sqlproj": sdk(items), "a.sql": "PRINT 1"})
    assert gather(".", variables={"b": "y"})[0][0].variables == {"databasename": "P", "a": "x", "b": "y"}


@pytest.mark.parametrize(
    ("values", "given", "database"),
    [
        ({"DatabaseSqlCmdVariable": "Src"}, {}, "Stage"),
        ({"DatabaseSqlCmdVariable": "Src"}, {"SRC": "Live"}, "Live"),
        ({"DatabaseVariableLiteralValue": "Landing"}, {}, "Landing"),
    ],
)
def test_a_referenced_project_is_where_the_reference_leads(values, given, database):
    write({"dw/DW.sqlproj": sdk(reference("..\\s\\Stage.sqlproj", **values)), "s/Stage.sqlproj": sdk()})
    write({"dw/a.sql": "PRINT 1", "s/b.sql": "PRINT 1", "loose/c.sql": "PRINT 1"})
    found = databases_of(".", variables=given, database="Other")
    assert found == {"dw/a.sql": "DW", "s/b.sql": database, "loose/c.sql": "Other"}
    (own,), folder = gather("dw", variables=given)
    assert [(script.file, script.database) for script in folder.referenced_scripts] == [("b.sql", database)]
    assert own.variables.get("src") == (database if "DatabaseSqlCmdVariable" in values else None)


def test_a_reference_to_the_same_database_is_deployed_into_it_even_in_a_circle():
    write({"a/A.sqlproj": sdk(reference("../b/B.sqlproj")), "b/B.sqlproj": sdk(reference("../a/A.sqlproj"))})
    write({"a/a.sql": "PRINT 1", "b/b.sql": "PRINT 1"})
    found = sorted((script.file, script.database) for script in gather(".")[0])
    assert found == [("a/a.sql", "A"), ("a/a.sql", "B"), ("b/b.sql", "A"), ("b/b.sql", "B")]


def test_a_referenced_dacpac_lends_its_definitions_and_a_missing_one_is_named():
    names = ("Shop", "Gone", "master")
    items = "".join(reference(f"{n}.dacpac", "ArtifactReference", DatabaseSqlCmdVariable=n) for n in names)
    write({"P.sqlproj": sdk(items), "a.sql": "PRINT 1"})
    dacpac("Shop.dacpac")
    folder = gather(".")[1]
    assert {script.database for script in folder.referenced_scripts} == {"Shop"}
    assert [remark.split(" is ")[0] for remark in folder.remarks] == ["The reference Gone.dacpac"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<Project>", "not the XML of a project"), ("<a/>", "not a project"), (classic(""), "holds no code")],
)
def test_a_bad_project_is_refused(text, cause):
    write({"P.sqlproj": text})
    with pytest.raises(BadInput, match=cause):
        registry.read(Path("P.sqlproj"), ReadOptions())


def test_a_bad_project_in_a_folder_costs_only_itself():
    write({"a/A.sqlproj": "<<<<<<< HEAD", "a/a.sql": "PRINT 1", "b/B.sqlproj": sdk(), "b/b.sql": "PRINT 1"})
    scripts, folder = gather(".")
    assert ([s.file for s in scripts], [p.file for p in folder.problems]) == (["b/b.sql"], ["a/A.sqlproj"])


def test_a_dacpac_gives_each_object_between_its_deployment_scripts():
    scripts, folder = gather(
        dacpac("x.dacpac", {"postdeploy.sql": "B".encode("utf-16"), "predeploy.sql": "A"})
    )
    texts = {script.file.removeprefix("x.dacpac/"): " ".join(script.text.split()) for script in scripts}
    assert (scripts[0].text, scripts[-1].text, len(scripts), folder.problems) == ("A", "B", 20, {})
    assert {script.database for script in scripts} == {"Shop"}
    assert texts["dbo.Sale"] == (
        "CREATE TABLE [dbo].[Sale] ( [Id] [int] IDENTITY NOT NULL, [Qty] [int] NULL, [Price] [money] NULL, "
        "[Total] AS Qty * Price, [Stamp] [rowversion] NOT NULL ); "
        "GO ALTER TABLE [dbo].[Sale] ADD PRIMARY KEY ([Id]);"
    )
    assert texts["dbo.Odd]Name"].count("HIDDEN") == 2
    assert texts["dbo.Sales"] == "CREATE SYNONYM [dbo].[Sales] FOR dbo.Sale;"
    assert (
        texts["dbo.Big"] == "CREATE VIEW [dbo].[Big] (SaleId) AS SELECT Id FROM dbo.Sales WITH CHECK OPTION;"
    )


def test_an_object_without_its_text_is_a_problem():
    model = SHOP.with_suffix(".xml").read_text(encoding="utf-8").replace('"QueryScript"', '"Other"')
    assert [p.file for p in gather(dacpac("x.dacpac", {"model.xml": model}))[1].problems] == [
        "x.dacpac/dbo.Big"
    ]


@pytest.mark.parametrize(("model", "cause"), [(None, "no model.xml"), ("<a>", "XML that cannot be read")])
def test_a_bad_dacpac_is_refused(model, cause):
    with pytest.raises(BadInput, match=cause):
        gather(dacpac("x.dacpac", {"model.xml": model}))
    write({"x.dacpac": "not a zip"})
    with pytest.raises(BadInput, match="damaged"):
        gather("x.dacpac")
