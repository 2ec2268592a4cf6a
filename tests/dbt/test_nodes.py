import pytest

from tests.dbt.projects import CATALOG, RAW, SALE, STAGED, lines, model, node, put, read, short, write


def test_a_star_takes_its_columns_from_the_catalog(tmp_path):
    total = model(
        "total", "with a as (select * from staged)\nselect id, price * 2 as twice from a;", "staged"
    )
    reading = read(write(tmp_path, total, STAGED, catalog=CATALOG | {"model.shop.total": {"twice": "money"}}))
    assert lines(reading.flows, "total") == {"staged.id > total.id", "staged.price > total.twice"}
    assert not reading.problems
    assert {(each.process, each.evidence.file) for each in reading.flows} == {
        ("dbo.staged", "models/staged.sql"),
        ("dbt shop.total", "models/total.sql"),
    }
    objects = {short(each.name): each for each in reading.objects}
    assert [objects[each].kind for each in ("sale", "staged", "total")] == ["table", "view", "table"]
    assert objects["total.twice"].data_type == "money"


def test_a_long_chain_in_any_order_is_traced(tmp_path):
    chain = [
        model(f"m{at + 1}", f"select * from m{at}", f"m{at}", materialized=("view", "table")[at % 2])
        for at in range(80)
    ]
    reading = read(write(tmp_path, *chain[::-1], model("m0", "select id from raw.sale", RAW)))
    assert (lines(reading.flows, "m80"), reading.problems) == ({"m79.id > m80.id"}, [])


def test_an_incremental_model_reads_itself(tmp_path):
    code = "select id, changed from raw.sale where changed > (select max(changed) from Shop.dbo.fact)"
    reading = read(write(tmp_path, model("fact", code, RAW, materialized="incremental")))
    assert lines(reading.flows) >= {"sale.id > fact.id", "sale.changed ~ fact", "fact.changed ~ fact"}
    assert not reading.problems


def test_an_ephemeral_model_is_bridged(tmp_path):
    inner = model("inner", "select id from raw.sale", RAW, materialized="ephemeral")
    code = "with __dbt__cte__inner as (with s as (select id from raw.sale) select * from s) "
    compiled = model("a", code + "select * from __dbt__cte__inner", "inner")
    reading = read(write(tmp_path, inner, compiled, model("b", None, "inner")))
    assert lines(reading.flows) == {"sale.id > a.id", "sale > b"}
    assert "inner" not in {each.name.table for each in reading.objects}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"strategy": "timestamp", "updated_at": "changed"}, {"sale.changed > past.since"}),
        ({"strategy": "check", "check_cols": ["price"]}, {"sale.price ~ past.since"}),
        (
            {"strategy": "check", "check_cols": "all"},
            {"sale.id ~ past.since", "sale.price ~ past.since", "sale.changed ~ past.since"},
        ),
    ],
)
def test_a_snapshot_has_the_columns_that_dbt_adds(tmp_path, config, expected):
    config = config | {"unique_key": "id", "snapshot_meta_column_names": {"dbt_valid_from": "since"}}
    code = "with s as (select * from raw.sale) select * from s; -- all"
    reading = read(write(tmp_path, node("snapshot", "past", code, RAW, config=config)))
    found = lines(reading.flows)
    assert {each for each in found if each.endswith("since")} == expected
    assert found >= {"sale.price > past.price", "sale.id > past.dbt_scd_id"}
    assert not reading.problems


def test_a_seed_comes_from_its_file(tmp_path):
    write(tmp_path, node("seed", "rate"), model("m", "select * from rate", "seed.shop.rate"))
    put(tmp_path / "seeds/rate.csv", '\ufeffcode,"the rate"\r\nA,1\r\n')
    assert lines(read(tmp_path).flows) == {
        *("rate.csv.code > rate.code", "rate.csv.the rate > rate.the rate"),
        *("rate.code > m.code", "rate.the rate > m.the rate"),
    }


@pytest.mark.parametrize(
    ("each", "cause"),
    [
        (model("m", "def model(dbt, session): ...", RAW, language="python"), "Python model"),
        (model("m", None, RAW), "Run `dbt docs generate`"),
        (model("m", "select from where (", RAW), "in its compiled code"),
    ],
)
def test_code_that_is_not_read_keeps_its_tables_and_says_why(tmp_path, each, cause):
    reading = read(write(tmp_path, each))
    assert lines(reading.flows) == {"sale > m"}
    assert cause in reading.problems[0].cause
    assert {(each.file, each.process) for each in reading.problems} == {("models/m.sql", "dbt shop.m")}


def test_code_is_found_in_old_manifests_and_in_compiled_files(tmp_path):
    write(tmp_path, model("old", None, RAW, compiled_sql="select id from raw.sale"), model("m", None, RAW))
    put(tmp_path / "target/compiled/shop/models/m.sql", "select price from raw.sale")
    reading = read(tmp_path)
    assert lines(reading.flows) == {"sale.id > old.id", "sale.price > m.price"}
    assert "may be older" in reading.remarks[0]


def test_a_dependency_that_gives_nothing_is_indirect(tmp_path):
    reading = read(write(tmp_path, model("m", "-- depends_on: raw.sale\nselect 1 as one", RAW)))
    assert lines(reading.flows) == {"sale ~ m"}


