"""Writes what a server sends (MS-TDS 2.2.7)."""

import struct
from typing import NamedTuple

from tests.server.tds.packets import PACKET_SIZE

DONE, DONE_PROC, DONE_IN_PROC = 0xFD, 0xFE, 0xFF
# The status bits of those three.
MORE, FAILED, COUNTED, CANCELLED = 0x01, 0x02, 0x10, 0x20

_RETURN_STATUS, _COLUMNS, _RETURN_VALUE, _ROW = 0x79, 0x81, 0xAC, 0xD1
_ERROR, _INFO, _LOGIN_ACK, _ENV_CHANGE = 0xAA, 0xAB, 0xAD, 0xE3
_VERSION = bytes([17, 0, 0, 0])
_TDS_7_4 = bytes.fromhex("74000004")
_ENCRYPT_ON, _ENCRYPT_REQUIRED = 0x01, 0x03
# SQL_Latin1_General_CP1_CI_AS.
_COLLATION = bytes.fromhex("0904d00034")
# int, nvarchar(max) and varbinary(max).
_TYPES = {int: b"\x26\x04", str: b"\xe7\xff\xff" + _COLLATION, bytes: b"\xa5\xff\xff"}
_CHUNK_SIZE = 8000


class Rows:
    """One result. A column has the type of its first value that is not None, or else is text."""

    def __init__(self, *rows):
        self.rows = rows
        columns = zip(*rows, strict=True) if rows else [()]
        self.types = [next((type(each) for each in column if each is not None), str) for column in columns]


class Info(NamedTuple):
    number: int
    text: str
    severity: int = 0


class Error(NamedTuple):
    number: int
    text: str
    severity: int = 16


def prelogin(asked_for_encryption):
    """As from a server that forces encryption. The options are version, encryption, instance and MARS."""
    encryption = _ENCRYPT_ON if asked_for_encryption else _ENCRYPT_REQUIRED
    options = {0: _VERSION + b"\0\0", 1: bytes([encryption]), 2: b"\0", 4: b"\0"}
    table, data = b"", b""
    for option, value in options.items():
        table += struct.pack(">BHH", option, 5 * len(options) + 1 + len(data), len(value))
        data += value
    return table + b"\xff" + data


def logged_in(database):
    return b"".join(
        [
            _sized(_ENV_CHANGE, b"\x01" + _text(database) + _text("master")),
            _sized(_ENV_CHANGE, b"\x07\x05" + _COLLATION + b"\0"),
            _sized(_LOGIN_ACK, b"\x01" + _TDS_7_4 + _text("TDS stub") + _VERSION),
            _sized(_ENV_CHANGE, b"\x04" + 2 * _text(str(PACKET_SIZE))),
            done(DONE),
        ]
    )


def done(token, status=0, count=0):
    select = 0xC1 if status & COUNTED else 0
    return struct.pack("<BHHQ", token, status, select, count)


def batch_response(parts):
    data, status = _statements(parts, DONE)
    if parts and isinstance(parts[-1], Rows):
        return data + done(DONE, COUNTED, len(parts[-1].rows))
    return data + done(DONE, status)


def rpc_response(parts, handle=None):
    """`handle` is for the output parameter of sp_prepexec."""
    data, status = _statements(parts, DONE_IN_PROC)
    if parts and isinstance(parts[-1], Rows):
        data += done(DONE_IN_PROC, MORE | COUNTED, len(parts[-1].rows))
    data += struct.pack("<Bi", _RETURN_STATUS, 0)
    if handle:
        data += struct.pack("<BHBBIH", _RETURN_VALUE, 0, 0, 1, 0, 0) + _TYPES[int] + _value(handle, int)
    return data + done(DONE_PROC, status)


def _statements(parts, token):
    """All but the last statement's DONE token, and whether that statement failed."""
    data, before = b"", None
    for part in parts:
        if isinstance(before, Rows):
            data += done(token, MORE | COUNTED, len(before.rows))
        elif isinstance(before, Error) and isinstance(part, Rows):
            data += done(token, MORE | FAILED)
        data += _result(part) if isinstance(part, Rows) else _message(part)
        before = part
    return data, FAILED if any(isinstance(part, Error) for part in parts) else 0


def _message(message):
    about = struct.pack("<IBB", message.number, 1, message.severity)
    # The server, the procedure and the line.
    place = _text("stub") + _text("") + struct.pack("<I", 1)
    return _sized(_ERROR if isinstance(message, Error) else _INFO, about + _text(message.text, 2) + place)


def _result(result):
    data = [struct.pack("<BH", _COLUMNS, len(result.types))]
    # No user type, nullable, and no name.
    data += [struct.pack("<IH", 0, 1) + _TYPES[kind] + _text("") for kind in result.types]
    for row in result.rows:
        data += [bytes([_ROW]), *map(_value, row, result.types)]
    return b"".join(data)


def _value(value, kind):
    if kind is int:
        return b"\0" if value is None else struct.pack("<Bi", 4, value)
    if value is None:
        return b"\xff" * 8
    data = value.encode("utf-16-le") if kind is str else value
    chunks = [*(data[at : at + _CHUNK_SIZE] for at in range(0, len(data), _CHUNK_SIZE)), b""]
    return struct.pack("<Q", len(data)) + b"".join(struct.pack("<I", len(each)) + each for each in chunks)


def _text(text, length_size=1):
    data = text.encode("utf-16-le")
    return (len(data) // 2).to_bytes(length_size, "little") + data


def _sized(token, data):
    return struct.pack("<BH", token, len(data)) + data
