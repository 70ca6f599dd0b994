"""How many citations this machine can learn from, and how long that takes."""

from contextlib import suppress
from pathlib import Path

import psutil

from indexer import parallel
from indexer.headings.settings import Training
from indexer.headings.training.sampling import POOL, Sample

# From the peak memory of training on samples of several sizes, rounded up.
_FIXED_BYTES, _BYTES_FOR_A_CITATION = 1.5e9, 6000
_SHARE_OF_MEMORY = 0.5  # the rest is for PostgreSQL
_SMALLEST_SAMPLE = 50_000  # which fits in the fixed part
_CONTAINER_LIMITS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")
# Seconds of one core for a citation, between those of the fastest and the slowest machine that ran the benchmarks.
_TO_LEARN, _TO_JOIN_POOL, _TO_CALIBRATE, _TO_FOLD_IN, _TO_SUGGEST = 0.004, 0.002, 0.01, 0.0015, 0.009
_SERIAL_SHARE = 0.1  # of the work, which more cores do not shorten


def machine_memory() -> int:
    """In bytes; a container's limit counts."""
    memory = int(psutil.virtual_memory().total)
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            memory = min(memory, int(file.read_text()))
    return memory


def largest_sample(memory: float) -> int:
    fitting = (_SHARE_OF_MEMORY * memory - _FIXED_BYTES) / _BYTES_FOR_A_CITATION
    return max(int(round(fitting, -4)), _SMALLEST_SAMPLE)


def announcement(sample: Sample, training: Training, stored: int, unindexed: int) -> str:
    memory = machine_memory()
    room = f"this machine's {memory / 1e9:.0f} GB of memory"
    if len(sample) == sample.eligible:
        why = f"all {len(sample):,} indexed citations" + (" that are not held out" if len(sample.held_out) else "")
        why += "" if training.sample else f", since {room} has room for {largest_sample(memory):,}"
    else:
        why = f"{len(sample):,} of {sample.eligible:,} indexed citations, "
        why += "as --sample asks" if training.sample else f"as many as fit in half of {room}"
    if len(sample) > largest_sample(memory):
        why += f", though {room} has room for only {largest_sample(memory):,}"
    pool = min(len(sample), POOL)
    work = _TO_LEARN * len(sample) + _TO_JOIN_POOL * pool + _TO_CALIBRATE * len(sample.calibrating)
    work += _TO_FOLD_IN * (stored - pool) + _TO_SUGGEST * unindexed
    seconds = work * (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / parallel.cores())
    return f"Learning from {why}. This will take {_roughly(seconds)}"


def _roughly(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return "about a minute or less"
    return f"about {minutes} minutes" if minutes < 120 else f"about {round(minutes / 60)} hours"
