"""Group the rows that one tree cannot tell apart, so that each group is explained only once.

Two rows have the same *pattern* in a tree if each column lets them reach the same leaves (see
`arrays.py`). On real tables, a tree of 31 leaves sees about one pattern for every five rows.
"""

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.compiling import kernel
from flockstep.model.forest.arrays import Ints, Masks
from flockstep.model.forest.codes import Codes

Places = NDArray[np.uint16]

MAX_ROWS = 2**15  # so that a row's position fits in `Places`


@kernel
def find_patterns(
    columns: Ints, tables: Masks, reach: Masks, codes: Codes, pattern: Places, example: Places
) -> int:
    """Number the patterns of the rows in `codes`, and return how many numbers were used.

    The tree's slots are given by their `columns` and by where their `tables` start and end in
    `reach`. This fills in each row's `pattern`, and an `example` row for each pattern.

    Patterns are compared by a 64-bit hash. The hash table has one entry a bucket, which needs no
    branch: a pattern whose entry was overwritten just gets a second number.
    """
    n_rows = codes.shape[1]
    hashes = np.zeros(n_rows, np.uint64)
    for k in range(len(columns)):
        terms, salt = reach[tables[k] : tables[k + 1]].copy(), _scramble(np.uint64(k + 1))
        for code in range(len(terms)):
            terms[code] = _scramble(terms[code] + salt)
        column = codes[columns[k]]
        for row in range(n_rows):
            hashes[row] += terms[column[row]]
    n_buckets = 2 << int(np.ceil(np.log2(n_rows)))
    buckets, hash_of = np.zeros(n_buckets, np.uint16), np.empty(n_rows + 1, np.uint64)
    hash_of[0], example[0], count = hashes[0], 0, np.uint64(1)
    for row in range(n_rows):
        bucket = hashes[row] & np.uint64(n_buckets - 1)
        known = np.uint64(buckets[bucket])
        is_new = np.uint64(hash_of[known] != hashes[row])
        hash_of[count], example[count] = hashes[row], row  # kept only if the count goes up
        buckets[bucket] = pattern[row] = count if is_new else known
        count += is_new
    return np.int64(count)  # type: ignore[return-value]


@kernel
def _scramble(word: np.uint64) -> np.uint64:
    """Let every bit of the word affect every bit of the result, by shifts and odd multipliers."""
    for shift in (32, 29):
        word = (word ^ (word >> np.uint64(shift))) * np.uint64(0x9E3779B97F4A7C15)
    return word ^ (word >> np.uint64(32))
