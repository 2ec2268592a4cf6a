"""Each transformation of a mapping data flow: a script, and every flow that it gives."""

import pytest

from tests.pipelines.dataflow_files import causes, flows_of, read

S = "source(output(id as integer, a as string, b as decimal(10,2) '#.00'), allowSchemaDrift: false) ~> S\n"
T = "source(output(id as integer, c as string)) ~> T\n"
NESTED = "source(output(id as integer, doc as (items as (n as string)[], tags as [string,string]))) ~> Loose\n"


def into(stream, mapping):
    return f"\n{stream} sink(mapColumn({mapping})) ~> Out"


CASES = {
    "mapped": (S + into("S", "x = a, y = b"), "S.a>Out.x S.b>Out.y"),
    "auto-mapped": (S + "S sink() ~> Free", "S.id>Free.id S.a>Free.a S.b>Free.b"),
    "a sink without drift takes what it lists": (
        S + "S sink(input(a as string, z as string), allowSchemaDrift: false) ~> Free",
        "S.a>Free.a",
    ),
    "the table's definition stands for a projection": (
        "source() ~> T\nT sink() ~> Free",
        "T.id>Free.id T.c>Free.c",
    ),
    "drift adds the table's other columns": (
        "source(output(id as integer), allowSchemaDrift: true) ~> T\nT sink() ~> Free",
        "T.id>Free.id T.c>Free.c",
    ),
    "written out of order": (into("D", "x") + "\nS derive(x = upper(a)) ~> D\n" + S, "S.a>Out.x"),
    "formulas do not see each other": (
        S + "S derive(a = toString(b), x = a) ~> D" + into("D", "x, y = a"),
        "S.a>Out.x S.b>Out.y",
    ),
    "locals": (S + "S derive(x = :two, one := a, two := :one + id) ~> D" + into("D", "x"), "S.a>Out.x S.id>Out.x"),
    "tests steer": (
        S + "S derive(x = iif(id > 1, a), y = case(a == 'k', 1, id == 2, b, 0)) ~> D" + into("D", "x, y"),
        "S.id~Out.x S.a>Out.x S.a~Out.y S.id~Out.y S.b>Out.y",
    ),
    "interpolation and comments": (
        S + "S derive(x = \"no {a}\" /* b */ + '{id}') ~> D"
        + into("D", "x"),
        "S.a>Out.x",
    ),
    "odd names": (S + "S select(mapColumn({Unit, price} = b)) ~> P" + into("P", "x = {Unit, price}"), "S.b>Out.x"),
    "a struct's fields stay apart": (
        S + "S derive(s = @(p = a, q = @(b))) ~> D" + into("D", "x = s.p, y = s.q.b"),
        "S.a>Out.x S.b>Out.y",
    ),
    "pattern by type": (
        S + "S derive(each(match(type == 'string'), $$ + '_t' = trim($$))) ~> D" + into("D", "x = a_t"),
        "S.a>Out.x",
    ),
    "rules": (
        S + "S select(mapColumn(each(match(name != 'a' && position > 1), 'n_' + $$ = $$), each(patternMatch(`^i`)))) ~> P\n"
        "P sink() ~> Free",
        "S.b>Free.n_b S.id>Free.id",
    ),
    "a rule with a parameter": (
        "parameters{ keep as string ('a,b') }\n" + S + "S sink(mapColumn(each(match(in(split($keep, ','), name))))) ~> Free",
        "S.a>Free.a S.b>Free.b",
    ),
    "a rule that is known only at run time": (
        "parameters{ keep as string }\n" + T + "T sink(mapColumn(each(match(name == $keep)))) ~> Free",
        "T.id?>Free.id T.c?>Free.c",
    ),
    "aggregate": (
        S + "S aggregate(groupBy(k = lower(a)), x = sumIf(id > 0, b), y = count()) ~> G" + into("G", "x, y, z = k"),
        "S.b>Out.x S.id~Out.x S~Out.y S.a>Out.z S.a~Out",
    ),
    "join": (
        S + T + "S, T join(S@id == T@id, joinType:'left', partitionBy('hash', 2, b)) ~> J" + into("J", "x = T@id, y = a"),
        "T.id>Out.x S.a>Out.y S.id~Out T.id~Out",
    ),
    "lookup": (
        S + T + "S, T lookup(a == c, pickup: 'first', desc(T@id, true)) ~> J" + into("J", "x = S@id"),
        "S.id>Out.x S.a~Out T.c~Out T.id~Out",
    ),
    "a branch joined to itself": (
        T + "T select(mapColumn(id = c)) ~> P\nT, P join(T@id == P@id) ~> J" + into("J", "x = P@id"),
        "T.c>Out.x T.c~Out T.id~Out",
    ),
    "exists": (
        S + T + "T, S exists(c == a, negate:true) ~> E\nE sink() ~> Free",
        "T.id>Free.id T.c>Free.c T.c~Free S.a~Free",
    ),
    "union by name": (S + T + "S, T union(byName: true) ~> U" + into("U", "x = id, y = c"), "S.id>Out.x T.id>Out.x T.c>Out.y"),
    "union by position": (S + T + "S, T union(byName: false) ~> U" + into("U", "x = a"), "S.a>Out.x T.c>Out.x"),
    "split": (
        S + "S split(a == 'k', b > 0, disjoint: false) ~> P@(one, two, rest)" + into("P@one", "x = id") + "\nP@two sink(mapColumn(id)) ~> Free",
        "S.id>Out.x S.a~Out S.id>Free.id S.a~Free S.b~Free",
    ),
    "split to all that match": (
        S + "S split(a == 'k', b > 0, disjoint: true) ~> P@(one, two)" + into("P@two", "x = id"),
        "S.id>Out.x S.b~Out",
    ),
    "filter and sort": (S + "S filter(b > 0) ~> F\nF sort(asc(a, true)) ~> O" + into("O", "x = id"), "S.id>Out.x S.b~Out"),
    "update by key": (
        S + "S alterRow(updateIf(b > 0)) ~> A\nA sink(insertable:false, updateable:true, keys:['x'], mapColumn(x = id, y = a)) ~> Out",
        "S.a>Out.y S.b~Out S.id~Out Out.x~Out",
    ),
    "a delete writes no column": (
        S + "S alterRow(deleteIf(true())) ~> A\nA sink(insertable:false, deletable:true, keys:['x'], mapColumn(x = id, y = a)) ~> Out",
        "S.id~Out Out.x~Out",
    ),
    "key and rank": (
        S + "S keyGenerate(output(k as long), startAt: 1L) ~> K\nK rank(desc(b, true), output(r as long)) ~> R" + into("R", "x = k, y = r"),
        "S.b~Out.y",
    ),
    "window": (
        S + "S window(over(a), asc(id, true), startRowOffset: -7L, x = avg(b)) ~> W" + into("W", "x"),
        "S.b>Out.x S.a~Out.x S.id~Out.x",
    ),
    "pivot": (
        S + "S pivot(groupBy(id), pivotBy(a, ['p', 'q']), n = sum(b), columnNaming: '$V_$N') ~> P" + into("P", "x = q_n"),
        "S.b>Out.x S.a~Out.x S.id~Out",
    ),
    "unpivot": (
        S + "S unpivot(output(k as string, v as string), ungroupBy(id), lateral: true) ~> U" + into("U", "x = k, y = v, z = id"),
        "S.a~Out.x S.b~Out.x S.a>Out.y S.b>Out.y S.id>Out.z",
    ),
    "flatten": (
        NESTED + "Loose foldDown(unroll(doc.items), mapColumn(id, doc.items.n)) ~> F" + into("F", "x = n, y = id"),
        "Loose.doc>Out.x Loose.id>Out.y Loose.doc~Out",
    ),
    "parse, stringify and cast": (
        S + "S parse(j = a ? (p as string, q as integer[]), format: 'json') ~> P\nP stringify(t = j ? string) ~> F\n"
        "F cast(output(b as string), errors: true) ~> C" + into("C", "x = j.p, y = t, z = b"),
        "S.a>Out.x S.a>Out.y S.b>Out.z",
    ),
    "assert": (S + "S assert(expectTrue(b > 0, false, 'k', null, a)) ~> A" + into("A", "x = id"), "S.id>Out.x S.b~Out"),
    "cache": (
        S + T + "S derive(x = Held#lookup(a).id, y = Held#outputs()[1].id) ~> D" + into("D", "x, y") + "\nT sink(keys:['c'], store: 'cache') ~> Held",
        "T.id>Out.x S.a~Out.x T.c~Out.x T.id>Out.y",
    ),
    "columns by name, by position and all": (
        T + "T derive(x = byName('c'), y = byPosition(1), z = sha2(256, columns())) ~> D" + into("D", "x, y, z"),
        "T.c>Out.x T.id>Out.y T.id>Out.z T.c>Out.z",
    ),
    "a drifted column passes patterns": (
        "source(allowSchemaDrift: true) ~> Loose\nLoose derive(each(match(true()), $$ = trim($$))) ~> D\n"
        "D select(mapColumn(each(match(name != 'gone')))) ~> P\nP derive(x = byName('kept'), y = byName('gone')) ~> E" + into("E", "x, y"),
        "Loose.kept>Out.x",
    ),
    "drifted columns may fill those of the table": (
        "source(allowSchemaDrift: true) ~> Loose\nLoose sink(allowSchemaDrift: true) ~> T",
        "Loose.id?>T.id Loose.c?>T.c",
    ),
    "a query": (
        "parameters{ t as string ('S') }\nsource(output(n as string), query: (\"select a as n\\nfrom dbo.{$t} where b > 0\"), format: 'query') ~> T"
        + into("T", "x = n"),
        "S.a>Out.x S.b~Out",
    ),
    "a procedure": (
        "source(output(n as string), inputs:['@id' -> '1'], procedureName: 'GetS', schemaName: 'dbo', format: 'procedure') ~> T" + into("T", "x = n"),
        "S.a>Out.x S.id~Out",
    ),
    "SQL before and after": (
        S + "S sink(preSQLs:['insert Out (y) select c from T'], postSQLs:['update Out set z = y'], mapColumn(x = a)) ~> Out",
        "S.a>Out.x T.c>Out.y Out.y>Out.z",
    ),
}

