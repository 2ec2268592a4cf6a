import os
import stat

import pytest

from mssql_lineage.base.files import replacing
from tests.helpers import EXAMPLE

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("before", [0o600, 0o664, 0o400])
def test_a_replaced_file_keeps_its_permissions_and_its_draft_is_private(tmp_path, before):
    path = tmp_path / "flows.csv"
    path.touch()
    path.chmod(before)
    with replacing(path) as draft:
        draft.write_text("new")
        assert mode(draft) == 0o600
    assert (path.read_text(), mode(path)) == ("new", before)


@pytest.mark.slow
def test_a_picture_and_a_page_keep_their_permissions(example, folder):
    files = [folder / "output/TableDataFlow.png", folder / "output/site/index.html"]
    assert example("nightly").code == 0
    before = [file.read_bytes() for file in files]
    for file in files:
        file.chmod(0o640)
    (folder / "more.csv").write_text(EXAMPLE.read_text().replace("F0411", "F0412"))
    assert example("load", "more.csv").code == example("nightly").code == 0
    assert [mode(file) for file in files] == [0o640, 0o640]
    assert all(file.read_bytes() != old for file, old in zip(files, before, strict=True))
