"""Where the workbench's own files are, in a checkout and in an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLE = _PACKAGE / "_workbench"

WORKBENCH = _PACKAGE.parent if (_PACKAGE.parent / "sample_data").is_dir() else _BUNDLE
SAMPLE_DATA = WORKBENCH / "sample_data"
