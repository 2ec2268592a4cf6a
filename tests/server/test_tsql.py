"""Microsoft's parser and binder accept all our T-SQL, and reject what is broken."""

import pytest

from devtasks.tsql import project_scripts
from mssql_lineage.model.names import Name
from mssql_lineage.render import in_database
from mssql_lineage.render.picture import DIRECTIONS, FORMATS, LEVELS, Picture
from mssql_lineage.server import statements
from mssql_lineage.server.install import script_files
from mssql_lineage.stores.mssql import statements as store_statements
from tests.tsql_check import findings

ODD = "it's ]日本\\\nGO\n$(x) --"
FILTERS = [
    {},
    {"process": ODD},
    {"indirect": True, "max_side": 9000},
    *({"format": format} for format in FORMATS[1:]),
    *({"focus": Name(*[ODD] * 5), "direction": way, "depth": 2} for way in DIRECTIONS),
]


@pytest.mark.slow
def test_every_installed_file_and_every_output_of_the_templates_passes():
    assert len(project_scripts()) >= len(script_files()) > 0
    pictures = [Picture(), *(Picture((level,), **options) for level in LEVELS for options in FILTERS)]
    scripts = {f"script {i}": in_database.script(each, ODD, "a]b") for i, each in enumerate(pictures)}
    scripts["procedure"] = in_database.procedure_script()
    scripts["batch"] = in_database.batch(Picture())[0].replace(" = ?;", " = NULL;")
    assert findings(scripts) == []


@pytest.mark.slow
def test_every_statement_that_python_sends_passes():
    sent = {
        name: text
        for name, text in (vars(statements) | vars(store_statements)).items()
        if name.isupper() and name[0] != "_"
    }
    assert len(sent) > 20
    assert findings({name: text.replace("= ?", "= NULL") for name, text in sent.items()}) == []


@pytest.mark.slow
def test_bad_syntax_is_found_even_in_the_query_that_a_procedure_gives_to_r():
    procedure = in_database.procedure_script().replace("N'SELECT * FROM", "N'SELECT * FORM")
    found = findings({"plain": "SELECT FROM dbo.DataEntity;", "nested": procedure})
    assert {finding.split(":")[0] for finding in found if "syntax" in finding} == {"plain", "nested"}


@pytest.mark.parametrize(
    ("right", "wrong"), [("f.TargetColumn", "f.NoSuchName"), ("@depth = @Depth", "@depth = @NoSuchName")]
)
@pytest.mark.slow
def test_an_unknown_name_in_a_generated_script_is_found(right, wrong):
    assert "NoSuchName" in " ".join(findings({"broken": in_database.script(Picture()).replace(right, wrong)}))
