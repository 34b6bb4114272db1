"""Saved corpora, runs, documents and the records about them, and the jobs that make them."""

from core.workspace.access import Access, User
from core.workspace.items import Item, Workspace
from core.workspace.job_list import task
from core.workspace.jobs import Job
from core.workspace.records import Record
from core.workspace.store import Kind, default_folder

__all__ = ["Access", "Item", "Job", "Kind", "Record", "User", "Workspace", "default_folder", "task"]
