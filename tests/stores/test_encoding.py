from mssql_lineage.model.flows import Evidence
from mssql_lineage.model.reading import Problem
from mssql_lineage.stores.encoding import read_evidence, read_problems


def test_a_key_of_a_later_release_is_passed_over():
    assert read_evidence('{"line": 3, "colour": "red", "seen": "code"}') == Evidence("code", line=3)


def test_a_problem_is_read_by_its_keys_or_from_the_array_of_format_1():
    keyed = '{"cause": "c", "mentions": ["t"], "later": 1, "place": "line 1", "file": "f", "process": "p"}'
    found = read_problems(f'[{keyed}, ["f", "line 1", "c", "p", ["t"]]]')
    assert found == [Problem("f", "line 1", "c", "p", ("t",))] * 2
