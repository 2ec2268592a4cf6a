import json
import subprocess

import pytest

from mssql_lineage import Lineage
from tests.dbt.projects import RAW, SALE, STAGED, lines, model, node, put, read, short, write

FACT = model("fact", "select id, price from Shop.dbo.staged", "staged")
REPORT = "CREATE VIEW dbo.report AS SELECT * FROM Shop.dbo.fact"
FEEDS = """
[feeds.reports]
path = "reports"
database = "Shop"
[feeds.shop]
path = "{}"
"""


def commit():
    for words in ("init", "add .", "-c user.name=A -c user.email=a@example.com commit -m a"):
        subprocess.run(["git", *words.split()], check=True, capture_output=True)


def rows(run, *words):
    return json.loads(run(*words, "--format", "json").out)


def test_templates_and_their_copies_are_no_scripts(tmp_path):
    home = tmp_path / "shop"
    write(home, STAGED, FACT)
    put(home / "dbt_project.yml", "name: shop\nmacro-paths:\n  - 'my macros'  # ours\n")
    for file in ("models/a.sql", "my macros/a.sql", "target/run/a.sql", "dbt_packages/p/models/a.sql"):
        put(home / file, "select x into wrong from {% y")
    put(home / "dbt_packages/p/dbt_project.yml", "name: p")
    put(home / "scripts/report.sql", "-- {{ ref('fact') }}\n" + REPORT)
    put(tmp_path / "app/target/manifest.json", '{"name": "an app"}')
    reading = read(tmp_path)
    assert not reading.problems
    assert lines(reading.flows, "report") == {"fact.id > report.id", "fact.price > report.price"}
    assert {each.evidence.file for each in reading.flows} == {
        *("shop/models/staged.sql", "shop/models/fact.sql", "shop/scripts/report.sql")
    }


def test_a_project_with_no_manifest_says_how_to_make_one(run, folder):
    put(folder / "shop/dbt_project.yml", "name: shop")
    template = put(folder / "shop/models/a.sql", "select * from {{ ref('b') }}")
    assert "Run `dbt docs generate`" in "".join(run("load", "shop")[1:])
    assert "is a dbt template" in run("load", template).err
    assert "needs the project's manifest.json" in run("load", "shop/models").err


@pytest.mark.parametrize("script", ["a.sql", "z.sql"])
def test_a_script_says_more_of_a_source_than_the_catalog(tmp_path, script):
    columns = {"id": {"name": "id", "tags": ["key"]}, "price": {"name": "price", "tags": ["old"]}}
    write(tmp_path / "shop", SALE | {"columns": columns}, STAGED)
    put(tmp_path / script, "CREATE TABLE raw.sale (id bigint, added int)")
    lineage = Lineage(tmp_path / "store.db")
    lineage.load(tmp_path, database="Shop")
    assert lines(lineage.flows()) == {"sale.id > staged.id", "sale.added > staged.added"}
    found = {(each.name.column, each.data_type, each.tags, each.file) for each in lineage.objects("sale.*")}
    assert found == {("id", "bigint", ("key",), script), ("added", "int", (), script)}


@pytest.mark.parametrize("path", ["shop", "shop/target/manifest.json"])
@pytest.mark.parametrize("damage", ["", '{"metadata": {"dbt_sch', "<html>", '{"nodes": {"a": 1}}'])
@pytest.mark.parametrize("file", ["manifest.json", "catalog.json"])
def test_a_broken_file_keeps_the_earlier_flows_in_all_feeds(run, folder, path, damage, file):
    write(folder / "shop", STAGED, FACT, catalog={RAW: {"id": "int", "price": "int"}})
    put(folder / "reports/report.sql", REPORT)
    put(folder / "lineage.toml", FEEDS.format(path))
    assert run("refresh").code == 0
    before = lines(Lineage().flows())
    assert "fact.price > report.price" in before
    put(folder / "shop/target" / file, damage.replace('{"a": 1}', '{"model.shop.fact": 1}'))
    assert "manifest.json" in (said := "".join(run("refresh")[1:])) or file in said
    assert lines(Lineage().flows()) == before


