"""Settings that suit a process which lives for one command. The library leaves its host alone."""

import ctypes
import gc
import os
import re
import sys
import warnings
from contextlib import suppress

from statwright.core import budget, heap
from statwright.core.errors import StatwrightError

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8
_AMPLE = 1_000_000_000
_MOSTLY_ARITHMETIC = {"regress", "learn", "predict", "simulate"}


def tune(tokens: list[str]) -> None:
    """Call this before NumPy and Polars load, since they read the environment once."""
    # Imports make most of the objects and the work is in arrays, so collecting finds little.
    gc.set_threshold(200_000)
    # Idle OpenBLAS threads otherwise spin for a while, taking a core from the column threads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    if sys.platform == "linux" and not _MOSTLY_ARITHMETIC.intersection(tokens[:1]) and _is_zen_4():
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")
    if sys.platform == "linux" and "CS_GNU_LIBC_VERSION" in os.confstr_names:
        # Holding freed pages a while spares faulting them in again.
        ours = f"dirty_decay_ms:{20 if _is_tight(tokens) else 200},muzzy_decay_ms:0"
        # Any parent process that imported Polars has set this one, so it is added to.
        inherited = os.environ.get("_RJEM_MALLOC_CONF")
        os.environ["_RJEM_MALLOC_CONF"] = f"{inherited},{ours}" if inherited else ours
        _keep_one_heap()


def _is_tight(tokens: list[str]) -> bool:
    """Whether pages that are held after use would count, or addresses are limited."""
    limits = list(budget.container_limits())
    if given := re.search(r"(?:^|\0)--memory[=\0]([^\0]+)", "\0".join(tokens)):
        with suppress(StatwrightError):
            limits.append(budget.bytes_in(given[1]))
    return bool(budget.process_limits()) or min(limits, default=_AMPLE) < _AMPLE


def _is_zen_4() -> bool:
    """There NumPy's AVX-512 sort takes seven times as long as its AVX2 one, though exp gains."""
    with suppress(OSError), open("/proc/cpuinfo") as described:
        return bool(re.search(r"AuthenticAMD\ncpu family\s*: 25\n", described.read(200)))
    return False


def _keep_one_heap() -> None:
    """By default glibc maps each large array afresh, and page faults take a fifth of a report."""
    libc = ctypes.CDLL(None)
    for option, value in ((_MMAP_MAX, 0), (_ARENA_MAX, 1), (_TRIM_THRESHOLD, 2**31 - 1)):
        libc.mallopt(option, value)
    heap.releasers.append(lambda: libc.malloc_trim(ctypes.c_size_t(0)))
