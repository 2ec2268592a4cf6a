"""Tells whether two names of files, folders or wildcards may stand for one file."""

from fnmatch import fnmatchcase

from mssql_lineage.model.names import Name


def container_and_path(file: Name) -> tuple[str, str]:
    """Its container, and the rest. An Azure account gives the same files at two addresses."""
    key = file.key
    parts = key[3:4] if key[1:3] == ("files", "") else key[1:4]
    container, _, rest = "/".join(filter(None, parts)).partition("/")
    return f"{key.system.replace('.blob.core.', '.dfs.core.')}/{container}", rest


def _forms(path: str) -> list[str]:
    """A path with no extension may be a folder."""
    return [path] if "." in path.rpartition("/")[2] else [path, f"{path}/*".lstrip("/")]


def _overlap(one: str, other: str) -> bool:
    """Whether some path fits both. A `*` may stand for several folders."""
    if "*" not in one:
        one, other = other, one
    if "*" not in other:
        return fnmatchcase(other, one.replace("[", "[[]"))
    first, second = one.split("*"), other.split("*")
    starts_alike = first[0].startswith(second[0]) or second[0].startswith(first[0])
    return starts_alike and (first[-1].endswith(second[-1]) or second[-1].endswith(first[-1]))


def may_be_one_file(first: Name, second: Name) -> bool:
    (container, one), (other_container, other) = container_and_path(first), container_and_path(second)
    return container == other_container and any(_overlap(a, b) for a in _forms(one) for b in _forms(other))
