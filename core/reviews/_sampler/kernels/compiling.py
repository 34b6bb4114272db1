"""Moved: import these names from the modules below."""

from core.reviews._methods.compiling import Function, helper, kernel, summing_helper

__all__ = ["Function", "helper", "kernel", "summing_helper"]
