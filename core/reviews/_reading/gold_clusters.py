"""Moved to `core.reviews._reading`."""

from core.reviews._reading import read_clusters

__all__ = ["read_clusters"]
