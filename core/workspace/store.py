"""The workspace folder: `workspace.sqlite`, and under `files/` a folder for each item."""

import os
from pathlib import Path

import platformdirs

from core._errors import InputError
from core._files import FilePath
from core.workspace.database import Database
from core.workspace.jobs import Jobs


def default_folder() -> Path:
    chosen = os.environ.get("GISTBENCH_WORKSPACE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("gistbench", False)


def may_delete() -> bool:
    """Whether the pages offer to delete. The host of a shared server can turn that off."""
    return os.environ.get("GISTBENCH_NO_DELETE", "") in ("", "0")


class Store:
    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder).resolve()
        make_folder(self.folder / "files")
        self.database = Database(self.folder / "workspace.sqlite")
        self.jobs = Jobs()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be made: {error.strerror}. Choose a folder that you may write to "
            "with GISTBENCH_WORKSPACE."
        ) from error
