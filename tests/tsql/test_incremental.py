"""A reading never depends on the cache or on the cores."""

import os
import random
import re
import signal
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from mssql_lineage import Lineage
from mssql_lineage.base import cache, forks
from mssql_lineage.config.aliases import Aliases
from mssql_lineage.tsql import analysis
from mssql_lineage.tsql.incremental import fixed_point, pickles, secrets, storage, workers
from mssql_lineage.tsql.incremental.traces import Tracer
from mssql_lineage.tsql.syntax import lexer, tokens
from mssql_lineage.tsql.syntax.scripts import Script
from mssql_lineage.tsql.workspace import Workspace
from tests.jobs.building import step
from tests.jobs.test_commands import SECRETS
from tests.tsql.cases import SCHEMA, all_cases, pairs, read

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")

#: Each depends on others, in one of the ways that code can.
LINKED = [
    "CREATE VIEW v1 AS SELECT a, b FROM src",
    "CREATE VIEW v2 AS SELECT * FROM v1",
    "CREATE SYNONYM syn FOR v2",
    "CREATE TABLE sums (a int, b int, c AS a + b)",
    "CREATE FUNCTION f(@k int) RETURNS varchar(99) AS BEGIN RETURN IIF(@k = 1, 'a', 'b') END",
    "CREATE PROC by_f AS DECLARE @s varchar(99) = 'INSERT log SELECT ' + dbo.f(1) + ' FROM src' EXEC (@s)",
    "CREATE PROC runs @s varchar(99) AS EXEC (@s)",
    "CREATE PROC passes AS EXEC runs 'INSERT log SELECT b FROM src'",
    "CREATE PROC inner_one AS INSERT log SELECT a FROM #t",
    "CREATE PROC middle AS EXEC inner_one",
    "CREATE PROC outer_one AS SELECT a INTO #t FROM syn EXEC middle",
    "CREATE PROC gives AS SELECT a FROM v2",
    "INSERT log EXEC gives",
    "SELECT * INTO made FROM v2",
    "INSERT dst (x, y) SELECT * FROM made",
    "SELECT b INTO ##shared FROM src",
    "INSERT log SELECT b FROM ##shared",
    "INSERT log SELECT u.A FROM Unknown1 u",
    "INSERT log SELECT a FROM unknown1 JOIN unknown2 ON 1 = 1",
    "UPDATE v2 SET a = c FROM sums",
    "INSERT log SELECT a FROM far.db.dbo.$(t)",
    "ADD SENSITIVITY CLASSIFICATION TO dbo.src.a WITH (LABEL = 'personal')",
    "EXEC sp_addextendedproperty 'MS_Description', 'a', 'SCHEMA', 'dbo', 'TABLE', 'src'",
]
#: Steps are followed every time, and so is the code that holds their commands.
JOBS = [
    "CREATE PROC makes @j sysname AS EXEC sp_add_jobstep NULL, @j, 1, 'a', 'TSQL', 'EXEC db.dbo.gives'",
    "EXEC makes 'j' EXEC sp_add_jobstep NULL, 'j', 2, 'b', 'TSQL', 'USE db SELECT * INTO by_job FROM made'",
    "EXEC sp_update_job @job_name = 'j', @start_step_id = 2 EXEC sp_start_job 'j'",
]
WORDS = ["a", "b", "A", "k", "src", "SRC", "v1", "v2", "made", "unknown1", "unknown2", "log", "dst", "*", ""]


