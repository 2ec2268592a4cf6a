"""Packs the pixels that R painted into a PNG. R's own packing takes longer than all else on a page.

Pillow tries a filter on each row, and takes about ten times as long for files that are 4% smaller.
"""

import struct
import sys
from pathlib import Path

from zlib_ng import zlib_ng

from mssql_lineage.base.errors import RenderError

_TIFF_HEADER = 8
_BAND = 64  # rows at a time, to stay in the processor's cache
_SMALL = 2_000_000  # pixels; packing these a fifth tighter takes next to no time
_PIXELS_PER_METRE = 2835  # 72 to the inch, as in R's files


def png_of(tiff: Path, width: int, height: int) -> bytes:
    """`tiff` is R's uncompressed kind: a header, the rows of RGB, then the directory that it points to."""
    row = 3 * width
    end = _TIFF_HEADER + row * height
    # ISA-L is a little faster, but now and then packs the same pixels into other bytes.
    packer, packed = zlib_ng.compressobj(4 if width * height <= _SMALL else 1), []
    with tiff.open("rb") as file:
        directory = int.from_bytes(file.read(_TIFF_HEADER)[4:], sys.byteorder)
        if directory != end + end % 2 or tiff.stat().st_size < end:
            raise RenderError(f"R did not write a whole page to {tiff}. Is that disk full?")
        for top in range(0, height, _BAND):
            band = memoryview(file.read(row * min(_BAND, height - top)))
            rows = (band[start : start + row] for start in range(0, len(band), row))
            # Each row of a PNG starts with its filter, and 0 is none.
            packed.append(packer.compress(b"\0".join([b"", *rows])))
    chunks = (
        _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)),
        _chunk(b"pHYs", struct.pack(">IIB", _PIXELS_PER_METRE, _PIXELS_PER_METRE, 1)),
        _chunk(b"IDAT", b"".join(packed) + packer.flush()),
        _chunk(b"IEND", b""),
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib_ng.crc32(kind + content))