def test_a_broken_manifest_costs_only_itself(run, folder):
    manifest = write(folder / "shop", STAGED)
    put(folder / "shop/scripts/a.sql", "SELECT a INTO one FROM t")
    run("load", "shop")
    put(manifest, "{")
    put(folder / "shop/scripts/a.sql", "SELECT a INTO two FROM t")
    run("load", "shop")
    assert {each.target.table for each in Lineage().flows()} == {"staged", "two"}


def test_an_exposure_is_a_use_and_a_test_is_none(run, folder):
    on_id = node("test", "unique_id", None, "spare", column_name="id", test_metadata={"name": "unique"})
    singular = node("test", "cheap", "select price from dbo.spare where price < 0", "spare")
    spare = model("spare", "select id, price from dbo.staged", "staged")
    write(folder / "shop", STAGED, FACT, spare, on_id, singular, node("exposure", "board", None, "fact"))
    run("load", "shop")
    assert [each["name"]["table"] for each in rows(run, "unused", "--kind", "table")] == ["spare"]
    assert "dbt.shop.exposures.board" in run("impact", "raw.sale.price").out
    tests = {(short(each.name), each.process) for each in Lineage().usages("spare") if each.name.column}
    assert tests >= {("spare.id", "dbt test shop.unique_id"), ("spare.price", "dbt test shop.cheap")}


def test_table_models_are_steps_in_the_order_of_their_dependencies(run, folder):
    last = model("last", "select 1 as one", "fact")
    nodes = (last, FACT, STAGED, node("seed", "rate"), node("exposure", "board", None, "last"))
    run("load", write(folder, *nodes))
    steps = [(each["wave"], each["process"]) for each in rows(run, "order")]
    assert steps == [(1, "dbt shop.fact"), (1, "dbt shop.rate"), (2, "dbt shop.last")]
    assert [short(each) for each in Lineage().order()[0].writes] == ["fact"]


def test_tags_and_meta_spread(run, folder):
    price = {
        "name": "price",
        "description": "Net.",
        "meta": {"pii": True, "sensitivity": "high", "owner": "A"},
    }
    run("load", write(folder, SALE | {"columns": {"price": price}}, STAGED, FACT))
    (found,) = Lineage().objects("sale.price")
    assert (found.description, found.tags) == ("Net.", ("pii", "sensitivity=high"))
    assert "fact.price" in {short(each.name) for each in Lineage().tagged("pii")}


@pytest.mark.parametrize("path", ["shop", "shop/target/manifest.json"])
def test_a_review_sees_what_a_changed_manifest_breaks(run, folder, path):
    write(folder / "shop", STAGED, FACT)
    put(folder / "reports/report.sql", "CREATE VIEW dbo.report AS SELECT price FROM dbo.fact")
    put(folder / "lineage.toml", FEEDS.format(path))
    commit()
    write(folder / "shop", STAGED, FACT | {"compiled_code": "select id from Shop.dbo.staged"})
    found = rows(run, "review", "--base", "HEAD")
    errors = [(each["rule"], each["file"]) for each in found if each["severity"] == "error"]
    assert errors == [("missing-column", "reports/report.sql")]


def test_the_catalog_does_not_hide_a_dropped_source_from_a_review(run, folder):
    write(folder / "shop", STAGED)
    table = put(folder / "reports/sale.sql", "CREATE TABLE raw.sale (id int)")
    put(folder / "reports/other.sql", "CREATE TABLE raw.other (id int)")
    put(folder / "lineage.toml", FEEDS.format("shop"))
    commit()
    table.unlink()
    found = {(each["rule"], each["file"]) for each in rows(run, "review", "--base", "HEAD")}
    assert ("missing-object", "shop/models/staged.sql") in found


def test_a_review_says_that_git_lacks_the_manifest(run, folder):
    write(folder / "shop", STAGED)
    put(folder / ".gitignore", "target/")
    commit()
    assert "Not reviewed: a dbt project" in "".join(run("review", "shop", "--base", "HEAD")[1:])
