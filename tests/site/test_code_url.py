"""A feed's code_url, and the addresses that it gives."""

import pytest

from mssql_lineage.base.errors import BadInput
from mssql_lineage.config.settings import Config, FeedSettings, read_config
from mssql_lineage.site.code import CodeLinks

GITHUB, AZURE = "https://github.com/acme/dw", "https://dev.azure.com/acme/My%20BI/_git/dw"
RANGE = "&line=7&lineEnd=8&lineStartColumn=1&lineEndColumn=1"


def url_of(code_url, file, line=7, path="/no/such/folder"):
    return CodeLinks(Config(feeds={"Code": FeedSettings(path, code_url=code_url)})).url("code", file, line)


@pytest.mark.parametrize(
    ("code_url", "file", "url"),
    [
        (f"{GITHUB}/tree/main/sql", "a/b.sql", f"{GITHUB}/blob/main/sql/a/b.sql#L7"),
        (f" {GITHUB}/tree/release/2/My%20SQL/ ", "b.sql", f"{GITHUB}/blob/release/2/My%20SQL/b.sql#L7"),
        (f"{GITHUB}.git", "b.sql", f"{GITHUB}/blob/HEAD/b.sql#L7"),
        (f"{GITHUB}/blob/main/b.sql#L1", "b.sql", f"{GITHUB}/blob/main/b.sql#L7"),
        (f"{GITHUB}/tree/main/sql", "..\\lib\\b.sql", f"{GITHUB}/blob/main/lib/b.sql#L7"),
        (f"{GITHUB}/tree/main", 'ö #?%(").sql', f"{GITHUB}/blob/main/%C3%B6%20%23%3F%25%28%22%29.sql#L7"),
        (f"{GITHUB}/tree/main", "m.csv", f"{GITHUB}/blob/main/m.csv?plain=1#L7"),
        (f"{GITHUB}/tree/main", "p.ispac/Load.dtsx", f"{GITHUB}/blob/main/p.ispac"),
        (
            "https://git.acme.example/a/b/tree/main",
            "b.sql",
            "https://git.acme.example/a/b/blob/main/b.sql#L7",
        ),
        (AZURE, "a&b.sql", f"{AZURE}?path=/a%26b.sql{RANGE}"),
        (
            f"{AZURE}?path=%2Fsql&version=GBmain&_a=contents",
            "b.sql",
            f"{AZURE}?path=/sql/b.sql&version=GBmain{RANGE}",
        ),
        (
            "http://code.example/(x)/{file}?at={line}",
            "{line} &.sql",
            "http://code.example/%28x%29/%7Bline%7D%20%26.sql?at=7",
        ),
        (f"{GITHUB}/tree/main/C#/sql#readme", "b.sql", f"{GITHUB}/blob/main/C%23/sql/b.sql#L7"),
        (f"{GITHUB}/tree/main/db\\sql", "b.sql", f"{GITHUB}/blob/main/db/sql/b.sql#L7"),
        ("https://acme.ghe.com/bi/dw", "b.sql", "https://acme.ghe.com/bi/dw/blob/HEAD/b.sql#L7"),
        (AZURE.replace("//", "//acme@"), "b.sql", f"{AZURE}?path=/b.sql{RANGE}"),
        (f"{AZURE}/pullrequest/5", "b.sql", f"{AZURE}?path=/b.sql{RANGE}"),
        (f"{AZURE}?path=\\db\\sql", "b.sql", f"{AZURE}?path=/db/sql/b.sql{RANGE}"),
        (f"{AZURE}?path=/C#/a&version=GBb/c", "b.sql", f"{AZURE}?path=/C%23/a/b.sql&version=GBb/c{RANGE}"),
        (f"{AZURE}#path=/sql&version=GBmain", "b.sql", f"{AZURE}?path=/sql/b.sql&version=GBmain{RANGE}"),
        (GITHUB, "", ""),
        (GITHUB, "C:\\code\\b.sql", ""),
    ],
)
def test_a_file_and_line_get_their_host_s_address(code_url, file, url):
    assert url_of(code_url, file) == url


def test_a_repository_s_address_is_joined_with_the_feed_s_place_in_the_working_tree(tmp_path):
    for folder in (".git", "dbt/target", "dbt/models"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "dbt/models/a.sql").touch()
    assert url_of(GITHUB, "gone.sql", path=str(tmp_path / "dbt")) == f"{GITHUB}/blob/HEAD/dbt/gone.sql#L7"
    manifest = str(tmp_path / "dbt/target/manifest.json")
    assert url_of(AZURE, "models/a.sql", 0, manifest) == f"{AZURE}?path=/dbt/models/a.sql"
    assert url_of(f"{AZURE}?path=/", "models/a.sql", 0, manifest) == f"{AZURE}?path=/dbt/models/a.sql"
    assert url_of(f"{GITHUB}/tree/dev/", "models/a.sql", 0, manifest) == f"{GITHUB}/blob/dev/dbt/models/a.sql"
    assert url_of(f"{GITHUB}/tree/main/x", "a.sql", 0, manifest) == f"{GITHUB}/blob/main/x/a.sql"


@pytest.mark.parametrize(
    ("code_url", "why"),
    [
        ("javascript:alert('hunter2')//{file}", "must start with https://"),
        ("git@github.com:acme/hunter2.git", "must start with https://"),
        ("https://hunter2@dev.azure.com/acme/BI/_git/dw", "login or token"),
        ("https://code.example/{file}?private_token=hunter2", "login or token"),
        ("https://code.example/${hunter2}/{file}", "login or token"),
        ("https://code.example/hunter2/{path}", "needs {file}"),
        ("https://code.example/hunter2", "or as a template"),
        ("https://acme:hunter2@dev.azure.com/acme/BI/_git/dw", "login or token"),
        ("https://acme.github.io/hunter2/sql", "or as a template"),
        ("https://{file}/hunter2", "or as a template"),
        ("https://[hunter2", "or as a template"),
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(tmp_path, monkeypatch, code_url, why):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lineage.toml").write_text(f'[feeds.code]\npath = "sql"\ncode_url = "{code_url}"')
    with pytest.raises(BadInput, match=r"\[feeds.code\]") as refused:
        read_config()
    assert why in str(refused.value) and "hunter2" not in str(refused.value)
