"""The sample of pairs that a node reads, when it may not download them all.

Nodes come in groups of 8, which are the bytes of a row. At a stride K and an offset below K, the
sample holds the pairs whose two group numbers add up to the offset, modulo K. So over a uniform
offset each pair is in it with probability 1/K, and at K = 1 always.
"""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Bools, Bytes, Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.sparse import Adjacency


@kernel
def partner_class(node: int, stride: int, offset: int) -> int:
    """The group number, modulo the stride, of the nodes that the sample pairs with this one."""
    return (offset - (node >> 3)) % stride


def split_by_class(lists: Adjacency, strides: Ints) -> tuple[Adjacency, Ints]:
    """Split each list by its members' group numbers, modulo its stride.

    Gives the parts that are not empty, and their rising keys, each list << 32 | class.
    """
    members = lists.members
    if (strides == 1).all():
        owners = np.flatnonzero(np.diff(lists.starts))
        return Adjacency(np.append(lists.starts[owners], len(members)), members), owners << 32
    owners = lists.rows()
    keys = owners << 32 | (members >> 3) % strides[owners]
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return Adjacency(np.append(firsts, len(members)), members[order]), keys[order[firsts]]


def largest_classes(lists: Adjacency, strides: Ints) -> Ints:
    """The most members of each list that the sample can pair with one node."""
    parts, keys = split_by_class(lists, strides)
    largest = np.zeros(len(strides), dtype=np.int64)
    np.maximum.at(largest, keys >> 32, np.diff(parts.starts))
    return largest


@kernel
def sample_starts(rows: int, stride: int, offset: int) -> Ints:
    """Where each of the first rows starts in a sample, which lists their sampled bytes in turn."""
    starts = np.zeros(rows + 1, dtype=np.int64)
    for row in range(rows):
        first = partner_class(row, stride, offset)
        starts[row + 1] = starts[row] + (((row + 7) >> 3) - first + stride - 1) // stride
    return starts


@kernel
def copy_to_sample(
    start: int, band: Bytes, stride: int, offset: int, starts: Ints, sample: Bytes
) -> None:
    """Copy the sampled bytes of a band's rows."""
    for row in range(start, min(start + len(band), len(starts) - 1)):
        source = band[row - start, partner_class(row, stride, offset) :]
        target = sample[starts[row] : starts[row + 1]]
        for index in range(len(target)):
            target[index] = source[index * stride]


@kernel
def _bit(sample: Bytes, starts: Ints, stride: int, later: int, earlier: int) -> int:
    return sample[starts[later] + (earlier >> 3) // stride] >> (earlier & 7) & 1


@kernel
def sample_bits(sample: Bytes, starts: Ints, stride: int, keys: Ints) -> Bools:
    """Read the bits of sampled pairs, each given as later << 32 | earlier."""
    bits = np.empty(len(keys), dtype=np.bool_)
    for index, key in enumerate(keys):
        bits[index] = _bit(sample, starts, stride, key >> 32, key & 0xFFFFFFFF)
    return bits


@kernel
def sample_rows(
    sample: Bytes, starts: Ints, stride: int, offset: int, nodes: Ints, rows: Words
) -> None:
    """Set the sampled bits in the full row of each of the nodes."""
    size = len(starts) - 1
    for slot, node in enumerate(nodes):
        for group in range(partner_class(node, stride, offset), (size + 7) >> 3, stride):
            for other in range(8 * group, min(8 * group + 8, size)):
                if other != node:
                    bit = _bit(sample, starts, stride, max(node, other), min(node, other))
                    rows[slot, other >> 6] |= np.uint64(bit) << np.uint64(other & 63)
