"""Gives the reading of a feed's pipelines."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.model.reading import Problem, Reading
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.dialects import in_its_schema
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.readers.pipelines import data_flow_activity, steps
from mssql_lineage.readers.pipelines.activity_step import Findings
from mssql_lineage.readers.pipelines.calls import Pipeline, Pipelines
from mssql_lineage.readers.pipelines.control import Control
from mssql_lineage.readers.pipelines.documents import get, word
from mssql_lineage.readers.pipelines.library import Library
from mssql_lineage.readers.pipelines.notebooks import Notebooks
from mssql_lineage.readers.sql.package_calls import with_packages
from mssql_lineage.tsql.state.step import Run


def _object(pipeline: Pipeline) -> CatalogObject:
    own = pipeline.resource
    labels = get(own.properties, "annotations")
    return CatalogObject(
        pipeline.name,
        "pipeline",
        description=word(own.properties, "description"),
        tags=tuple(each for each in labels if isinstance(each, str)) if isinstance(labels, list) else (),
        file=own.file,
        line=own.line,
        process=pipeline.process,
        steps=tuple(steps.stated(pipeline.activities, pipeline.process)),
        schedules=tuple(pipeline.schedules),
    )


def _columns_of_files(reading: Reading, files: dict[Name, CatalogObject]) -> Iterator[CatalogObject]:
    """Those that activities name, and that no saved schema has."""
    named = {each.name.key: each.name for each in reversed(reading.usages) if each.name.column}
    for key, name in reversed(named.items()):
        if key not in files and (file := files.get(key.whole_table)):
            yield CatalogObject(name, "column", file=file.file, line=file.line)


def _unplaced(reading: Reading, findings: Findings) -> Iterator[Problem]:
    """What is used through a connection with no address may be its namesake in any database."""
    tables, procedures = defaultdict[Name, set[Name]](set), defaultdict[Name, set[Name]](set)
    for name, _, use, *_ in reading.usages:
        pattern = Name("*", "*", exactly(name.schema), exactly(name.table))
        (procedures if use == "call" else tables)[Name(*name.key[:2])].add(pattern)
    for place, (why, file, line) in findings.unplaced.items():
        alias = json.dumps(f"{place.system}/{place.database}", ensure_ascii=False)
        cause = f'{why}. To join it, add to lineage.toml: [database_aliases] "SERVER/DATABASE" = [{alias}]'
        used = (tuple(sorted(each[place.key])) for each in (tables, procedures))
        yield Problem(file, f"line {line}", cause, "", (), *used)


def _read(library: Library, pipelines: Pipelines, options: ReadOptions) -> Reading:
    findings, varying = Findings(library, options, Notebooks(library)), set[str]()

    def follow(run: Run) -> None:
        control = Control(run, findings, pipelines)
        control.follow_all()
        varying.update(control.varying)
        data_flow_activity.follow_alone(run, findings)

    def in_own_schema(name: Name) -> Name:
        make = findings.makes.get((fold(name.system), fold(name.database)))
        return in_its_schema(name, make) if make else name

    reading = options.shared.workspace.followed([follow]).with_names(in_own_schema)
    reading = with_packages(reading, options.shared.packages)
    objects = [*map(_object, pipelines.all), *findings.objects.values()]
    reading.objects += [*objects, *_columns_of_files(reading, findings.objects)]
    reading.declared += [each.name for each in objects]
    reading.problems += _unplaced(reading, findings)
    if library.lacks_callers:
        reading.include(Reading(keeps=lambda flow: fold(flow.process) in varying))
    return reading


def prepare(folder: CodeFolder, file: str, options: ReadOptions) -> Callable[[], Reading] | None:
    library = Library(folder, file)
    pipelines = Pipelines(library)
    has_work = pipelines.all or data_flow_activity.data_flows(library)
    return partial(_read, library, pipelines, options) if has_work else None
