"""Reads what a client sends (MS-TDS 2.2.6)."""

import io
import struct
from typing import NamedTuple

_ENCRYPTION_OPTION, _LAST_OPTION = 0x01, 0xFF
_ENCRYPT_ON = 0x01
_PROCEDURES = {10: "sp_executesql", 13: "sp_prepexec", 15: "sp_unprepare"}
_INTN, _VARCHAR, _NVARCHAR, _NTEXT = 0x26, 0xA7, 0xE7, 0x63
_COLLATION_SIZE = 5
_MAX = _NULL = 0xFFFF
_PLP_NULL = 2**64 - 1


class Login(NamedTuple):
    user: str
    password: str
    application: str
    database: str
    asked_for_encryption: bool


class Query(NamedTuple):
    #: The driver has turned each `?` into @P1, @P2 and so on.
    sql: str
    #: Such as "@P1 nvarchar(max),@P2 int".
    declared: str = ""
    values: tuple = ()


class _Reader(io.BytesIO):
    def number(self, size):
        return int.from_bytes(self.read(size), "little")

    def text(self, characters):
        return self.read(2 * characters).decode("utf-16-le")

    def chunks(self):
        """A value of a (max) type, which MS-TDS calls partially length-prefixed."""
        if self.number(8) == _PLP_NULL:
            return None
        return b"".join(iter(lambda: self.read(self.number(4)), b""))


def asks_for_encryption(prelogin):
    at = 0
    while prelogin[at] != _LAST_OPTION:
        option, offset, _ = struct.unpack_from(">BHH", prelogin, at)
        if option == _ENCRYPTION_OPTION:
            return bool(prelogin[offset] & _ENCRYPT_ON)
        at += 5
    return False


def login(data, asked_for_encryption):
    def field(at):
        offset, characters = struct.unpack_from("<HH", data, at)
        return data[offset : offset + 2 * characters]

    # The client swaps the halves of each byte of the password, then XORs it with 0xA5.
    swapped = (byte ^ 0xA5 for byte in field(44))
    password = bytes((byte << 4 | byte >> 4) & 0xFF for byte in swapped)
    texts = (each.decode("utf-16-le") for each in (field(40), password, field(48), field(68)))
    return Login(*texts, asked_for_encryption)


def batch(data):
    return Query(_after_headers(data).read().decode("utf-16-le"))


def rpc(data):
    """The procedure's name and its arguments."""
    reader = _after_headers(data)
    length = reader.number(2)
    name = _PROCEDURES[reader.number(2)] if length == 0xFFFF else reader.text(length)
    reader.read(2)  # Option flags.
    arguments = []
    while reader.tell() < len(data):
        reader.text(reader.number(1))  # The parameter's name.
        reader.read(1)  # Status flags.
        arguments.append(_value(reader))
    return name, arguments


def _after_headers(data):
    reader = _Reader(data)
    reader.seek(reader.number(4))
    return reader


def _value(reader):
    kind = reader.number(1)
    if kind == _INTN:
        reader.read(1)  # The type's size.
        data = reader.read(reader.number(1))
        return int.from_bytes(data, "little", signed=len(data) > 1) if data else None
    if kind == _NTEXT:
        reader.read(4 + _COLLATION_SIZE)
        size = reader.number(4)
        return None if size == 0xFFFFFFFF else reader.text(size // 2)
    if kind not in (_VARCHAR, _NVARCHAR):
        raise NotImplementedError(f"The stub cannot read a parameter of type {kind:#x}.")
    longest = reader.number(2)
    reader.read(_COLLATION_SIZE)
    if longest == _MAX:
        data = reader.chunks()
    else:
        size = reader.number(2)
        data = None if size == _NULL else reader.read(size)
    return None if data is None else data.decode("utf-16-le" if kind == _NVARCHAR else "cp1252")
