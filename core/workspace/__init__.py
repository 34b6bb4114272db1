"""Saved corpora, runs, documents and the records about them, and the jobs that make them."""

from core.workspace.access import Access, User
from core.workspace.items import Item, Kind, LogEntry, Workspace, default_folder
from core.workspace.jobs import Job, task

__all__ = [
    "Access",
    "Item",
    "Job",
    "Kind",
    "LogEntry",
    "User",
    "Workspace",
    "default_folder",
    "task",
]
