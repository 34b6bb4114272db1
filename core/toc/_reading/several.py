"""Moved to `core.toc._reading.folders`."""

from core.toc._reading.folders import documents_in

__all__ = ["documents_in"]
