"""What a release offered still works, and what it stored still opens.

The release 2b6f477 wrote format-1.db from the examples, with a problem, a publication, a second load and a
removed feed. answers.jsonl has what it then printed.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.released.surface import surface

HERE = Path(__file__).parent
SURFACE = json.loads((HERE / "surface.json").read_text())
ANSWERS = [json.loads(line) for line in (HERE / "answers.jsonl").read_text().splitlines()]


@pytest.fixture
def released_store(folder):
    return Path(shutil.copy(HERE / "format-1.db", folder / "lineage.db"))


def as_far_as(released, now):
    """Without the keys that a later release has added."""
    if isinstance(released, dict):
        return {key: as_far_as(value, now[key]) for key, value in released.items()}
    if isinstance(released, list) and len(released) == len(now):
        return [as_far_as(*pair) for pair in zip(released, now, strict=True)]
    return now


@pytest.mark.parametrize("each", ANSWERS, ids=lambda each: " ".join(each["command"]))
def test_a_released_store_gives_the_released_answers(each, released_store, run):
    result = run(*each["command"], "--format", "json")
    assert result.code == 0, result.err
    assert each["answer"] and as_far_as(each["answer"], json.loads(result.out)) == each["answer"]


def test_every_released_task_flag_procedure_and_python_name_is_still_there():
    now = surface()
    for name, released in SURFACE.items():
        if name in ("task impact", "task origin"):
            # With no format, they still print a table to a program. tests/catalog has that.
            released = [each.replace("format='table'", "format=''") for each in released]
        if name == "names" or name.startswith("task"):
            assert set(released) <= set(now[name]), name
        else:
            # These can be given by position.
            assert now[name][: len(released)] == released, name
        if name.startswith(("task", "method", "procedure")):
            assert all("=" in each for each in now[name] if each not in released), name


def test_the_python_names_can_be_imported_from_their_first_modules():
    import mssql_lineage
    from mssql_lineage import api, model

    assert (api.Lineage, model.Flow, model.Name) == (
        mssql_lineage.Lineage,
        mssql_lineage.Flow,
        mssql_lineage.Name,
    )