NOT_FOLLOWED = {
    "the transformation blend is not known": (S + "S blend(a) ~> B" + into("B", "x = a"), "S>Out.x"),
    "D: its settings cannot be parsed": (S + "S derive(x = a +) ~> D" + into("D", "x"), "S>Out.x"),
    "Out: its settings cannot be parsed": (S + "S sink(mapColumn(x = )) ~> Out", "S>Out"),
    "Free: it maps columns that no projection or definition lists": (
        "source() ~> Loose\nLoose sink() ~> Free",
        "Loose>Free",
    ),
    "no column nope reaches it": (S + into("S", "x = nope"), "S?>Out.x"),
    "which column byName() takes is known only at run time": (
        "parameters{ p as string }\n" + S + "S derive(x = byName($p)) ~> D" + into("D", "x"),
        "S>Out.x",
    ),
    "the name of a column that it makes is known only at run time": (
        S + "S pivot(pivotBy(a), {} = sum(b), columnNaming: '$N$V') ~> P" + into("P", "x = byName('p')"),
        "S.b?>Out.x S.a?~Out.x",
    ),
    "a pattern renames columns": (
        "source() ~> Loose\nLoose select(mapColumn(each(match(true()), lower($$) = $$))) ~> P" + into("P", "x = byName('k')"),
        "Loose>Out.x",
    ),
    "the service that it calls": (
        S + "S call(mapColumn(a), output(body as (n as string)), store: 'restservice') ~> C" + into("C", "x = body.n, y = b"),
        "S.a~Out.x S.b>Out.y",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_flows(tmp_path, case):
    script, expected = CASES[case]
    reading = read(tmp_path, script)
    assert flows_of(reading) == set(expected.split())
    assert causes(reading) == ""


@pytest.mark.parametrize("cause", NOT_FOLLOWED)
def test_what_is_not_followed_keeps_its_tables_and_says_why(tmp_path, cause):
    script, expected = NOT_FOLLOWED[cause]
    reading = read(tmp_path, script)
    assert flows_of(reading) == set(expected.split())
    assert cause in causes(reading)


def test_a_flow_shows_each_expression_and_condition(tmp_path):
    script = S + "S derive(a = trim(a)) ~> D\nD filter(b  >\n0) ~> F\nF aggregate(x = max(a)) ~> G" + into("G", "x")
    shown = {flow.source.column: flow.transformation for flow in read(tmp_path, script).flows}
    assert shown == {"a": "trim(a) → max(a)", "b": "F: b > 0"}


def test_columns_are_used_although_they_reach_no_sink(tmp_path):
    reading = read(tmp_path, S + "S sort(asc(a, true)) ~> O" + into("O", "x = id"))
    used = {(each.name.table, each.name.column, each.use) for each in reading.usages}
    assert {("S", "b", "read"), ("S", "a", "filter"), ("Out", "x", "write")} <= used


def test_secrets_are_not_kept(tmp_path):
    script = (
        "parameters{ pin as string ('hunter1') }\n" + S
        + "S derive(password = concat(a, 'hunter2'), y = a + 'https://h/?sig=hunter3', z = a + $pin) ~> D\n"
        "D call(mapColumn(a), headers = ['Authorization' -> 'hunter4'], output(body as string)) ~> C"
        + into("C", "x = password, y, z")
    )
    reading = read(tmp_path, script)
    assert flows_of(reading) == {"S.a>Out.x", "S.a>Out.y", "S.a>Out.z"}
    assert "hunter" not in repr(reading)


def test_a_long_chain_of_transformations_and_a_long_formula_are_followed(tmp_path):
    steps = "".join(f"D{at} derive(a = trim(a)) ~> D{at + 1}\n" for at in range(1500))
    script = S + f"S derive(a = {' + '.join(['a'] * 3000)}) ~> D0\n{steps}" + into("D1500", "x = a")
    assert flows_of(read(tmp_path, script)) == {"S.a>Out.x"}
