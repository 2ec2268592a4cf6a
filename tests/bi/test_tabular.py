"""Tabular models give the same lineage in each saved form, and a bad file is named with its cause."""

import json
import sys
import tracemalloc
from io import BytesIO

import pytest

from mssql_lineage.model.names import Name
from mssql_lineage.readers import registry
from mssql_lineage.readers.bi.tabular import backup
from mssql_lineage.readers.options import ReadOptions
from tests.bi import saved_forms as forms

OLD_SECTION = f'section Section1;\nshared #"Sale\'s" = {forms.QUERY};'


def read(path, options=None):
    return registry.read(path, options or ReadOptions(format="tabular"))


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def pbix(data_model, **more):
    return forms.zipped({"DataModel": data_model, **more})


def links(reading):
    def short(name):
        return ".".join(filter(None, name[1:]))

    return {
        f"{short(f.source)} {'>' if f.kind == 'direct' else '~'} {short(f.target)}" for f in reading.flows
    }


def lineage(reading):
    assert reading.problems == []
    return {flow[:5] for flow in reading.flows}, {each[:4] for each in reading.objects}


def test_a_model_has_flows_from_its_source_to_its_measures_and_no_auto_date_table(tmp_path):
    reading = read(saved(tmp_path / "M.bim", forms.bim()))
    assert links(reading) == {
        "Shop.dbo.Sale.Net > M.Sale's.Amount",
        "Shop.dbo.Sale.Sold On > M.Sale's.Day",
        "M.Sale's.Amount > M.Sale's.Half",
        "M.Sale's.Amount > M.Sale's.Total",
        "M.Sale's.Day > M.Sale's.Latest",
        "M.Sale's.Amount ~ M.Sale's",
    }
    assert [(each.name.column, *each[1:4]) for each in reading.objects] == [
        ("", "table", "", "One row a sale"),
        ("Amount", "column", "decimal", "No tax"),
        ("Day", "column", "dateTime", ""),
        ("Half", "column", "double", ""),
        ("Total", "measure", "", ""),
        ("Latest", "measure", "", ""),
    ]
    assert "LocalDateTable" not in repr(reading)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("M.bim", lambda: forms.bim().encode("utf-16")),
        ("M.pbit", lambda: forms.zipped({"DataModelSchema": forms.bim().encode("utf-16le")})),
        ("M.pbix", lambda: pbix(forms.backup(forms.metadata()))),
        ("M.pbix", lambda: pbix(forms.packed(forms.backup(b"SQLite format 3\0" * 9 + forms.metadata())))),
        ("M.pbix", lambda: pbix(forms.packed(forms.backup(forms.metadata()), size=4100))),
        ("M.pbix", lambda: pbix(forms.packed_by_threads(forms.backup(forms.metadata())))),
        (
            "M.pbix",
            lambda: pbix(
                forms.backup(forms.metadata((1, "SELECT * FROM [Sale's]"))),
                DataMashup=forms.mashup(OLD_SECTION),
            ),
        ),
    ],
)
def test_each_file_gives_the_same_lineage(tmp_path, file, content):
    expected = lineage(read(saved(tmp_path / "plain/M.bim", forms.bim())))
    assert lineage(read(saved(tmp_path / file, content()))) == expected


