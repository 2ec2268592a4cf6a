"""Microsoft's parser and binder, for tests."""

import os

import pytest

from devtasks import tsql


def findings(scripts):
    """What is wrong with {name: script}, bound together with all of sql/."""
    if not tsql.SUPPORTED and not os.environ.get("LINEAGE_REQUIRE_TSQL"):
        pytest.skip(tsql.UNSUPPORTED)
    return tsql.findings(scripts)
