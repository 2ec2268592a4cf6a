"""Activities that run something else: a package, which is a call, or code that is not followed."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from mssql_lineage.model.external_names import SSIS
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.readers.pipelines import sql
from mssql_lineage.readers.pipelines.activity_step import ActivityStep
from mssql_lineage.readers.pipelines.documents import get, part
from mssql_lineage.tsql.state.catalog import DEFAULT_DATABASE
from mssql_lineage.tsql.syntax.words import HOLE, Unreadable

_MOST_SHOWN = 5


def package(step: ActivityStep) -> None:
    """The reading then looks for it among the loaded packages."""
    location = part(step.settings, "packageLocation")
    written = step.text(get(location, "packagePath") or get(location, "typeProperties", "packageName"))
    path = PurePosixPath(written.replace("\\", "/") or HOLE)
    name = re.sub(r"\.dtsx\Z", "", path.name, flags=re.I)
    if HOLE in name:
        step.outcome.procedures.add(Name(exactly(SSIS), "*", "", exactly(name).replace(HOLE, "*")))
        raise Unreadable("the package that it runs is known only at run time")
    step.note(Name(SSIS, path.parent.name.replace(HOLE, "*") or DEFAULT_DATABASE, "", name), "call")


def _passes_values(step: ActivityStep) -> None:
    """Its settings may hold secrets, so only the columns that go into them are kept."""
    sql.may_use(step, step.findings.holes.sources(replace(step.evaluator, choices=None).value(step.settings)))


def notebook(step: ActivityStep) -> None:
    settings, findings = step.settings, step.findings
    keys = ("notebookId", "notebookPath", "pythonFile")
    written = get(settings, "notebook", "referenceName") or next(
        filter(None, (get(settings, k) for k in keys)), ""
    )
    name = step.text(written).partition("?")[0]
    item = findings.library.items.get(fold(name))
    shown = item.name if item else name.rpartition("/")[2]
    _passes_values(step)
    if HOLE in name or not (named := findings.notebooks.named_in(step.factory, name)):
        step.may_use_anything()
        cause = "is known only at run time" if HOLE in name else f"{shown} is not in the loaded files"
        step.fault(f"its notebook {cause}, and is not followed")
        return
    defined = findings.table_names(step.step.catalog)
    step.outcome.mentions |= named.tables | (named.words & defined)
    step.outcome.tables |= named.patterns
    listed = sorted(named.tables, key=lambda each: (each not in defined, each))
    more = f" and {len(listed) - _MOST_SHOWN:,} more" if listed[_MOST_SHOWN:] else ""
    names = f"; it names {', '.join(listed[:_MOST_SHOWN])}{more}" if listed else ""
    step.fault(f"its notebook {shown} is not followed{names}")


def request(step: ActivityStep) -> None:
    """A call of a web service. It is given values, but has no connection to a database."""
    _passes_values(step)
    step.fault("what the service does is not followed")


def other(step: ActivityStep) -> None:
    _passes_values(step)
    step.may_use_anything()
    step.fault("what it does is not followed")