@pytest.fixture(autouse=True)
def cache_file(tmp_path, monkeypatch):
    monkeypatch.setenv("LINEAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("LINEAGE_NO_CACHE")
    monkeypatch.setattr(storage, "LEAST_CODE", 0)
    return tmp_path / "cache" / "tsql.db"


@pytest.fixture
def followed(monkeypatch):
    """The names of the units that this process follows."""
    names, follow = [], Tracer.follow

    def noting(tracer, unit):
        names.append(getattr(unit.name, "table", None) or unit.name.file)
        return follow(tracer, unit)

    monkeypatch.setattr(Tracer, "follow", noting)
    return names


def with_cores(monkeypatch, cores):
    monkeypatch.setattr(fixed_point, "usable_cores", lambda: cores)
    monkeypatch.setattr(fixed_point, "LEAST_CODE", 0)
    monkeypatch.setattr(forks, "usable_cores", lambda: cores)
    monkeypatch.setattr(forks, "LEAST_SHARED", 0)


def files_of(texts):
    return {"schema.sql": SCHEMA} | {f"{at}.sql": text for at, text in enumerate(texts)}


def load(files, table="src", aliases=None, database="db"):
    """As two feeds. A reading's `keeps` is shown by the flows that it picks."""
    workspace = Workspace(Aliases(aliases or {}))
    scripts = [Script(file, text, "here", database, file, {"t": table}) for file, text in files.items()]
    feeds = [workspace.add(scripts[:8]), workspace.add(scripts[8:])]
    readings = [workspace.read(feed) for feed in feeds]
    return [replace(each, keeps=each.keeps and list(map(each.keeps, each.flows))) for each in readings]


def load_plainly(*given, **options):
    """With no cache, no worker and no trace."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINEAGE_NO_CACHE", "1")
        patch.setattr(
            analysis.fixed_point, "reach", lambda units, catalog, _: fixed_point.reach_here(units, catalog)
        )
        return load(*given, **options)


def edited(files, pool, chance):
    files, file = dict(files), chance.choice(list(files))
    text, kind = files[file], chance.choice(["word"] * 5 + ["line", "add", "remove", "move", "rename"])
    if kind == "word" and (words := [w for w in re.finditer(r"\w+|\*", text) if w[0] in WORDS]):
        word = chance.choice(words)
        files[file] = text[: word.start()] + chance.choice(WORDS) + text[word.end() :]
    elif kind == "line":
        files[file] = "\n" + text
    elif kind == "add":
        files[f"{chance.random()}.sql"] = chance.choice(pool)
    elif kind == "remove":
        del files[file]
    else:
        files[file if kind == "move" else f"new {file}"] = files.pop(file)
    return files


@pytest.mark.parametrize("seed", range(int(os.environ.get("LINEAGE_TEST_SEEDS", 6))))
def test_after_any_edits_an_incremental_load_equals_a_cold_one(seed, monkeypatch):
    chance, cases = random.Random(seed), [case.sql for case in all_cases()]
    with_cores(monkeypatch, 1 + seed % 3 if hasattr(os, "fork") else 1)
    monkeypatch.setattr(fixed_point, "QUICK_SECONDS", 0 if seed % 4 == 1 else 1)
    texts = LINKED + JOBS + chance.sample(cases, 8)
    history = [files_of(chance.sample(texts, len(texts)))]
    for _ in range(8):
        assert load(history[-1]) == load_plainly(history[-1])
        history.append(
            chance.choice(history) if chance.random() < 0.15 else edited(history[-1], cases, chance)
        )


@pytest.mark.parametrize("at", range(len(LINKED)))
def test_no_definition_outlives_its_file(at):
    fewer = files_of([*LINKED[:at], "", *LINKED[at + 1 :]])
    before = load(files_of(LINKED))
    assert before != load(fewer) == load_plainly(fewer)


@pytest.mark.parametrize("change", [{"table": "other"}, {"aliases": {"near": ["far"]}}, {"database": "db2"}])
def test_options_are_part_of_the_key(change):
    files = files_of(LINKED)
    assert load(files) != load(files, **change) == load_plainly(files, **change)


def test_only_what_an_edit_may_change_is_followed_again(followed):
    files = files_of(LINKED)
    load(files)
    followed.clear()
    load(files | {"11.sql": "CREATE PROC gives AS SELECT b FROM v2"})
    assert followed == ["gives", "12.sql"]


def test_unchanged_code_is_not_parsed(monkeypatch):
    files = files_of([*LINKED, "CREATE PROC broken AS INSERT log SELECT FROM WHERE"])
    first = load(files)
    monkeypatch.setattr(analysis, "gather", None)
    assert load(files) == first


def test_an_edit_cuts_no_other_procedure_or_plain_script_into_tokens(monkeypatch):
    files, cut = files_of(LINKED), []
    load(files)
    monkeypatch.setattr(tokens, "tokens_of", lambda text: cut.append(text) or lexer.tokens_of(text))
    load(files | {"11.sql": "CREATE PROC gives AS SELECT b FROM v2"})
    assert LINKED[13] not in cut
    assert {text for text in cut if "PROC" in text} == {"CREATE PROC gives AS SELECT b FROM v2"}


def test_another_version_follows_everything_again(followed, monkeypatch):
    load(files_of(LINKED))
    first = list(followed)
    monkeypatch.setattr(storage, "VERSION", b"next")
    load(files_of(LINKED))
    assert followed == first * 2


def test_small_loads_use_no_cache_and_no_process(cache_file, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setenv("LINEAGE_CACHE", str(cache_file.parent))
    monkeypatch.delenv("LINEAGE_NO_CACHE")
    monkeypatch.setattr(workers.Forks, "start", None)
    assert load(files_of(LINKED))[0].flows
    assert not cache_file.parent.exists()


def _flip_bytes(path):
    data, chance = bytearray(path.read_bytes()), random.Random(1)
    for _ in range(40):
        data[chance.randrange(len(data))] ^= 0xFF
    path.write_bytes(data)


def _swap_results(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE result SET data = (SELECT data FROM result ORDER BY rowid DESC LIMIT 1)")


def _make_it_a_folder(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize(
    "damage",
    [
        _flip_bytes,
        _swap_results,
        _make_it_a_folder,
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_text("<html>" * 999),
    ],
)
def test_a_damaged_cache_costs_only_time(cache_file, damage):
    first = load(files_of(LINKED))
    damage(cache_file)
    assert load(files_of(LINKED)) == first == load(files_of(LINKED))


def test_a_cache_that_another_load_holds_costs_only_time(cache_file, monkeypatch):
    monkeypatch.setattr(cache, "_SECONDS_TO_WAIT", 0)
    first = load(files_of(LINKED))
    with closing(sqlite3.connect(cache_file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert load(files_of(LINKED)) == first
    assert cache_file.stat().st_size


def test_the_cache_drops_its_oldest_results_to_keep_its_bound(cache_file, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 350_000)
    kept, keys = cache.Cache(cache_file), [bytes([at]) for at in range(9)]
    for key in keys:
        kept.put({key: key * 100_000})
    assert list(kept.get(keys)) == keys[-3:]
    assert cache_file.stat().st_size < 350_000


def _all_bytes(value):
    """A blob, and those that are packed in it."""
    if isinstance(value, bytes):
        yield zlib.decompress(value)
        if b"Trace" in zlib.decompress(value):
            yield from (zlib.decompress(part) for trace in pickles.load(value).traces for part in trace[:2])


def test_the_cache_holds_no_secret(cache_file):
    texts = [
        "CREATE FUNCTION login() RETURNS varchar(99) AS BEGIN RETURN 'Server=s;PWD=sesame' END",
        "CREATE VIEW passes_it_on AS SELECT dbo.login() AS c, a FROM src",
        "CREATE PROC gives AS SELECT password = 'sesame', dbo.login() AS c FROM src",
        "DECLARE @password varchar(9) = 'sesame'\nSELECT @password AS p INTO ##kept",
        "SELECT p INTO ##copy FROM ##kept",
        "INSERT log SELECT ENCRYPTBYPASSPHRASE('open sesame', a) FROM src",
        "INSERT log SELECT p FROM OPENROWSET('x', 'Server=s;PWD=sesame', 'SELECT p FROM d.dbo.t')",
        "EXEC xp_cmdshell 'bcp db.dbo.log in f.csv -U sa -P sesame'",
        *(step(str(at), command, subsystem=kind) for at, (kind, command) in enumerate(SECRETS)),
    ]
    for edit in ("", "SELECT 1"):
        assert "sesame" not in repr(load(files_of([*texts, edit])))
    with closing(sqlite3.connect(cache_file)) as db:
        held = b"".join(
            each for (blob,) in db.execute("SELECT data FROM result") for each in _all_bytes(blob[32:])
        )
    assert b"ENCRYPTBYPASSPHRASE" in held
    assert b"sesame" not in held


@needs_fork
def test_workers_do_the_work(followed, monkeypatch):
    with_cores(monkeypatch, 2)
    readings = load(files_of(f"INSERT log SELECT a FROM t{at}" for at in range(20)))
    assert sum(len(pairs(each)) for each in readings) == 20
    assert not followed


@needs_fork
def test_a_worker_that_dies_costs_only_time(monkeypatch):
    with_cores(monkeypatch, 2)
    monkeypatch.setattr(workers.Workers, "_answer", lambda *_: os._exit(1))
    assert load(files_of(LINKED)) == load_plainly(files_of(LINKED))


@needs_fork
def test_a_system_that_refuses_to_fork_costs_only_time(monkeypatch):
    def refuse():
        raise BlockingIOError

    with_cores(monkeypatch, 2)
    monkeypatch.setattr(os, "fork", refuse)
    assert load(files_of(LINKED)) == load_plainly(files_of(LINKED))


@needs_fork
def test_ctrl_c_leaves_no_worker(monkeypatch):
    def interrupt(_):
        assert len(psutil.Process().children()) == len(before) + 2
        raise KeyboardInterrupt

    before = psutil.Process().children()
    with_cores(monkeypatch, 2)
    monkeypatch.setattr(workers.Workers, "_answer", lambda *_: signal.pause())
    monkeypatch.setattr(workers, "wait", interrupt)
    with pytest.raises(KeyboardInterrupt):
        load(files_of(LINKED))
    assert psutil.Process().children() == before


def test_the_api_loads_an_edit_and_leaves_the_folder_alone(folder, cache_file):
    (code := folder / "code").mkdir()
    (code / "a.sql").write_text("CREATE PROC p AS INSERT t (x) SELECT a FROM s")
    lineage = Lineage()
    assert lineage.load(code).added == 1
    assert lineage.load(code).added == 0
    (code / "a.sql").write_text("CREATE PROC p AS INSERT t (x) SELECT b FROM s")
    assert lineage.load(code)[2:4] == (1, 1)
    assert cache_file.exists()
    assert [each.name for each in code.iterdir()] == ["a.sql"]


def test_a_load_of_an_unchanged_folder_parses_nothing(folder, monkeypatch):
    (code := folder / "code").mkdir()
    (code / "a.sql").write_text("CREATE PROC p AS INSERT t (x) SELECT a FROM s")
    assert Lineage().load(code).added == 1
    monkeypatch.setattr(analysis, "gather", None)
    assert Lineage().load(code)[1:4] == (1, 0, 0)


def test_a_script_that_is_cut_short_is_noticed_with_a_warm_cache(folder):
    whole = "CREATE PROC p AS BEGIN INSERT t (x) SELECT a FROM s\nEND"
    for text, problems in [(whole, 0), (whole[:-3], 1), (whole[:-3], 1), (whole, 0)]:
        (folder / "a.sql").write_text(text)
        assert len(Lineage().load(folder / "a.sql").problems) == problems


def test_a_classification_is_replayed(followed):
    files = files_of(LINKED)
    load(files)
    followed.clear()
    first, _ = load(files | {"more.sql": "SELECT 1"})
    assert followed == ["more.sql"]
    assert [(each.name.column, each.tags) for each in first.objects if each.tags] == [("a", ("personal",))]


def test_a_run_does_not_log_the_rows_that_it_put_into_a_global_temporary_table(monkeypatch):
    logged, replay = [], Tracer.replay

    def noting(tracer, trace):
        logged.extend(entry[:2] for entry in tracer.entries(trace))
        return replay(tracer, trace)

    monkeypatch.setattr(Tracer, "replay", noting)
    updates = "".join(f"UPDATE ##t SET a = b + {'k + ' * at}1 FROM src\n" for at in range(30))
    reading = read(f"CREATE PROC p AS SELECT a INTO ##t FROM src\n{updates}INSERT dst (x) SELECT a FROM ##t")
    assert {("src.a", "dst.x"), ("src.b", "dst.x")} <= pairs(reading)
    assert 0 < logged.count(("get", ("global_temporaries",))) < 30


def test_the_search_for_secrets_looks_at_a_shared_part_once():
    nested = ("sesame",)
    for _ in range(80):
        nested = ({"key": nested}, [nested])
    assert secrets._strings_in([nested]) == {"key", "sesame"}
