import pytest

from mssql_lineage.readers import registry
from mssql_lineage.readers.options import ReadOptions
from tests.ssis.building import package
from tests.tsql.cases import SCHEMA


@pytest.fixture
def read(tmp_path):
    """Read a package of these tasks, in a folder that declares the tables of the T-SQL cases."""

    def read(*tasks, code="", **more):
        (tmp_path / "schema.sql").write_text(f"{SCHEMA}\nGO\n{code}")
        (tmp_path / "Load.dtsx").write_text(package(*tasks, **more), encoding="utf-8")
        return registry.read(tmp_path, ReadOptions(system="here", database="db"))

    return read
