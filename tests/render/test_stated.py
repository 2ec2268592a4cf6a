import pytest

from mssql_lineage.api import Lineage
from mssql_lineage.model.catalog import CatalogObject, StatedStep, Usage
from mssql_lineage.model.external_names import job_name
from mssql_lineage.model.names import Name
from mssql_lineage.stores import open_store
from tests.helpers import put
from tests.render.drawn import assert_legible, pages_of

PACKAGE = Name("SSIS", "etl", "", "Night")


def chain(*processes):
    return tuple(StatedStep(each, processes[:at][-1:]) for at, each in enumerate(processes))


def load(folder, *batches):
    (folder / "a.sql").write_text("\nGO\n".join(("USE D", *batches)))
    Lineage().load("a.sql", system="S")


@pytest.fixture
def night(folder):
    """A job runs a package of its own name, which has seven tasks, and then a procedure."""
    load(
        folder,
        "CREATE PROC Fill AS INSERT b (x) SELECT x FROM a",
        "CREATE PROC Copy AS INSERT c (x) SELECT x FROM b",
    )
    job = CatalogObject(job_name("S", "Night"), "job", process="Night", schedules=("daily",))
    tasks = chain(*(f"Night / T{at}" for at in range(1, 8)))
    objects = [
        job._replace(steps=chain("Night / Run", "Night / End")),
        CatalogObject(PACKAGE, "package", process="Night", steps=tasks),
    ]
    usages = [
        Usage(PACKAGE, "Night / Run", "call"),
        Usage(Name("S", "D", "dbo", "Fill"), "Night / T7", "call"),
        Usage(Name("S", "D", "dbo", "Copy"), "Night / End", "call"),
    ]
    with open_store(Lineage().location) as store:
        put(store, "jobs", objects=objects, usages=usages)


def drawn(**options):
    pages = pages_of(Lineage().render(Lineage().picture("process", format="json", **options)))["process"]
    assert_legible(pages)
    edges = [edge for page in pages for edge in page["edges"]]
    return {(e["source"], e["target"]): "order" if e["ordered"] else e["kind"] for e in edges}


def test_a_short_job_shows_its_steps_and_a_long_package_is_one_box(night):
    assert drawn() == {
        ("Night (job)", "Night / Run"): "order",
        ("Night / Run", "Night / End"): "order",
        ("Night / Run", "Night (package)"): "indirect",
        ("Night (package)", "dbo.Fill"): "indirect",
        ("Night / End", "dbo.Copy"): "indirect",
        ("dbo.Fill", "dbo.Copy"): "direct",
    }


def test_a_job_alone_is_drawn_with_all_that_it_runs(night):
    edges = drawn(process="night")
    assert edges["Night / T1", "Night / T2"] == "order"
    assert edges["Night / T7", "dbo.Fill"] == "indirect"
    # A new row starts here.
    assert ("Night / T4", "Night / T5") not in edges


def test_among_many_processes_a_view_is_looked_through(folder):
    load(
        folder,
        "CREATE PROC Fill AS INSERT b (x) SELECT x FROM a",
        "CREATE VIEW v AS SELECT x FROM b",
        "CREATE VIEW w AS SELECT x FROM v",
        "CREATE PROC Copy AS INSERT c (x) SELECT x FROM w",
        *(f"CREATE PROC p{at} AS INSERT t{at} (x) SELECT x FROM a" for at in range(30)),
    )
    assert drawn() == {("dbo.Fill", "dbo.Copy"): "direct"}
    assert ("dbo.v", "dbo.w") in drawn(all_lines=True)
