"""Finds the loaded package that a job step, or SSISDB's create_execution, starts by its name."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from mssql_lineage.model.catalog import Usage
from mssql_lineage.model.external_names import SSIS
from mssql_lineage.model.names import Name, fold
from mssql_lineage.model.patterns import exactly
from mssql_lineage.model.reading import Problem, Reading


def _pattern(package: Name) -> Name:
    return Name(SSIS, "*", "", exactly(package.table))


def _not_loaded(usage: Usage) -> Problem:
    """Its pattern keeps a package of that name, once it is loaded, from seeming unused."""
    cause = f"it starts the package {usage.name.table}, which is not loaded"
    return Problem(usage.file, f"line {usage.line}", cause, usage.process, procedures=(_pattern(usage.name),))


def lacks_any(problems: Iterable[Problem], packages: Iterable[Name]) -> bool:
    """Whether one of these problems is a call of one of these packages."""
    patterns = set(map(_pattern, packages))
    return any(patterns.intersection(each.procedures) for each in problems)


def _starts_package(usage: Usage) -> bool:
    return usage.use == "call" and usage.name.system == SSIS and not usage.name.schema


def _resolved(reading: Reading, packages: Iterable[Name], is_open: Callable[[Usage], bool]) -> Reading:
    by_name: dict[str, dict[Name, Name]] = defaultdict(dict)
    for name in packages:
        by_name[fold(name.table)].setdefault(name.key, name)
    usages, problems = [], []
    for usage in reading.usages:
        if not is_open(usage):
            usages.append(usage)
            continue
        fitting = sorted(by_name[fold(usage.name.table)].values())
        fitting = [each for each in fitting if each.key == usage.name.key] or fitting
        usages += [usage._replace(name=each, certain=len(fitting) == 1) for each in fitting] or [usage]
        if not fitting:
            problems.append(_not_loaded(usage))
        elif fitting[1:]:
            homes = " or ".join(each.database for each in fitting)
            cause = f"it starts the package {usage.name.table}, which may be the one in {homes}"
            problems.append(Problem(usage.file, f"line {usage.line}", cause, usage.process))
    return replace(reading, usages=usages, problems=reading.problems + list(dict.fromkeys(problems)))


def with_packages(reading: Reading, packages: Iterable[Name]) -> Reading:
    """Of several of one name, the package is that whose folder is named as the call's project or folder."""
    return (
        _resolved(reading, packages, _starts_package)
        if any(map(_starts_package, reading.usages))
        else reading
    )


def with_more_packages(reading: Reading, packages: Callable[[], Iterable[Name]]) -> Reading:
    """A second try, for the calls that found none."""
    problems = {each for each in reading.problems if each.procedures}
    calls = (each for each in reading.usages if problems and _starts_package(each))
    if not (unmatched := {each for each in calls if _not_loaded(each) in problems}):
        return reading
    outdated = set(map(_not_loaded, unmatched))
    rest = replace(reading, problems=[each for each in reading.problems if each not in outdated])
    return _resolved(rest, packages(), unmatched.__contains__)
