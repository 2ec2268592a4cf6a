"""Counts the DAX references that resolve in the models of some folders, and lists the problems.

Run: python -m benchmarks.dax FOLDER...
A reference is one table, column or measure in one definition, however often that names it.
"""

import sys
from pathlib import Path

from mssql_lineage.readers.bi.dax.model_flows import reading
from mssql_lineage.readers.bi.models.reading import models_of
from mssql_lineage.readers.bi.tabular.auto_dates import emptied
from mssql_lineage.readers.code_folder import CodeFolder


def main(folders: list[str]) -> None:
    for folder in map(Path, folders):
        models = [model for _, model in models_of(CodeFolder(folder), "")]
        references = missing = 0
        for found in (reading(emptied(model)) for model in models):
            in_dax = (each for each in found.usages if each.use != "define" and each.text != "sort by column")
            references += len({(each.process, each.name) for each in in_dax})
            missing += len({(each.process, each.name) for each in found.defects})
            for problem in found.problems:
                print(problem, file=sys.stderr)
        print(f"{folder.name}: {len(models)} models, {references - missing:,} of {references:,} resolved")


if __name__ == "__main__":
    main(sys.argv[1:])