def test_hooks_are_read_where_they_need_only_names(tmp_path):
    hooks = [
        "update {{ this }} set id = s.price from {{ source('erp', 'sale') }} as s",
        "grant select on {{ this }} to {{ var('reader') }}",
        "{{ create_nonclustered_index(columns=['id']) }}",
        "{{ archive(this) }}",
    ]
    config = {"post-hook": [{"sql": each} for each in hooks]}
    at_end = node("operation", "end", "insert dbo.log (n) select max(id) from dbo.m")
    reading = read(write(tmp_path, model("m", "select id from raw.sale", RAW, config=config), at_end))
    assert lines(reading.flows) >= {"sale.id > m.id", "sale.price > m.id", "m.id > log.n"}
    assert [each.cause for each in reading.problems] == [
        "post-hook: its Jinja is worked out only as dbt runs."
    ]


def test_versions_are_tables_of_their_own_and_disabled_nodes_are_none(tmp_path):
    versions = [
        model("m", "select id from raw.sale", RAW, unique_id=f"model.shop.m.v{n}", alias=f"m_v{n}")
        for n in "12"
    ]
    reading = read(write(tmp_path, *versions, disabled={"model.shop.off": [model("off", "select 1 a")]}))
    assert {(each.target.table, each.process) for each in reading.flows} == {
        ("m_v1", "dbt shop.m.v1"),
        ("m_v2", "dbt shop.m.v2"),
    }
    assert reading.remarks == ["Not read, as disabled in dbt: 1."]


def test_a_line_is_that_of_the_template_or_none(tmp_path):
    code = '\n\nselect\n  id,\n  price as a,\n  changed as b\nfrom "Shop"."raw"."sale"'
    manifest = write(tmp_path, model("m", code, RAW))

    def places():
        return {short(each.name): each.line for each in read(manifest).usages if each.use == "read"}

    assert set(places().values()) == {0}
    template = "{{ config(\n tags='x'\n) }}\n\n\nselect\n  id,\n{{ two() }}\nfrom {{ source('erp', 'sale') }}"
    put(tmp_path / "models/m.sql", template)
    assert places() == {"sale.id": 7, "sale.price": 0, "sale.changed": 0, "sale": 9}


def test_secrets_are_not_kept(tmp_path):
    code = "select a from openrowset('MSOLEDBSQL', 'Server=x;PWD=hunter2', 'select a from d.dbo.t')"
    hook = {"pre-hook": [{"sql": "exec sp_x 'PWD=hunter2', {{ y }}"}]}
    secret = model("m", code, config=hook, meta={"key": "hunter2"}, description="Log in: password=hunter2")
    reading = read(write(tmp_path, secret))
    assert reading.flows
    assert "hunter2" not in repr(reading)


@pytest.mark.parametrize(
    ("adapter", "code", "expected"),
    [
        ("postgres", "select price::int as p from raw.sale", {"sale.price > m.p"}),
        ("bigquery", "select * except (price, changed) from `Shop`.`raw`.`sale`", {"sale.id > m.id"}),
        ("snowflake", "select id + 1 as a, a * 2 as b from raw.sale", {"sale.id > m.a", "sale.id > m.b"}),
        (
            "duckdb",
            "select price.net, s.id.a.b as c from raw.sale s",
            {"sale.price > m.net", "sale.id > m.c"},
        ),
        ("snowflake", "select concat(regexp_substr(id, 'a'), 'b') as r from raw.sale", {"sale.id > m.r"}),
        ("postgres", "select id[price] as open from raw.sale", {"sale.id > m.open", "sale.price > m.open"}),
        (
            "bigquery",
            "select date_diff(id, price, day) d from raw.sale",
            {"sale.id > m.d", "sale.price > m.d"},
        ),
        ("bigquery", "select x from raw.sale, unnest(price) as x", {"sale.price > m.x"}),
        ("snowflake", "select f.value as x from raw.sale, lateral flatten(input => id) f", {"sale.id > m.x"}),
        (
            "snowflake",
            "select a40 from (select id as a0"
            + "".join(f", a{at} + a{at} as a{at + 1}" for at in range(40))
            + " from raw.sale) s",
            {"sale.id > m.a40"},
        ),
        ("postgres", "select a as b, b as c from raw.t", {"t.a > m.b", "t.b > m.c", "sale ~ m"}),
        ("duckdb", "select id from raw.sale group by all", {"sale.id > m.id", "sale.id ~ m"}),
        (
            "postgres",
            "select s.price from raw.sale s join raw.other o using (id)",
            {"sale.price > m.price", "sale.id ~ m", "other.id ~ m"},
        ),
    ],
)
def test_other_engines_are_read_as_their_own_systems(tmp_path, adapter, code, expected):
    reading = read(write(tmp_path, model("m", code, RAW), adapter=adapter))
    assert (lines(reading.flows), reading.problems) == (expected, [])
    assert "SQL Server" not in {end.system for each in reading.flows for end in each[:2]}


def test_a_changed_star_of_unknown_columns_is_a_problem(tmp_path):
    code = "select * exclude (price) from raw.sale"
    reading = read(write(tmp_path, model("m", code, RAW), adapter="snowflake", catalog=None))
    assert lines(reading.flows) == {"sale > m"}
    assert "whose columns are not known" in reading.problems[0].cause


def test_documented_columns_are_not_taken_for_all(tmp_path):
    source = SALE | {"columns": {"id": {"name": "id"}}}
    reading = read(write(tmp_path, source, STAGED, catalog=None))
    assert "sale > staged" in lines(reading.flows)
    assert "No catalog.json" in reading.remarks[0]
