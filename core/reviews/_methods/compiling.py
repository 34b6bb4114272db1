"""How the samplers' numba kernels are compiled and cached."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts, which threads would contend for.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "fastmath": False}
_INLINED: dict[str, Any] = {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "forceinline": True,
}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # numba notices a change to the kernel's own file only. It names the cache after the function,
    # so a checksum in the name renews the cache when a helper or an option changes too.
    files = [Path(__file__), *sorted(Path(inspect.getfile(function)).parent.glob("*kernels.py"))]
    function.__qualname__ += f"_{zlib.crc32(b''.join(map(Path.read_bytes, files))):08x}"
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))
    except RuntimeError:  # there is no folder that the cache may be written to
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(**_INLINED, **_OPTIONS)(function))


def summing_helper(function: Function) -> Function:
    """A helper whose floating-point sums may be reordered, so as to use vector instructions."""
    options: dict[str, Any] = _OPTIONS | {"fastmath": {"reassoc", "contract"}}
    return cast(Function, numba.njit(**_INLINED, **options)(function))
