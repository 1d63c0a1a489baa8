"""Look up many 16-bit numbers in a table."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Bytes, Ints
from hushgraph.kernels.compiling import kernel


@kernel
def look_up(table: Bytes, cells: NDArray[np.uint16], found: Bytes, beyond: Ints) -> int:
    """Write each cell's entry. List the places of those beyond the table, and count them."""
    count = 0
    for at in range(cells.size):
        if cells[at] < table.size:
            found[at] = table[cells[at]]
        else:
            beyond[count] = at
            count += 1
    return count