@pytest.mark.parametrize(
    ("loaded", "changed"),
    [
        ("", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
        ("M.SemanticModel", lambda text: text.replace("\t", "  ")),
        ("M.SemanticModel/definition", lambda text: text.replace("\t", "    ")),
        ("M.SemanticModel/definition/model.tmdl", lambda text: text.replace("\n\t", "\r\t")),
        ("M.SemanticModel/definition/tables/Sales.tmdl", str),
        ("P.pbip", str),
    ],
)
def test_tmdl_gives_it_too_from_any_of_its_paths(tmp_path, loaded, changed):
    expected = lineage(read(saved(tmp_path / "M.bim", forms.bim())))
    project = tmp_path / "project"
    forms.write_tmdl(project / "M.SemanticModel/definition", changed)
    saved(project / "M.SemanticModel/TMDLScripts/Script 1.tmdl", "createOrReplace\n\ttable X\n\t\tcolumn Y")
    saved(project / "P.pbip", json.dumps({"artifacts": [{"report": {"path": "R.Report"}}]}))
    link = {"datasetReference": {"byPath": {"path": "../M.SemanticModel"}}}
    saved(project / "R.Report/definition.pbir", json.dumps(link))
    options = ReadOptions(format="tabular")
    assert lineage(read(project / loaded, options)) == expected
    fields = options.shared.models.at(project / "M.SemanticModel")
    assert fields.find("sale's", "Day", "Date Hierarchy", "Year") == Name(
        "Power BI", "M", "", "Sale's", "Day"
    )


def test_objects_have_their_lines(tmp_path):
    saved(tmp_path / "A.bim", forms.bim())
    forms.write_tmdl(tmp_path / "B")
    objects = read(tmp_path).objects
    assert len(objects) == 12
    for each in objects:
        line = (tmp_path / each.file).read_text().splitlines()[each.line - 1]
        assert (each.name.column or "Sale") in line or "calculated" in line


def with_source(source, **more):
    return forms.bim(forms.tmsl(source) | more)


@pytest.mark.parametrize(
    ("connection", "table"),
    [
        ({"connectionString": "Provider=SQLNCLI11;Server=S;Database=D;Password=hunter2"}, ("S", "D", "dbo")),
        (
            {"connectionDetails": {"protocol": "tds", "address": {"server": "S", "database": "D"}}},
            ("S", "D", "dbo"),
        ),
        ({"connectionString": "Provider=OraOLEDB.Oracle;Data Source=u/hunter2@S"}, ("S", "(default)", "")),
    ],
)
def test_a_query_partition_is_sql_on_its_data_source(tmp_path, connection, table):
    source = {"query": 'SELECT a + b AS NetAmount, c AS "Sold On" FROM t WHERE d = 1', "dataSource": "X"}
    reading = read(saved(tmp_path / "M.bim", with_source(source, dataSources=[{"name": "X", **connection}])))
    found = {(f.source.column, f.target.column) for f in reading.flows if f.source[:3] == table}
    assert found == {("a", "Amount"), ("b", "Amount"), ("c", "Day"), ("d", "")}
    assert reading.problems == []
    assert "hunter2" not in repr(reading)


@pytest.mark.parametrize(
    ("expression", "link"),
    [
        ('Sql.Database("S", "Lake")', "Lake.gold.Fact.NetAmount > M.Sale's.Amount"),
        ('AnalysisServices.Database("powerbi://x", "Other")', "Other.Fact.NetAmount > M.Sale's.Amount"),
    ],
)
def test_an_entity_is_a_table_of_its_expression(tmp_path, expression, link):
    source = {"type": "entity", "entityName": "Fact", "schemaName": "gold", "expressionSource": "Q"}
    text = with_source(source, expressions=[{"name": "Q", "expression": expression}])
    assert link in links(read(saved(tmp_path / "M.bim", text)))


def test_a_data_source_in_tmdl_has_properties_after_its_json(tmp_path):
    text = (
        "dataSource SQL/x\n\tconnectionDetails =\n\t\t\t{\n\t\t\t}\n\t\tprotocol: tds\n\t\taddress\n"
        "\t\t\tserver: S\n\t\t\tdatabase: D\ntable T\n\tcolumn C\n\t\tsourceColumn: a\n"
        "\tpartition p = query\n\t\tsource\n\t\t\tquery = SELECT a FROM t\n\t\t\tdataSource: SQL/x\n"
    )
    assert links(read(saved(tmp_path / "M/model.tmdl", text))) == {"D.dbo.t.a > M.T.C"}


def test_an_incremental_refresh_is_read_from_its_policy(tmp_path):
    model = forms.tmsl({"type": "policyRange"})
    model["tables"][0]["refreshPolicy"] = {"sourceExpression": forms.QUERY}
    assert "Shop.dbo.Sale.Net > M.Sale's.Amount" in links(read(saved(tmp_path / "M.bim", forms.bim(model))))


def test_models_of_one_name_do_not_merge(tmp_path):
    for file in ("a/M.bim", "b/M.bim", "c/Model.bim"):
        saved(tmp_path / file, forms.bim())
    saved(tmp_path / "c/Sales.smproj", "<Project/>")
    reading = read(tmp_path)
    assert {each.name.database for each in reading.objects} == {"M", "M (b/M.bim)", "Sales"}
    assert reading.remarks == ["Two models are called M, so one is loaded as M (b/M.bim)."]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("M.pbix", lambda: b".pfile\0\0", "is encrypted"),
        ("M.pbix", lambda: b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("M.pbix", lambda: pbix(forms.backup(forms.metadata()))[:-40], "damaged or cut short"),
        ("M.pbix", lambda: pbix(forms.backup(forms.metadata())).replace(b"Half", b"Calf"), "damaged"),
        ("M.pbix", lambda: pbix(forms.packed(forms.backup(forms.metadata()))[:-40]), "damaged or cut short"),
        ("M.pbix", lambda: pbix(forms.backup(forms.metadata()[:-40])), "damaged or cut short"),
        ("M.pbix", lambda: pbix(forms.backup(b"<Load/>")), "too old"),
        ("M.pbix", lambda: pbix(forms.backup(b"", "<EncryptionFlag>true")), "is encrypted"),
        ("M.pbix", lambda: pbix(b"x" * 200), "unknown way"),
        ("M.pbit", lambda: forms.zipped({"a.txt": ""}), "no Power BI model or report"),
        ("M.pbit", lambda: forms.zipped({"DataModelSchema": "{}"}), "no tabular model"),
        ("M.bim", lambda: '<Batch xmlns="http://schemas.microsoft.com/analysisservices"/>', "below 1200"),
        ("M.bim", lambda: forms.bim()[:-40], "damaged or cut short, at line"),
        ("M.bim", lambda: '{"model": {"tables": [1]}}', "`tables` should be a list of objects"),
        ("M.bim", lambda: "[" * 100_000, "nested too deeply"),
        ("M.bim", lambda: "", "is empty"),
        ("M/model.tmdl", lambda: "table T\n\tmeasure X = ```\n\t\t1", "seems cut short"),
        ("M/model.tmdl", lambda: "table T\ncolumn X", "line 2 has a column outside any table"),
        ("M/model.tmdl", lambda: "Not Found", "line 1 is not TMDL"),
        ("M/model.tmdl", lambda: "<<<<<<< a\ntable T\n=======\n>>>>>>> b", "merge conflict"),
    ],
)
def test_a_bad_file_is_a_problem_and_costs_only_itself(tmp_path, file, content, cause):
    saved(tmp_path / "Good.bim", forms.bim())
    saved(tmp_path / file, content())
    reading = read(tmp_path)
    [problem] = reading.problems
    assert (problem.file, cause in problem.cause) == (file, True), problem
    [flow, *_] = reading.flows
    assert reading.keeps(flow._replace(evidence=flow.evidence._replace(file=file)))
    assert not reading.keeps(flow)


