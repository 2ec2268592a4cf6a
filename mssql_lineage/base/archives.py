"""Opens users' zip files within the limits on size."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from mssql_lineage.base.errors import BadInput
from mssql_lineage.base.files import check_size
from mssql_lineage.base.limits import MAX_UNPACKED_BYTES


@contextmanager
def open_zip(path: Path) -> Iterator[ZipFile]:
    """Damage that shows while the block reads a member is bad input too.

    The limit is on the sizes that the file declares: ZipFile gives no more of a member than that.
    """
    check_size(path)
    try:
        with ZipFile(path) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise BadInput(
                    f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB. "
                    "Split it into several."
                )
            if any(member.flag_bits & 1 for member in members):
                raise BadInput(f"{path} is protected by a password. Save a copy without one.")
            if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
                raise BadInput(f"{path} is packed by a method other than Deflate. Save it again.")
            yield archive
    except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise BadInput(f"{path} is damaged or cut short ({error}).") from error
