"""Our usages beside the references of Microsoft's binder: `python -m benchmarks.usages FOLDER...`.

Each folder is one database. Each reference that we lack is listed.
"""

import sys
from pathlib import Path

from benchmarks.timing import print_table
from devtasks import tsql
from mssql_lineage.model.names import fold
from mssql_lineage.readers import code, registry
from mssql_lineage.readers.options import ReadOptions
from mssql_lineage.tsql.syntax.batches import batches, expanded
from mssql_lineage.tsql.syntax.tokens import shown

#: A module's schema and name, and then a column's schema, table and name.
Reference = tuple[str, ...]


def _of_binder(folder: Path) -> set[Reference]:
    """The binder takes no SQLCMD command or variable. A batch that it cannot parse is left out."""
    scripts = code.gather(folder, ReadOptions())[0]
    texts = {
        f"{each.file}:{line}": shown(batch)
        for each in scripts
        for batch, line in batches(expanded(each.text, each.variables))
    }
    return {tuple(map(fold, module + column)) for module, column in tsql.references(texts)}


def _ours(folder: Path) -> set[Reference]:
    reading = registry.read(folder, ReadOptions())
    modules = {each.process: each.name for each in reading.objects if each.process}
    return {
        modules[each.process].key[2:4] + each.name.key[2:]
        for each in reading.usages
        if each.name.column and each.process in modules
    }


def main(folders: list[Path]) -> None:
    rows = []
    for folder in folders:
        theirs, ours = _of_binder(folder), _ours(folder)
        for reference in sorted(theirs - ours):
            print(f"{folder.name}: {'.'.join(reference[:2])} lacks {'.'.join(reference[2:])}")
        share = f"{len(theirs & ours) / len(theirs):.1%}" if theirs else ""
        rows.append(
            (folder.name, f"{len(theirs):,}", f"{len(theirs & ours):,}", share, f"{len(ours - theirs):,}")
        )
    print_table(("folder", "the binder's", "we have", "share", "only ours"), rows)


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
