"""Finds the files that ship beside the Python code."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """A path under r/, sql/, templates/, docker/ or examples/, in a wheel or a checkout."""
    package = Path(__file__).resolve().parent.parent
    bundled = package / "bundled"
    return (bundled if bundled.is_dir() else package.parent).joinpath(*parts)
