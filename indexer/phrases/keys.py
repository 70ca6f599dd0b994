"""Looking hashed words and phrases up by the million."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Places = NDArray[np.int32]


class KeyTable:
    """Hashes are spread evenly, so their top bits say nearly where each is."""

    def __init__(self, keys: Keys) -> None:
        self.keys = np.unique(keys)
        bits = max(len(self.keys).bit_length() + 1, 14)
        self._shift = 64 - bits
        self._starts = np.append(
            0, np.bincount((self.keys >> self._shift) + (1 << bits - 1), minlength=1 << bits)
        ).cumsum(dtype=np.int32)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: Keys) -> Places:
        """The place of each among the ordered keys, or -1."""
        return _find(self.keys, self._starts, self._shift, wanted)


@numba.njit(cache=True, nogil=True)
def _find(keys: Any, starts: Any, shift: int, wanted: Any) -> Any:
    places = np.full(len(wanted), -1, np.int32)
    for at, key in enumerate(wanted):
        bucket = (key >> shift) + len(starts) // 2
        for place in range(starts[bucket], starts[bucket + 1]):
            if keys[place] == key:
                places[at] = place
    return places
