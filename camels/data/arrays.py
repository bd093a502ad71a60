"""Hashing and sorting that give the same result on every platform and NumPy version."""

from collections.abc import Iterator

import numpy as np

BLOCK_ROWS = 2**16  # temporaries of this size stay in the processor's cache


def blocks(rows: int) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK_ROWS, rows)) for start in range(0, rows, BLOCK_ROWS))


def mix(numbers: np.ndarray, seed: int = 0) -> np.ndarray:
    """Scramble whole numbers into 64 random-looking bits, with SplitMix64's constants."""
    bits = numbers.astype(np.uint64)
    bits += np.uint64(0x9E3779B97F4A7C15 * (seed + 1) % 2**64)
    bits ^= bits >> np.uint64(30)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return bits


def order_by(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    """The stable order of rows by two columns of non-negative 32-bit numbers."""
    rows = len(major)
    minor_count, row_bits = int(minor.max(initial=0)) + 1, rows.bit_length()
    keys = major.astype(np.uint64)
    keys *= np.uint64(minor_count)
    np.add(keys, minor, out=keys, casting="unsafe", dtype=np.uint64)
    if int(keys.max(initial=0)).bit_length() + row_bits > 64:
        return np.argsort(keys, kind="stable")
    # Sorting keys that carry their row number is several times faster than argsort.
    keys <<= np.uint64(row_bits)
    for block in blocks(rows):
        keys[block] |= np.arange(block.start, block.stop, dtype=np.uint64)
    keys.sort()
    keys &= np.uint64(2**row_bits - 1)
    return keys.view(np.int64)
