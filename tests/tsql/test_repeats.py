import random
from collections import Counter

import pytest

from mssql_lineage.base.limits import MAX_LIKE_STATEMENTS, MAX_SEED_ROWS
from mssql_lineage.tsql.declarations import gather
from mssql_lineage.tsql.syntax import runs, seeds
from mssql_lineage.tsql.syntax.runs import without_long_runs
from mssql_lineage.tsql.syntax.seeds import seeds_in, without_seeds
from tests.tsql.cases import pairs, read, short

LIKE = [
    "UPDATE ref SET x = 'v{0}', y = -{0} WHERE k = {0};",
    "UPDATE ref SET x = N'it''s {0}' WHERE k = {0} -- row {0}\nGO",
    "DELETE FROM ref WHERE k IN ({0}, 1.5)",
    "INSERT ref (k, x) SELECT {0}, 'v{0}'",
    "IF NOT EXISTS (SELECT 1 FROM ref WHERE k = {0})\n  INSERT ref (k) VALUES ({0})",
    "IF EXISTS (SELECT * FROM ref WHERE k = {0}) BEGIN UPDATE ref SET x = {0} END "
    "ELSE INSERT ref (k) SELECT {0}",
    "MERGE ref USING (VALUES ({0})) s (k) ON ref.k = s.k\nWHEN MATCHED THEN\nUPDATE SET x = {0}\n"
    "WHEN NOT MATCHED THEN\nINSERT (k) VALUES (s.k);",
]
OTHERS = [
    "INSERT log SELECT a FROM src WHERE k = {0}",
    "WITH c AS (SELECT b FROM src)\nINSERT log SELECT b FROM c WHERE b = {0};",
    "WITH c AS (SELECT c AS b FROM other)\nINSERT log SELECT b FROM c WHERE b = {0};",
    "UPDATE dst SET x = @v WHERE y = {0}",
    "SELECT @v = a FROM src",
    "SELECT @v = c FROM other",
    "IF @v = {0}",
    "IF @v = {0} BEGIN SET @v = 0",
    "END",
    "USE d{0}",
    "/* /* */\nUPDATE dst SET y = {0} */",
    "INSERT log SELECT v FROM OPENQUERY(far, 'SELECT v FROM t{0}')",
    "EXEC ('UPDATE t{0} SET x = y')",
    "INSERT log VALUES (SCOPE_IDENTITY())",
]


def many(template, count):
    return "".join(template.format(n) + "\n" for n in range(count))


def lineage(reading):
    return {flow[:4] for flow in reading.flows}, {(each.name, each.use) for each in reading.usages}


@pytest.mark.parametrize("template", LIKE)
def test_a_long_run_of_constant_writes_keeps_its_names_and_the_flow_after_it(template, monkeypatch):
    monkeypatch.setattr(runs, "MAX_SEED_ROWS", 10)
    last = "INSERT log SELECT a FROM src"
    text = many(template, 100) + last
    shorter = without_long_runs(text)
    assert shorter.count("ref") < text.count("ref") / 4
    reading = read(text)
    assert lineage(reading) == lineage(read(many(template, 1) + last))
    assert [each.line for each in reading.usages if short(each.name) == "src.a"] == [text.count("\n") + 1]
    assert not reading.problems


def test_a_table_of_few_constant_rows_keeps_all_and_a_longer_one_its_first_inserts():
    template = "INSERT jobs (name) VALUES ('t{0}'), ('u{0}')"
    small, large = (many(template, MAX_SEED_ROWS // 2 + extra) for extra in (0, 1))
    small_left, large_left = (without_seeds(text, Counter(), seeds_in(text)) for text in (small, large))
    assert without_long_runs(small_left) == small
    assert large_left.count("'") == 2 * MAX_LIKE_STATEMENTS
    assert large_left.count("\n") == large.count("\n")


def test_a_table_that_many_scripts_add_to_is_reference_data():
    text, in_feed = many("INSERT jobs (name) VALUES ('t{0}')", MAX_SEED_ROWS), Counter()
    whole = [without_seeds(text, in_feed, seeds_in(text)) == text for _ in range(5)]
    assert whole == [True, True, True, True, False]


def test_dropped_rows_leave_the_arms_of_an_if_in_place():
    row = "INSERT dst (x) VALUES (1)\n"
    reading = read(f"{row * 600} IF 1 = 1 {row} ELSE {row * 2} INSERT log SELECT a FROM src")
    assert (pairs(reading), reading.problems) == ({("src.a", "log.v")}, [])


@pytest.mark.parametrize("seed", range(25))
def test_skipping_changes_no_flow_and_no_used_name(seed, monkeypatch):
    chance = random.Random(seed)
    templates = chance.sample(LIKE, 2) + chance.sample(OTHERS, 5)
    text = "DECLARE @v int\n" + "".join(
        many(chance.choice(templates), chance.choice((1, 1, 5))) for _ in range(15)
    )
    whole = read(text)
    for module in (runs, seeds):
        monkeypatch.setattr(module, "MAX_SEED_ROWS", 0)
    monkeypatch.setattr(seeds, "MAX_LIKE_STATEMENTS", 1)
    assert lineage(read(text)) == lineage(whole)


@pytest.mark.parametrize(
    ("lines", "advice"), [(4, "load it as a feed of its own"), (9, "split it among several feeds")]
)
def test_the_advice_on_a_script_over_the_limit_can_be_followed(monkeypatch, lines, advice):
    monkeypatch.setattr(gather, "MAX_LOOSE_SQL", 140)
    reading = read("INSERT dst (x) SELECT a FROM src\n" * lines, "INSERT log SELECT b FROM src\n" * 2)
    assert [each.cause.endswith(advice) for each in reading.problems] == [True]
