"""The doctor's probes pass and fail in a real R. No SQL Server takes part."""

import subprocess

import pytest

from mssql_lineage.base.errors import StoreError
from mssql_lineage.render.rscript import find_rscript
from mssql_lineage.server import probes

pytestmark = pytest.mark.slow
AS_SENT = "readChar('given', 1e7)"


def answer_of(probe, folder, given=AS_SENT, sample="c(233, 22770)"):
    (folder / "given").write_text(probe.text)
    start = f"InputDataSet <- data.frame(x = intToUtf8({sample})); given <- {given}\n"
    (folder / "probe.R").write_text(f"{start}{probe.script()}cat(OutputDataSet$answer)\n")
    rscript = find_rscript()
    return subprocess.check_output([rscript.path, "probe.R"], cwd=folder, env=rscript.env, text=True)


@pytest.mark.parametrize(
    ("probe", "start"),
    [
        (probes.ROUND_TRIP, "R version"),
        (probes.LARGE_STRING, "1 MB reaches R, and 4 MB come back"),
        (probes.IGRAPH, "igraph "),
        (probes.CAIRO, "drew a PNG"),
        (probes.images_folder("."), "R can write there"),
    ],
    ids=lambda each: getattr(each, "check", ""),
)
def test_a_probe_passes_in_a_sound_r(tmp_path, probe, start):
    assert probe.detail(answer_of(probe, tmp_path)).startswith(start)


@pytest.mark.parametrize("given", ['""', "NULL", "NA", "character(0)"])
def test_the_form_of_an_empty_parameter_is_told(tmp_path, given):
    probe = probes.EMPTY_PARAMETER
    assert probe.detail(answer_of(probe, tmp_path, given)) == f"R gets it as {given}"


@pytest.mark.parametrize(
    ("probe", "changes", "cause"),
    [
        (probes.ROUND_TRIP, {"sample": "c(63, 63)"}, "did not get its input as UTF-8"),
        (probes.EMPTY_PARAMETER, {"given": "' '"}, 'R gets it as " "'),
        (probes.LARGE_STRING, {"given": f"substr({AS_SENT}, 1, 4000)"}, "R got 4000 of 1000000"),
        (probes.images_folder("missing"), {}, "cannot write there"),
    ],
    ids=lambda each: getattr(each, "check", ""),
)
def test_a_probe_fails_with_its_cause(tmp_path, probe, changes, cause):
    with pytest.raises(StoreError, match=cause):
        probe.detail(answer_of(probe, tmp_path, **changes))


def test_a_large_answer_that_is_cut_on_its_way_back_fails(tmp_path):
    probe = probes.LARGE_STRING
    with pytest.raises(StoreError, match="R sent 4,000,000 characters"):
        probe.detail(answer_of(probe, tmp_path)[:8000])
