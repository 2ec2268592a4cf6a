from mssql_lineage.model.external_names import from_path
from mssql_lineage.model.flows import Flow
from mssql_lineage.stores import open_store
from tests.helpers import name, put


def column(path):
    return from_path(f"https://lake.dfs.core.windows.net/{path}").with_column("x")


def test_a_file_that_another_feed_may_read_by_a_wildcard_is_not_said_to_be_unused(run):
    with open_store("lineage.db", create=True) as store:
        exports = [Flow(name(f"{each}.x"), column(f"web/{each}/a.csv"), "Export") for each in ("in", "out")]
        put(store, "writes", *exports)
        put(store, "reads", Flow(column("web/in/*.csv"), name("staged.x"), "Import"))
    assert "Import: it reads [lake.dfs.core.windows.net].web.in.[*.csv]" in run("impact", "dbo.in.x").err
    assert "Import" not in run("impact", "dbo.out.x").err
