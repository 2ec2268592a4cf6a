"""Our code through pyodbc and Microsoft's driver, against a stub. Nothing here says what the engine does."""

import json
import os
import random
import re
import subprocess
import sys
from urllib.parse import quote

import pytest

from mssql_lineage.base.errors import BadInput, RenderError
from mssql_lineage.render import in_database
from mssql_lineage.render.picture import Picture
from mssql_lineage.server import statements
from mssql_lineage.server.connection import Server, ServerFault
from mssql_lineage.server.connection_string import braced
from mssql_lineage.server.url import parse
from tests.server.tds.listener import HANG_UP, SILENCE
from tests.server.tds.requests import Login, Query
from tests.server.tds.tokens import Error, Info, Rows

ODD = ["a;Encrypt=no", "a}b", "}};{", "{a}", 'it\'s "so"', " a b ", "a@b:c/d?e#f%20", "Pässwört売上", "a😀b"]
LOGIN_FAILED = Error(18456, "Login failed for user 'loader'.", 14)
NO_DATABASE = Error(4060, 'Cannot open database "DataLineage" requested by the login. The login failed.', 11)
R_FAILED = Error(39004, "A 'R' script error occurred during execution of 'sp_execute_external_script'.")
R_SAID = Error(39019, "An external script error occurred: there is no package called 'igraph'")


def failure(result):
    """What a failed task printed, which never has the password."""
    assert result.code != 0
    assert os.environ["LINEAGE_PASSWORD"] not in result.out + result.err
    assert "Traceback" not in result.err
    return " ".join(result.err.split())


# Connection strings


