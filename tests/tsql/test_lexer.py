import pytest

from mssql_lineage.tsql.syntax.lexer import tokens_of
from mssql_lineage.tsql.syntax.words import NAME, NUMBER, STAR, STRING, Unreadable


def texts(sql):
    tokens = tokens_of(sql)
    return [sql[start : end + 1] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


@pytest.mark.parametrize(
    ("sql", "word", "parts"),
    [
        ("select", "SELECT", ()),
        ("Größe", "GRÖSSE", ("Größe",)),
        ("@@rowcount", "@@ROWCOUNT", ("@@rowcount",)),
        ("[select]", NAME, ("select",)),
        ("[a]]b]", NAME, ("a]b",)),
        ('"a""b"', NAME, ('a"b',)),
        ("db..t", NAME, ("db", "", "t")),
        ("dbo . /* why */ [t] -- so\n . c", NAME, ("dbo", "t", "c")),
        ("t.*", NAME, ("t", STAR)),
        ("N'it''s -- /* here'", STRING, ("it's -- /* here",)),
        ("1.5e-3", NUMBER, ("1.5e-3",)),
        ("$12", NUMBER, ("$12",)),
        ("0xFF", NUMBER, ("FF",)),
    ],
)
def test_one_token(sql, word, parts):
    tokens = tokens_of(f" {sql}\n")
    assert (tokens.words, tokens.parts, texts(f" {sql}\n")) == ([word], [parts], [sql])


@pytest.mark.parametrize(
    "comment", ["/* x */", "/* /* x */ 'y */", "/*/*x*/*/", "/*/ */", "/***/", "-- /* 'x\n", "-- x\r"]
)
def test_a_comment_is_a_gap_and_moves_no_token(comment):
    assert texts(f"a{comment}b '/*' {comment} c") == ["a", "b", "'/*'", "c"]


def test_tokens_need_no_gap():
    assert texts("SELECT'a'x,1FROM[t]WHERE(a>=1)") == "SELECT 'a' x , 1 FROM [t] WHERE ( a >= 1 )".split()


@pytest.mark.parametrize("rest", ["'a", "N'a''", "[a", "t.[a]]", '"a', "/* a", "/* /* */ a"])
def test_what_is_left_open_is_unreadable(rest):
    with pytest.raises(Unreadable, match="not closed"):
        tokens_of(f"SELECT {rest}")
