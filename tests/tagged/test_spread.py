import pytest

from mssql_lineage.base.errors import UnknownName
from mssql_lineage.model.catalog import CatalogObject
from mssql_lineage.model.flows import Evidence
from mssql_lineage.questions.copies import is_copy
from mssql_lineage.questions.tagged import spread, survey
from mssql_lineage.writers.tagged import holds
from tests.helpers import flow, name, put, short


def found(store, *match):
    return {short(row.name): holds(row) for row in spread(store, {}, match=match)}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Direct copy",
        "ISNULL(p.Email, N'')",
        "COALESCE(@Address, 'none')",
        "COALESCE(Email, UPPER(Login))",
        "CAST(x.Alias AS nvarchar(200)) → NULLIF([Alias], '')",
        "CONVERT(varchar(99), Email)",
        "(SELECT TOP(1) Email FROM dbo.a WHERE LEN(Name) > 1)",
        "CASE WHEN LEN(Email) > 3 THEN Email END",
        "IIF(Hidden = 1, NULL, Email)",
        "LOWER(Email)\nISNULL(Email, '')",
        "(DT_WSTR,50)",
    ],
)
def test_an_expression_that_hands_the_value_on_is_a_copy(text):
    assert is_copy(flow("a.Email", "b.x", transformation=text, evidence=Evidence("code")))


@pytest.mark.parametrize(
    "text",
    [
        "Hashed",
        "(masked)",
        "LOWER(Email)",
        "ISNULL(Email, '') + 'x'",
        "ISNULL(LEFT(Email, 3), Login)",
        "LEFT(Email, 3) → ISNULL(x, '')",
        "CONVERT(char(4), Email, 112)",
        "(SELECT COUNT(Email) FROM dbo.a)",
        "(SELECT Email FROM dbo.a FOR XML PATH(''))",
        "(SELECT Email FROM dbo.a FOR JSON PATH)",
        "COALESCE(Email, (SELECT …",
        "(a) → (b) → (c) → (d)",
    ],
)
def test_any_other_derives(text):
    assert not is_copy(flow("a.Email", "b.x", transformation=text, evidence=Evidence("code")))


def test_tags_follow_direct_flows_only_and_end_in_a_cycle(store):
    put(
        store,
        "f",
        flow("a.Email", "b.Contact"),
        flow("b.Contact", "c.Hash", transformation="HASH(Contact)"),
        flow("c.Hash", "d.Hash"),
        flow("d.Hash", "b.Contact"),
        flow("a.Email", "e.Key", kind="indirect"),
        flow("a.Id", "b.Id"),
    )
    assert found(store, "*mail*") == {
        "a.Email": "tagged",
        "b.Contact": "copy",
        "c.Hash": "derived",
        "d.Hash": "derived",
    }


def test_a_copy_wins_over_a_shorter_path_that_derives(store):
    hashed = flow("a.Email", "c.x", transformation="HASH(Email)")
    put(store, "f", hashed, flow("a.Email", "b.x"), flow("b.x", "c.x"))
    row = spread(store, {"PII": ["Email"]})[-1]
    assert row == (name("c.x"), "PII", name("a.Email"), [*map(name, ("a.Email", "b.x", "c.x"))], True, True)


def test_past_a_whole_table_only_tables_may_hold_it(store):
    put(store, "f", flow("a.Email", "z.x"), flow("a", "b"), flow("b.Id", "c.Id"), flow("a", "d.Json"))
    assert found(store, "Email") == {
        "a.Email": "tagged",
        "z.x": "copy",
        "b": "may hold",
        "c": "may hold",
        "d.Json": "may hold",
    }


def test_a_tag_on_a_table_is_on_each_column(store):
    put(store, "f", flow("Pay.Sum", "b.x"), flow("Other.Sum", "b.y"))
    assert (
        found(store, "dbo.Pay")
        == found(store, "Pay")
        == {"Pay": "tagged", "Pay.Sum": "tagged", "b.x": "copy"}
    )


def test_one_word_spares_a_table_when_a_column_fits(store):
    put(store, "f", flow("EmailLog.Id", "b.Id"), flow("EmailLog.Email", "b.To"))
    assert found(store, "*Email*") == {"EmailLog.Email": "tagged", "b.To": "copy"}


def test_classifications_settings_and_matches_add_up_under_one_tag(store):
    flows = [flow(f"a.{column}", "b.x") for column in ("Born", "Email", "Phone")]
    put(store, "f", *flows, objects=[CatalogObject(name("a.Born"), "column", tags=("pii",))])
    rows, idle = survey(store, {"PII": ["Email", "Fax"], "Other": ["x"]}, "Pii", ["Phone"])
    assert [(short(row.name), row.tag) for row in rows] == [
        (each, "PII") for each in ("a.Born", "b.x", "a.Email", "a.Phone")
    ]
    assert idle == ["Fax"]
    with pytest.raises(UnknownName, match=r"no tag 'PI'\. The tags are: pii\."):
        spread(store, {}, "PI")
