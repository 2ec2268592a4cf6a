"""What programs may rely on. surface.json is what this gave in the release 2b6f477."""

import inspect
import re
from pathlib import Path

import mssql_lineage
from mssql_lineage.tasks import collection

SQL = Path(mssql_lineage.__file__).parent.parent / "sql"
PUBLIC_PROCEDURES = ("Create_Data_Lineage", "Get_Data_Impact", "Get_Data_Origin")


def _parameters(function):
    return [
        each.name if each.default is each.empty else f"{each.name}={each.default!r}"
        for each in list(inspect.signature(function).parameters.values())[1:]
    ]


def _procedure(script):
    header = re.search(r"(?s)PROCEDURE dbo\.\w+(.*?)\nAS\n", script)[1]
    return [" ".join(each.split()) for each in re.split(r",\s*(?=@)", header)]


def surface():
    from mssql_lineage.render.in_database import procedure_script

    scripts = {name: (SQL / "procedures" / f"{name}.sql").read_text() for name in PUBLIC_PROCEDURES}
    scripts["Render_Data_Lineage"] = procedure_script()
    methods = inspect.getmembers(mssql_lineage.Lineage, inspect.isfunction)
    return {
        "names": sorted(mssql_lineage.__all__),
        **{f"task {name}": _parameters(task.body) for name, task in sorted(collection().tasks.items())},
        **{f"procedure {name}": _procedure(script) for name, script in scripts.items()},
        **{
            f"method {name}": _parameters(each)
            for name, each in methods
            if name == "__init__" or name[0] != "_"
        },
        **{
            f"fields {kind.__name__}": list(kind._fields) for kind in (mssql_lineage.Name, mssql_lineage.Flow)
        },
    }
