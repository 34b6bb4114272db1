"""Moved to `core._remedies`."""

from core._remedies import FLAGS, InputError, Remedy, remedies_in, reword

__all__ = ["FLAGS", "InputError", "Remedy", "remedies_in", "reword"]
