"""Reads the command of an SSIS, CmdExec or PowerShell step. Only what is asked for leaves it: no secret."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import NamedTuple

from mssql_lineage.tsql.syntax.words import HOLE

_DOUBLE, _SINGLE = r'"(?:\\"(?!\s|$)|""|[^"])*+"', r"'(?:''|[^'])*+'"
#: SSMS writes an option of dtexec as "\"text\"".
_NESTED = r'"\\"[^"]*\\""'
_CMD_WORD = re.compile(rf"[\n&|]|(?:{_NESTED}|{_DOUBLE}|[^\s&|])++")
_POWERSHELL_WORD = re.compile(rf"[\n;|]|(?:{_DOUBLE}|{_SINGLE}|[^\s;|])++")
_POWERSHELL_VARIABLE = re.compile(r"\$(?:\{[^}\n]{0,200}\}|\([^)\n]{0,200}\)|[\w:]+)")
_CONTINUED = re.compile(r"[`^][ \t]*\n")
_PACKAGE_OPTION = re.compile(r"[-/](?:is(?:server)?|f(?:ile)?|sql?|d(?:ts)?)", re.I)
_SQLCMD_OPTIONS = {"Q": "query", "q": "query", "d": "database", "S": "serverinstance", "i": "inputfile"}
_SWITCH = re.compile(r"-(?:\w+:.*|AbortOnError|DisableVariables|TrustServerCertificate|Verbose)", re.I)
_PROGRAM = re.compile(r"[\w .-]{1,64}\.(?:exe|bat|cmd|ps1|py|vbs)|bcp|powershell|pwsh|sqlcmd|dtexec", re.I)


class Package(NamedTuple):
    path: str


class Query(NamedTuple):
    text: str
    server: str
    database: str
    #: How many lines of the command come before it.
    offset: int


class Opaque(NamedTuple):
    cause: str


def _value(word: str, *, powershell: bool) -> str:
    if powershell and word[:1] == "'":
        return word[1:-1].replace("''", "'")
    if word.startswith('"\\"') and word.endswith('\\""'):
        return word[3:-3]
    if len(word) > 1 and word[0] == word[-1] == '"':
        word = word[1:-1].replace('""', '"').replace('\\"', '"')
    return _POWERSHELL_VARIABLE.sub(HOLE, word) if powershell else word


def _package(words: list[str], *, powershell: bool = False) -> Package | Opaque:
    for at, word in enumerate(words[:-1]):
        if _PACKAGE_OPTION.fullmatch(word):
            return Package(_value(words[at + 1], powershell=powershell).strip('"'))
    return Opaque("its command names no package by /ISSERVER, /FILE, /SQL or /DTS")


def ssis(command: str) -> Package | Opaque:
    """The command of an SSIS step is the options of dtexec."""
    return _package([word for word in _CMD_WORD.findall(command) if word != "\n"])


def _positional(words: list[re.Match[str]]) -> re.Match[str] | None:
    """The first argument of Invoke-Sqlcmd that is no option's value. Only a string is taken."""
    for before, word in pairwise([None, *words]):
        is_value = before and before[0][0] == "-" and not _SWITCH.fullmatch(before[0])
        if word and word[0][0] in "\"'" and not is_value:
            return word
    return None


def _query(program: str, words: list[re.Match[str]], *, powershell: bool) -> Query | Opaque:
    found: dict[str, re.Match[str]] = {}
    values: dict[str, str] = {}
    for at, word in enumerate(words):
        if word[0][0] not in "-/":
            continue
        name, attached = word[0][1:].lower(), ""
        if program != "invoke-sqlcmd":
            name, attached = _SQLCMD_OPTIONS.get(word[0][1:2], ""), word[0][2:]
        if attached or words[at + 1 : at + 2]:
            found[name] = word if attached else words[at + 1]
            values[name] = _value(attached or found[name][0], powershell=powershell)
    if program == "invoke-sqlcmd" and "query" not in values and (query := _positional(words)):
        found["query"], values["query"] = query, _value(query[0], powershell=powershell)
    if "query" not in values:
        return Opaque(f"the script that it gives to {program} is not followed")
    offset = found["query"].string.count("\n", 0, found["query"].start())
    return Query(values["query"], values.get("serverinstance", ""), values.get("database", ""), offset)


def _one(words: list[re.Match[str]], *, powershell: bool) -> Package | Query | Opaque:
    while words[1:] and words[0][0].lower() in ("&", "call", "cmd", "cmd.exe", "/c"):
        words = words[1:]
    # Its result may go to a variable, and it may be first in a block.
    names = [word[0].lower() for word in words]
    for at in range(1, len(words)) if powershell else ():
        if names[at] == "invoke-sqlcmd" and names[at - 1][-1] in "={":
            return _query(names[at], words[at + 1 :], powershell=True)
    file = PureWindowsPath(_value(words[0][0], powershell=powershell)).name
    program = file.lower().removesuffix(".exe")
    if program == "dtexec":
        return _package([word[0] for word in words[1:]], powershell=powershell)
    if program in ("sqlcmd", "osql", "invoke-sqlcmd"):
        return _query(program, words[1:], powershell=powershell)
    if _PROGRAM.fullmatch(file):
        return Opaque(f"what {file} does is not followed")
    return Opaque(f"its {'PowerShell' if powershell else 'CmdExec'} command is not followed")


def shell(command: str, *, powershell: bool) -> Iterator[Package | Query | Opaque]:
    """What each of its programs does."""
    command = _CONTINUED.sub(" ", command)
    words: list[re.Match[str]] = []
    for word in [*(_POWERSHELL_WORD if powershell else _CMD_WORD).finditer(command), None]:
        if word and word[0] not in ("\n", "|", ";" if powershell else "&"):
            words.append(word)
            continue
        if words and not words[0][0].startswith("#") and words[0][0].lower() != "rem":
            yield _one(words, powershell=powershell)
        words = []
