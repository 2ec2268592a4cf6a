"""The forms that pipelines are saved in, and what a user does with them."""

import json

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.model.names import Name
from tests.pipelines.building import (
    COMMON,
    SCHEMA,
    activity,
    calls,
    causes,
    copy,
    csv,
    dataset,
    execute,
    expression,
    flows,
    mapped,
    on_sql,
    pipeline,
    read,
    read_path,
    reference,
    save,
    script,
    service,
    table,
)
from tests.review.conftest import repo  # noqa: F401

MOVE = copy(table("a"), table("b"), translator=mapped(z="x"))
IN_VAULT = service("SqlServer", connectionString={"type": "AzureKeyVaultSecret", "secretName": "s"})
SETTINGS = '[feeds.etl]\npath = "etl"\nsystem = "here"\ndatabase = "db"\n'


def put(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1))


def template(resources, **parameters):
    listed = [
        {
            "name": f"[concat(parameters('factoryName'), '/{path.partition('/')[2]}')]",
            "type": f"Microsoft.DataFactory/factories/{path.partition('/')[0]}s",
            "properties": properties,
        }
        for path, properties in resources.items()
    ]
    return {
        "$schema": "http://schema.management.azure.com/schemas/2015-01-01/deploymentTemplate.json#",
        "parameters": {"factoryName": {"type": "string"}, **parameters},
        "resources": listed,
    }


@pytest.mark.parametrize("is_linked", [False, True])
def test_an_export_with_its_parameters(tmp_path, is_linked):
    sql = {"linkedService/Sql": service("SqlServer", connectionString="[parameters('text')]")}
    moving = copy(table("[[a]"), table("b"), translator=mapped(z="x"))
    parts, secure = [COMMON | sql, {"pipeline/Load": pipeline(moving)}], {"type": "secureString"}
    values = {"factoryName": {"value": "shop"}, "text": {"value": "Data Source=prod;Initial Catalog=dw"}}
    if is_linked:
        for at, each in enumerate(parts):
            put(tmp_path / f"linkedTemplates/ArmTemplate_{at}.json", template(each, text=secure))
        put(tmp_path / "linkedTemplates/ArmTemplateParameters_master.json", {"parameters": values})
    else:
        put(tmp_path / "ARMTemplateForFactory.json", template(parts[0] | parts[1], text=secure))
        put(tmp_path / "ARMTemplateParametersForFactory.json", {"parameters": values})
    reading = read_path(tmp_path)
    assert [each.source for each in reading.flows] == [Name("prod", "dw", "dbo", "a", "x")]
    assert [each.name for each in reading.objects] == [Name("Data Factory", "shop", "", "Load")]


@pytest.mark.parametrize("saved", [{}, {"error": {"code": "NotFound"}}])
def test_an_export_is_not_read_with_defaults_in_place_of_its_parameters(tmp_path, saved):
    put(tmp_path / "ARMTemplateForFactory.json", template(COMMON | {"pipeline/Load": pipeline(MOVE)}))
    put(tmp_path / "ARMTemplateParametersForFactory.json", saved)
    put(tmp_path / "other/pipeline/Wait.json", {"properties": pipeline(activity("Wait", "W"))})
    reading = read_path(tmp_path)
    assert not reading.flows
    assert any("it has no `parameters`" in each.cause for each in reading.problems)


def test_a_gallery_template_with_comments_names_a_connection_by_its_parameter(tmp_path):
    own = COMMON["dataset/Table"] | {"linkedServiceName": {"referenceName": "[parameters('Shop')]"}}
    document = template({"dataset/Table": own, "pipeline/Load": pipeline(MOVE)}, Shop={"type": "string"})
    (tmp_path / "t.json").write_text(json.dumps(document, indent=1).replace("\n", " // why\n", 1))
    assert read_path(tmp_path / "t.json").flows[0].source == Name("Shop", "(default)", "dbo", "a", "x")


def test_a_template_of_fabric(tmp_path):
    own = {"name": "Load", "type": "pipelines", "properties": pipeline(activity("Wait", "W"))}
    put(tmp_path / "t.json", template({}) | {"resources": [own]})
    assert [each.name for each in read_path(tmp_path).objects] == [Name("Fabric", tmp_path.name, "", "Load")]


def test_one_pipeline_is_loaded_with_the_datasets_beside_it(tmp_path):
    save(
        tmp_path, {"pipeline/Load": pipeline(MOVE), "pipeline/Other": pipeline(copy(table("b"), table("c")))}
    )
    assert flows(read_path(tmp_path / "pipeline/Load.json")) == {"a.x > b.z"}


def test_the_azure_cli_leaves_out_the_wrapper(tmp_path):
    put(save(tmp_path, {}) / "pipeline/Load.json", pipeline(MOVE))
    put(tmp_path / "dataset/Table.json", COMMON["dataset/Table"])
    assert flows(read_path(tmp_path)) == {"a.x > b.z"}


