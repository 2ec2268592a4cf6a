import pytest

from tests.tsql.cases import all_cases, pairs, read

CASES = list(all_cases())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.title)
def test_a_case_gives_its_flows_and_problems(case):
    reading = read(case.sql)
    problems = [problem.cause for problem in reading.problems]
    assert len(problems) == len(case.problems), problems
    for expected, problem in zip(case.problems, problems, strict=True):
        assert expected in problem
    assert pairs(reading) == case.direct
    assert pairs(reading, "indirect") == case.indirect


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.title)
def test_line_ends_comments_and_the_case_of_keywords_change_nothing(case):
    sql = "".join(line for line in case.sql.splitlines(keepends=True) if not line.startswith("-- "))
    for word in "SELECT INSERT UPDATE DELETE FROM WHERE BEGIN END EXEC DECLARE INTO JOIN".split():
        sql = sql.replace(f"{word} ", f"{word.lower()} /* GO /* END */ */\t")
    reading = read(sql.replace("\n", "\r\n"))
    assert pairs(reading) == case.direct
    assert pairs(reading, "indirect") == case.indirect
