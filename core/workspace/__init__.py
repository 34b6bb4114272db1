"""Saved corpora, runs, documents and the records about them, and the jobs that make them."""

from core.workspace.items import Item, Kind, Record, Workspace
from core.workspace.jobs import Job
from core.workspace.store import default_folder

__all__ = ["Item", "Job", "Kind", "Record", "Workspace", "default_folder"]