def test_a_broken_pipeline_that_is_named_is_refused(tmp_path):
    path = save(tmp_path, {"pipeline/Load": pipeline(MOVE)}) / "pipeline/Load.json"
    path.write_text(path.read_text()[:200])
    with pytest.raises(BadInput, match=r"Load.json: line \d+, column \d+: bad JSON"):
        read_path(path)


def test_other_json_is_passed_over_in_silence(tmp_path):
    (tmp_path / "schema.sql").write_text(SCHEMA)
    for name, text in {
        "dataset/a": "{",
        "pipeline/b": '{"steps": []}',
        "c": "",
        "d": '{"activities": [1]}',
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.json").write_text(text)
    reading = read_path(tmp_path)
    assert (reading.problems, reading.remarks) == ([], [])


def test_a_fabric_workspace(tmp_path):
    def item(folder, key):
        name, _, kind = folder.partition(".")
        put(
            tmp_path / folder / ".platform",
            {"metadata": {"type": kind, "displayName": name}, "config": {"logicalId": key}},
        )

    def side(name):
        store = {
            "name": "x",
            "properties": service("DataWarehouse", artifactId="id-1", endpoint="long.example.com"),
        }
        own = {
            "type": "DataWarehouseTable",
            "linkedService": store,
            "typeProperties": {"schema": "dbo", "table": name},
        }
        return {"datasetSettings": own}

    for folder, key in {
        "db.Warehouse": "id-1",
        "Child.DataPipeline": "id-2",
        "Main.DataPipeline": "id-3",
    }.items():
        item(folder, key)
    (tmp_path / "db.Warehouse/tables.sql").write_text(SCHEMA)
    moving = activity("Copy", "Copy", source=side(expression("@pipeline().parameters.t")), sink=side("b"))
    put(tmp_path / "Child.DataPipeline/pipeline-content.json", {"properties": pipeline(moving, t=None)})
    calling = activity("InvokePipeline", "Run", pipelineId="ID-2", parameters={"t": "a"})
    put(tmp_path / "Main.DataPipeline/pipeline-content.json", {"properties": pipeline(calling)})
    daily = {"type": "Daily", "times": ["05:00"], "localTimeZoneId": "UTC"}
    put(tmp_path / "Main.DataPipeline/.schedules", {"schedules": [{"enabled": True, "configuration": daily}]})
    reading = read_path(tmp_path)
    assert (flows(reading), causes(reading)) == ({"a.x > b.x", "a.y > b.y"}, [])
    assert calls(reading) == {("Main / Run", f"Fabric.{tmp_path.name}.Child")}
    assert [each.schedules for each in reading.objects if each.process == "Main"] == [
        ("every day at 05:00 UTC",)
    ]


def test_a_sql_pool_is_a_database_of_the_feed(tmp_path):
    call = activity(
        "SqlPoolStoredProcedure", "P", more={"sqlPool": {"referenceName": "pool"}}, storedProcedureName="p"
    )
    assert calls(read(tmp_path, call)) == {("Load / P", "here.pool.dbo.p")}


def test_a_linked_service_takes_parameters(tmp_path):
    sql = service("SqlServer", connectionString="Server=s;Database=@{linkedService().d}") | {
        "parameters": {"d": {}}
    }
    running = script("INSERT t (x) SELECT y FROM u")
    running["linkedServiceName"]["parameters"] = {"d": expression("@pipeline().parameters.d")}
    reading = read(tmp_path, running, more={"linkedService/Sql": sql}, d="dw")
    assert reading.flows[0].source == Name("s", "dw", "dbo", "u", "y")


def test_a_connection_in_key_vault_is_never_a_false_nothing_and_an_alias_joins_it(folder, run):
    save(folder / "etl", {"pipeline/Load": pipeline(MOVE), "linkedService/Sql": IN_VAULT})
    (folder / "lineage.toml").write_text(SETTINGS)
    alias = '[database_aliases] "here/db" = ["Sql/(default)"]'
    first = run("refresh")
    assert alias in first.out + first.err
    assert "is in Key Vault" in "".join(run("impact", "here.db.dbo.a.x")[1:])
    (folder / "lineage.toml").write_text(SETTINGS + alias.replace("] ", "]\n", 1))
    assert "Key Vault" not in "".join(run("refresh")[1:])
    assert "Load / Copy" in run("impact", "here.db.dbo.a.x").out


def test_secrets_are_never_stored_nor_printed(folder, run):
    secret = "Zq9hunter2"
    text = f"Server=here;Database=db;User ID=u;Password={secret}"
    more = {
        "linkedService/Sql": service("SqlServer", connectionString={"type": "SecureString", "value": text}),
        "linkedService/Lake": service(
            "AzureBlobStorage", sasUri=f"https://l.blob.core.windows.net/?sig={secret}"
        ),
        "linkedService/Api": service("HttpServer", url=f"https://u:{secret}@example.com/v1?code={secret}"),
        "linkedService/Ora": service("Oracle", connectionString=f"host=u/{secret}@ora"),
        "dataset/Api": dataset("RestResource", "Api", relativeUrl=f"rows?key={secret}"),
        "dataset/Ora": dataset("OracleTable", "Ora", table="t"),
        "dataset/F": csv(expression("@pipeline().parameters.apiToken")),
    }
    given = {"password": {"value": secret}, "other": {"value": {"type": "SecureString", "value": secret}}}
    activities = [
        *(copy(reference(name), table("b"), name) for name in ("Api", "Ora", "F")),
        copy(
            reference("Ora"), table("b"), "Bad", source={"oracleReaderQuery": f"SELECT ( '{secret}' FROM t"}
        ),
        script(f"CREATE LOGIN l WITH PASSWORD = '{secret}'"),
        script(f"INSERT b (x) SELECT x FROM OPENROWSET('p', '{text}', 'SELECT x FROM t')", "Remote"),
        on_sql("SqlServerStoredProcedure", "P", storedProcedureName="p", storedProcedureParameters=given),
        activity("WebActivity", "W", url=f"https://example.com/{secret}", body=f"@concat('{secret}'"),
    ]
    save(folder / "etl", more | {"pipeline/Load": pipeline(*activities, apiToken=secret)})
    loaded = run("load", "etl")
    stored = b"".join(each.read_bytes() for each in folder.glob("lineage.db*"))
    assert loaded.code == 0 and b"example.com" in stored
    assert secret.lower() not in (loaded.out + loaded.err + stored.decode("latin-1")).lower()


@pytest.mark.parametrize("broken", ["pipeline/Load", "pipeline/Child", "dataset/Table", "linkedService/Sql"])
@pytest.mark.parametrize("damage", [lambda text: text[:60], lambda text: "", lambda text: "{}"])
def test_a_broken_file_costs_only_itself_and_keeps_its_flows(folder, run, broken, damage):
    def exported():
        return {
            (each["source"]["table"], each["target"]["table"])
            for each in json.loads(run("export", "--format", "json").out)
        }

    def other(name):
        return {
            "dataset/F": csv("f.csv", ["x"]),
            "dataset/G": csv(name),
            "pipeline/Other": pipeline(copy(reference("F"), reference("G"))),
        }

    child = pipeline(copy(table("@pipeline().parameters.t"), table("c")), t=None)
    own = {"pipeline/Load": pipeline(MOVE, execute("Child", t="a")), "pipeline/Child": child}
    save(folder / "etl", own | other("g.csv"))
    (folder / "lineage.toml").write_text(SETTINGS)
    run("refresh")
    assert exported() == {("a", "b"), ("a", "c"), ("f.csv", "g.csv")}
    path = save(folder / "etl", own | other("h.csv")) / f"{broken}.json"
    path.write_text(damage(path.read_text()))
    again = run("refresh")
    assert f"{broken}.json" in again.out + again.err
    assert exported() == {("a", "b"), ("a", "c"), ("f.csv", "h.csv")}


def test_a_review_finds_the_copy_that_a_dropped_column_breaks(repo):  # noqa: F811
    save(repo.root / "etl", {"pipeline/Load": pipeline(MOVE)})
    repo.commit({"lineage.toml": SETTINGS})
    repo.edit("etl/schema.sql", "y int, z int", "y int")
    assert [each.partition(" ")[2] for each in repo.faults()] == ["etl/pipeline/Load.json:5"]


def test_a_statement_of_another_make_is_not_logged_with_its_password(tmp_path, caplog):
    text = "ALTER USER u IDENTIFIED BY sesame"
    on_oracle = script(text) | {"linkedServiceName": {"referenceName": "Ora"}}
    reading = read(tmp_path, on_oracle, more={"linkedService/Ora": service("Oracle", server="ora")})
    assert "sesame" not in caplog.text + str(reading.problems) + str(reading.usages)


@pytest.mark.parametrize("name", ["{0}.{0}", "dbo.{0}", "[{0}].[{0}]"])
def test_an_empty_default_names_no_table(tmp_path, name):
    name = name.format("@{pipeline().parameters.part}")
    query = copy(table("a"), table("b"), source={"sqlReaderQuery": expression(f"SELECT * FROM {name}")})
    reading = read(tmp_path, query, script(f"SELECT x INTO #t FROM a; TRUNCATE TABLE {name}"), part="")
    assert not reading.flows
    assert all(each.name.table for each in reading.usages)
    assert all("a name is empty" in each.cause and each.tables[0].table == "*" for each in reading.problems)
    assert len(reading.problems) == 2
