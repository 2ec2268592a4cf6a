"""Finds the SQLite database of metadata in the `DataModel` of a .pbix, which is a packed backup.

The backup goes by one block at a time, and only that database is kept, so row data is never held.
"""

import struct
from collections.abc import Iterator
from itertools import chain, count
from typing import IO

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.limits import MAX_BACKUP_BYTES, MAX_MODEL_BYTES

_SIGNATURE_BYTES = 102
_HEADER_BYTES = 4096
#: Power BI writes blocks of 2 MB.
_LARGEST_BLOCK = 64 * 2**20
_SQLITE = b"SQLite format 3\0"
_SQLITE_HEADER_BYTES = 100
_DAMAGED = "its model is damaged or cut short."
ADVICE = "Save it from Power BI Desktop as a .pbit or a .pbip, and load that."


def _exactly(stream: IO[bytes], size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise BadInput(_DAMAGED)
    return data


def _unpacked(stream: IO[bytes], blocks: int | None) -> Iterator[bytes]:
    """So many blocks of one XPress9 stream, or all that are left."""
    try:
        from xpress9 import Xpress9
    except ImportError:
        raise BadInput(f"its model needs the package xpress9, which is not installed. {ADVICE}") from None
    decoder = Xpress9()
    for _ in count() if blocks is None else range(blocks):
        if not (start := stream.read(1)) and blocks is None:
            return
        plain, packed = struct.unpack("<II", start + _exactly(stream, 8 - len(start)))
        if not (0 < plain <= _LARGEST_BLOCK and 0 < packed <= _LARGEST_BLOCK):
            raise BadInput(_DAMAGED)
        try:
            yield decoder.decompress(_exactly(stream, packed), plain)
        except ValueError:
            raise BadInput(_DAMAGED) from None


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    start = _exactly(stream, _SIGNATURE_BYTES)
    signature = start.decode("utf-16le", "replace")
    if "STREAM_STORAGE_SIGNATURE" in signature:
        yield start + stream.read(_HEADER_BYTES)
        yield from iter(lambda: stream.read(2**20), b"")
    elif "multithreaded XPrs9" in signature:
        # Each thread packed a stream of its own.
        main_blocks, first_blocks, first_threads, main_threads, _ = struct.unpack("<5Q", _exactly(stream, 40))
        for threads, blocks in ((first_threads, first_blocks), (main_threads, main_blocks)):
            for _ in range(threads if blocks else 0):
                yield from _unpacked(stream, blocks)
    elif "XPress9" in signature:
        yield from _unpacked(stream, None)
    else:
        raise BadInput(f"its model is damaged, or packed in an unknown way. {ADVICE}")


def _check_header(block: bytes) -> None:
    header = block[:_HEADER_BYTES].decode("utf-16le", "replace")
    if "<EncryptionFlag>true" in header:
        raise BadInput(f"its model is encrypted. {ADVICE}")
    if "<ApplyCompression>true" in header:
        raise BadInput(f"its model is packed in a way that is too old to read. {ADVICE}")


def _size(header: bytes) -> int:
    """That of an SQLite database, or 0 if this only looks like the start of one."""
    page_size, pages = struct.unpack(">H10xI", header[16:32])
    return int((2**16 if page_size == 1 else page_size) * pages) if header[21:24] == b"\x40\x20\x20" else 0


def databases(stream: IO[bytes]) -> Iterator[bytes]:
    """Each SQLite database in the backup. Rows may hold some too."""
    blocks, held, total = _blocks(stream), bytearray(), 0
    _check_header(first := next(blocks, b""))
    for block in chain([first], blocks):
        if (total := total + len(block)) > MAX_BACKUP_BYTES:
            raise BadInput(f"its data is over the limit of {MAX_BACKUP_BYTES // 10**6:,} MB. {ADVICE}")
        held += block
        while (at := held.find(_SQLITE)) >= 0:
            del held[:at]
            if len(held) < _SQLITE_HEADER_BYTES:
                break
            if (size := _size(bytes(held[:_SQLITE_HEADER_BYTES]))) > MAX_MODEL_BYTES:
                raise BadInput(f"its metadata is over the limit of {MAX_MODEL_BYTES // 10**6:,} MB.")
            if len(held) < size:
                break
            if size:
                yield bytes(held[:size])
            del held[: size or 1]
        else:
            del held[: -len(_SQLITE)]
    if held.startswith(_SQLITE):
        raise BadInput(_DAMAGED)
