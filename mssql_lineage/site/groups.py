"""Which names are in each of `[groups]`, by the rule of `groups_of` in r/select/patterns.R."""

from collections.abc import Iterable, Mapping, Sequence

from mssql_lineage.model.names import Name
from mssql_lineage.model.patterns import ends_with, split_pattern


def members(groups: Mapping[str, Sequence[str]], names: Iterable[Name]) -> dict[str, list[Name]]:
    """A name is in the first group that fits it, or its schema, database or system."""
    found: dict[str, list[Name]] = {group: [] for group in groups}
    patterns = [(group, split_pattern(each)) for group in groups for each in groups[group]]
    for name in names:
        for group, parts in patterns:
            if any(name[size - 1] and ends_with(Name(*name[:size]), parts) for size in (4, 3, 2, 1)):
                found[group].append(name)
                break
    return found