def test_a_plain_url_finds_the_driver_and_checks_the_certificate(stub, microsoft_driver, certificate, folder):
    """In a new process, because unixODBC reads its list of drivers once."""
    (folder / "odbcinst.ini").write_text(f"[ODBC Driver 18 for SQL Server]\nDriver={microsoft_driver}\n")
    stub.answer(statements.SCRIPTS_ENABLED, Rows((1,)))
    url = f"mssql://loader@127.0.0.1:{stub.port}/DataLineage"
    settings = {
        "ODBCSYSINI": str(folder),
        "SSL_CERT_FILE": str(certificate[0]),
        "LINEAGE_PASSWORD": "Hush-4-now",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-m", "mssql_lineage", "enable-scripts", "--store", url]
    finished = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert stub.logins == [
        Login("loader", "Hush-4-now", "mssql-lineage", "master", asked_for_encryption=True)
    ]


def test_an_untrusted_certificate_gives_the_cure_and_no_login_is_sent(run, stub, stub_url):
    said = failure(run("install", "--store", stub_url(trust="no")))
    assert "certificate verify failed" in said
    assert "add ?trust_server_certificate=yes" in said
    assert stub.connections and not stub.logins


def test_encrypt_no_does_not_ask_for_encryption(stub, stub_url):
    Server(parse(stub_url() + "&encrypt=no")).close()
    assert [login.asked_for_encryption for login in stub.logins] == [False]


@pytest.mark.parametrize("odd", ODD)
def test_a_urls_user_password_and_database_arrive_as_typed(stub, stub_url, odd):
    Server(parse(stub_url(odd, login=f"{quote(odd, safe='')}:{quote(odd, safe='')}"))).close()
    assert stub.logins == [Login(odd, odd, "mssql-lineage", odd, asked_for_encryption=True)]


@pytest.mark.parametrize("odd", ODD)
def test_a_raw_string_arrives_as_typed_and_can_be_turned_to_master(stub, microsoft_driver, odd):
    address = parse(
        f"odbc:Driver={braced(microsoft_driver)};Server=127.0.0.1,{stub.port};DATABASE={braced(odd)};"
        f"UID=loader;PWD={braced(odd)};TrustServerCertificate=yes;APP=mine;"
    )
    Server(address).close()
    Server(address, "master").close()
    assert stub.logins == [Login("loader", odd, "mine", name, True) for name in (odd, "master")]


# Parameters and results


def test_a_session_is_set_up_and_opens_no_transaction_of_its_own(stub, connected):
    stub.answer("SELECT 1", Rows((1,)))
    assert connected.rows("SELECT 1") == [(1,)]
    assert stub.queries == [Query("SET NOCOUNT, XACT_ABORT ON;"), Query("SELECT 1")]


@pytest.mark.parametrize(
    ("value", "declared"),
    [
        ("a", "nvarchar(max)"),
        ("", "nvarchar(max)"),
        ("é売😀'\"?\r\n\0 ", "nvarchar(max)"),
        pytest.param("😀" * 4001, "nvarchar(max)", id="long"),
        (0, "int"),
        (-1, "int"),
        (2**31 - 1, "int"),
        (2**40, "bigint"),
    ],
)
def test_a_parameter_keeps_its_value_and_type(stub, connected, value, declared):
    stub.answer("EXEC Keep")
    connected.run("EXEC Keep ?", value)
    assert stub.queries[-1] == Query("EXEC Keep @P1", f"@P1 {declared}", (value,))


def test_null_is_not_an_empty_string_or_zero(stub, connected):
    stub.answer("EXEC Keep")
    connected.run("EXEC Keep ?, ?, ?, ?", None, "", 0, None)
    assert stub.queries[-1].values == (None, "", 0, None)


def test_the_rows_are_the_last_results(stub, connected):
    rows = [(-7, "é売😀", b"\0\xff"), (0, "", b""), (None, None, None)]
    stub.answer("EXEC Give", Rows(("first",)), Info(0, "printed"), Rows(*rows), Info(0, "printed"))
    assert connected.rows("EXEC Give") == rows
    assert connected.rows("EXEC Give ?", 1) == rows


def test_the_drawing_batch_arrives_whole_and_a_large_picture_comes_back_whole(stub, connected, tmp_path):
    content = random.Random(0).randbytes(5_000_000)
    stub.answer("sp_execute_external_script", Info(39005, "STDOUT"), Rows(("column.png", content, "")))
    (file,) = in_database.draw(connected, Picture(), tmp_path)
    assert file.read_bytes() == content
    sql, values = in_database.batch(Picture())
    arrived = stub.queries[-1]
    assert arrived.values == tuple(values)
    # The R code has question marks too, which must not become parameters.
    markers = re.compile(r"@P\d+\b")
    assert markers.findall(arrived.sql) == [f"@P{number + 1}" for number in range(len(values))]
    assert markers.sub("?", arrived.sql) == sql


def test_megabytes_of_json_arrive_whole(stub, connected):
    text = json.dumps([{"id": number, "name": "売上😀"} for number in range(100_000)], ensure_ascii=False)
    stub.answer("EXEC Keep")
    connected.run("EXEC Keep ?, ?", text, 7)
    assert stub.queries[-1].values == (text, 7)


# What the user is told


def test_a_refused_login_says_what_to_check(run, stub, stub_url):
    stub.refuse(LOGIN_FAILED)
    said = failure(run("enable-scripts", "--store", stub_url()))
    assert "Login failed for user 'loader'. (18456)" in said
    assert "the password in LINEAGE_PASSWORD" in said
    assert "[Microsoft]" not in said and "SQLDriverConnect" not in said


def test_a_missing_database_says_to_install(stub, stub_url):
    stub.refuse(NO_DATABASE, LOGIN_FAILED)
    with pytest.raises(ServerFault, match=r"(?s)Cannot open database.*Run `install` to create") as caught:
        Server(parse(stub_url()))
    assert caught.value.may_lack_database


def test_install_turns_to_master_to_create_a_missing_database(run, stub, stub_url):
    name = "Line;age}]'売"
    stub.refuse(NO_DATABASE, LOGIN_FAILED, database=name)
    stub.answer(statements.VERSION, Rows(("17.0.1000.7", 3, 170)))
    stub.answer("CREATE DATABASE", Error(262, "CREATE DATABASE permission denied in database 'master'.", 14))
    assert "dbcreator" in failure(run("install", "--store", stub_url(name)))
    assert [login.database for login in stub.logins] == [name, "master"]
    assert stub.queries[-1].values == (name,)


def test_a_failed_r_script_gives_its_cure(stub, connected, tmp_path):
    stub.answer("sp_execute_external_script", R_FAILED, R_SAID)
    with pytest.raises(RenderError, match=r"(?s)\(39004\).*R failed on the server.*--engine local"):
        in_database.draw(connected, Picture(), tmp_path)


@pytest.mark.parametrize("values", [(), (1,)], ids=["batch", "rpc"])
def test_an_error_after_a_first_result_is_raised_with_what_was_printed(stub, connected, values):
    stub.answer("EXEC Give", Info(0, "Step one."), Rows((1,)), Error(229, "The permission was denied.", 14))
    with pytest.raises(ServerFault, match=r"(?s)was denied.*Step one.*lineage_reader") as caught:
        connected.rows("EXEC Give" + " ?" * len(values), *values)
    assert caught.value.numbers == {229}


def test_an_error_in_a_transaction_rolls_it_back(stub, connected):
    stub.answer("TRANSACTION")
    stub.answer("EXEC Keep", Error(2627, "Violation of PRIMARY KEY constraint.", 14))
    with pytest.raises(ServerFault, match="PRIMARY KEY"), connected.transaction():
        connected.run("EXEC Keep ?", 1)
    assert "ROLLBACK" in stub.queries[-1].sql


def test_a_dropped_connection_says_to_check_the_server(run, stub, stub_url):
    stub.answer(statements.SCRIPTS_ENABLED, HANG_UP)
    assert "that the server is running" in failure(run("enable-scripts", "--store", stub_url()))


def test_a_connection_dropped_in_a_transaction_is_not_hidden_by_the_rollback(stub, connected):
    stub.answer("BEGIN TRANSACTION")
    stub.answer("EXEC Keep", HANG_UP)
    with pytest.raises(ServerFault, match="that the server is running"), connected.transaction():
        connected.run("EXEC Keep ?", 1)
    assert stub.connections == 1


def test_a_query_with_no_answer_is_cancelled_and_the_connection_goes_on(stub, connected):
    stub.answer("WAITFOR", SILENCE)
    stub.answer("SELECT 1", Rows((1,)))
    connected.timeout, usual = 1, connected.timeout
    with pytest.raises(ServerFault, match="timeout expired"):
        connected.run("WAITFOR DELAY '01:00'")
    connected.timeout = usual
    assert (stub.cancels, connected.rows("SELECT 1")) == (1, [(1,)])


@pytest.mark.parametrize("password", ["Hush-4-now", "a};b'c", "Pässwört売上", "two  spaces (0)"])
def test_a_password_that_the_server_repeats_is_hidden(run, stub, stub_url, monkeypatch, password):
    monkeypatch.setenv("LINEAGE_PASSWORD", password)
    stub.refuse(Error(18456, f"Login failed for user '{password}'.", 14))
    assert "Login failed for user '***'." in failure(run("enable-scripts", "--store", stub_url()))


@pytest.mark.parametrize(
    "error",
    [
        Error(2627, "The duplicate key value is (4060).", 14),
        Error(208, "Invalid object name 'Certificates'."),
    ],
    ids=["number", "certificate"],
)
def test_data_in_an_error_does_not_choose_a_cure(stub, connected, error):
    stub.answer("EXEC Keep", error)
    with pytest.raises(ServerFault) as caught:
        connected.run("EXEC Keep")
    assert str(caught.value).endswith(f"{error.text} ({error.number})")
    assert caught.value.numbers == {error.number}


def test_the_stub_fails_sql_that_has_no_script(stub, connected):
    with pytest.raises(ServerFault, match="No answer is scripted"):
        connected.rows("SELECT 2")
    assert stub.problems.pop() == "No answer is scripted for: SELECT 2"


def test_half_of_a_character_is_refused_by_name(connected):
    with pytest.raises(BadInput, match="ud83d"):
        connected.run("EXEC Keep ?", "a\ud83d")


def test_a_connection_string_gets_the_cure_for_a_certificate_in_its_own_words(run, stub, microsoft_driver):
    store = f"odbc:Driver={microsoft_driver};Server=127.0.0.1,{stub.port};UID=a;PWD=Hush-4-now"
    assert "add TrustServerCertificate=yes" in run("install", "--store", store).err