@pytest.mark.parametrize("loaded", ["M", "M/model.tmdl", "M/tables/Dates.tmdl"])
def test_a_damaged_tmdl_file_keeps_the_whole_model(run, folder, loaded):
    forms.write_tmdl(folder / "M")
    assert "6 added, 0 removed" in "".join(run("load", loaded)[1:])
    saved(folder / "M/expressions.tmdl", "")
    again = "".join(run("load", loaded)[1:])
    assert "expressions.tmdl: it is empty" in again
    assert " 0 removed" in again


def test_without_xpress9_the_other_forms_load(tmp_path, monkeypatch):
    saved(tmp_path / "A.pbix", pbix(forms.packed(forms.backup(forms.metadata()))))
    saved(tmp_path / "B.bim", forms.bim())
    monkeypatch.setitem(sys.modules, "xpress9", None)
    reading = read(tmp_path)
    assert ["xpress9" in each.cause for each in reading.problems] == [True]
    assert len(reading.flows) == 6


def test_row_data_is_not_held_and_has_a_limit(tmp_path, monkeypatch):
    data = forms.packed(forms.backup(bytes(20_000_000) + forms.metadata()), size=2**20)
    tracemalloc.start()
    found = list(backup.databases(BytesIO(data)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == [forms.metadata()]
    assert peak < 8_000_000
    monkeypatch.setattr(backup, "MAX_BACKUP_BYTES", 10_000_000)
    [problem] = read(saved(tmp_path / "M.pbix", pbix(data))).problems
    assert "over the limit of 10 MB" in problem.cause
