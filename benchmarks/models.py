"""How many columns of tabular models over SQL Server are traced to a source column.

Run `python -m benchmarks.models FOLDER...`. A table is over SQL Server if its partition, or a query that
it names at any remove, has a connector or data source of SQL Server. That is told from the text alone.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

from mssql_lineage.readers.bi.models.partitions import queries_of
from mssql_lineage.readers.bi.models.reading import models_of, reading_of
from mssql_lineage.readers.bi.tabular.model import Model, Table
from mssql_lineage.readers.code_folder import CodeFolder
from mssql_lineage.readers.options import ReadOptions

_NAME = re.compile(r'#"((?:[^"]|"")*)"|"(?:[^"]|"")*"|//.*|\[[\w ]*\]|([\w.]+)')


def _is_over_sql_server(table: Table, model: Model) -> bool:
    queries, named = queries_of(model), set[str]()
    waiting = [each.text if each.kind == "m" else f'#"{each.source}"' for each in table.partitions]
    while waiting:
        names = {quoted or bare for quoted, bare in _NAME.findall(waiting.pop())} - named
        named |= names
        waiting += [queries[name] for name in names if name in queries]
    sources = {name for name, source in model.data_sources.items() if not source.other_kind}
    return not named.isdisjoint({"Sql.Database", "Sql.Databases", *sources})


def measure(path: Path) -> Counter[str]:
    folder, counts = CodeFolder(path), Counter[str]()
    for _, model in models_of(folder, ""):
        flows = reading_of([model], ReadOptions()).flows
        outside = [each for each in flows if each.source.system != model.system and each.source.column]
        traced = {each.target.key for each in outside}
        counts["models"] += 1
        for table in (each for each in model.tables if _is_over_sql_server(each, model)):
            names = [model.full_name(table.name, each.name) for each in table.columns if each.source_column]
            counts["columns"] += len(names)
            counts["traced"] += sum(name.key in traced for name in names)
            if lost := [name.column for name in names if name.key not in traced]:
                print(f"  not traced: {model.name} / {table.name}: {', '.join(lost)}", file=sys.stderr)
    counts["unread"] = len(folder.problems)
    for problem in folder.problems:
        print(f"  {problem}", file=sys.stderr)
    return counts


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        start, counts = time.process_time(), measure(path)
        print(
            f"{path.name}: {counts['models']} models, {counts['unread']} files not read, "
            f"{counts['traced']:,} of {counts['columns']:,} columns traced, "
            f"{time.process_time() - start:.1f} s of CPU"
        )


if __name__ == "__main__":
    main()
