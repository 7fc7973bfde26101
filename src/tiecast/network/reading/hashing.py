"""Number the distinct ids among many millions, several times faster than Arrow does.

The time goes into waiting for memory, so the entries of the next rows are fetched ahead.
"""

from os.path import commonprefix
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tiecast.runtime.kernels import kernel, map_threads, thread_count

PIECE_ROWS = 1 << 16
AHEAD = 16
MIXER = np.uint64(0x9E3779B97F4A7C15)
ONE, TWO, HALF = np.uint64(1), np.uint64(2), np.uint64(32)
LOW_HALF = np.uint64(0xFFFFFFFF)
BYTE_MASKS = np.array([(1 << 8 * count) - 1 for count in range(9)], dtype=np.uint64)


def index_many(texts: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct texts in order, and each text's position among them. Each thread numbers a share."""
    codes = np.empty(len(texts), dtype=np.int32)
    size = -(-len(texts) // thread_count())
    shares = [slice(start, start + size) for start in range(0, len(texts), size)]
    found = pa.chunked_array(map_threads(lambda share: _encode(texts[share], codes[share]), shares))
    distinct, positions = _sorted_distinct(found.combine_chunks())
    offsets = np.cumsum([0, *map(len, found.chunks)])
    map_threads(lambda at: _renumber(codes[shares[at]], positions[offsets[at] :]), range(len(shares)))
    return distinct, codes


def _sorted_distinct(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """numpy orders the texts by their first eight telling bytes, and leaves only the ties to Arrow."""
    extremes = pc.min_max(texts).as_py()
    shared = len(commonprefix([text.encode() for text in extremes.values()]))  # noqa: RUF071
    offsets, words = _words(texts)
    starts = offsets[:-1] + shared
    keys = (words[starts] & BYTE_MASKS[np.minimum(offsets[1:] - starts, 8)]).byteswap()
    order = np.argsort(keys)
    texts = texts.take(order)
    if not pc.all(pc.less_equal(texts[:-1], texts[1:]), min_count=0).as_py():
        exact = pc.sort_indices(texts).to_numpy()
        order, texts = order[exact], texts.take(exact)
    is_new = np.append(True, pc.not_equal(texts[:-1], texts[1:]))
    positions = np.empty(len(texts), dtype=np.int32)
    positions[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return texts.filter(is_new), positions


def _encode(texts: pa.ChunkedArray, codes: np.ndarray) -> pa.Array:
    """A slot holds a hash's high half and a place in `pool`; there stand a length and code, then the text."""
    slots, pool = np.zeros(1, dtype=np.uint64), np.zeros(1, dtype=np.uint64)
    count, used, done, distinct = 0, 1, 0, []
    hashes, firsts = np.zeros(PIECE_ROWS + 2 * AHEAD, dtype=np.uint64), np.empty(PIECE_ROWS, dtype=np.int32)
    for chunk in texts.chunks:
        for start in range(0, len(chunk), PIECE_ROWS):
            piece = chunk[start : start + PIECE_ROWS]
            offsets, words = _words(piece)
            if len(slots) < 2 * (count + len(piece)):
                old, slots = slots, np.zeros(1 << (2 * (count + len(piece))).bit_length(), dtype=np.uint64)
                _move(old, slots)
            if len(pool) < (needed := used + 2 * len(piece) + len(words) // 8):
                pool = np.concatenate([pool[:used], np.zeros(2 * needed - used, dtype=np.uint64)])
            new, used = _number(offsets, words, slots, pool, count, used, hashes, firsts, codes[done:])
            distinct.append(piece.take(firsts[:new]))
            count, done = count + new, done + len(piece)
    return pa.concat_arrays(distinct)


def _words(piece: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each text starts, and the eight bytes that start at every position."""
    _, starts, content = piece.buffers()
    offsets = np.frombuffer(starts, dtype=np.int64)[piece.offset : piece.offset + len(piece) + 1]
    padded = content[offsets[0] : offsets[-1]].to_pybytes() + bytes(16)
    return offsets - offsets[0], np.ndarray(len(padded) - 7, np.uint64, padded, strides=1)


@kernel
def _renumber(codes: np.ndarray, positions: np.ndarray) -> None:
    for row in range(len(codes)):
        codes[row] = positions[np.uint32(codes[row])]


@kernel
def _move(old: np.ndarray, slots: np.ndarray) -> None:
    for entry in old:
        if entry:
            slot = np.int64(entry >> HALF) * len(slots) >> 32
            while slots[slot]:
                slot = (slot + 1) & (len(slots) - 1)
            slots[slot] = entry


def _typed_prefetch(_: Any, array: Any, index: Any) -> tuple[Any, Any]:
    """Start loading `array[index]` into the cache. numba has no function for this LLVM instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # For reading, into every cache, as data.
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *flags]
        )

    return types.void(array, index), generate


_prefetch: Any = intrinsic(_typed_prefetch)


@kernel(inline="always")
def _word(words: np.ndarray, byte: int, end: int) -> np.uint64:
    return words[np.uint64(byte)] & BYTE_MASKS[np.uint64(min(end - byte, 8))]


@kernel
def _number(
    offsets: np.ndarray,
    words: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    count: int,
    used: int,
    hashes: np.ndarray,
    firsts: np.ndarray,
    codes: np.ndarray,
) -> tuple[int, int]:
    """Fill `codes`, and `firsts` with the rows of new texts. Returns their number and the pool's new end."""
    new, rows, size = 0, len(offsets) - 1, np.uint64(len(slots))
    for row in range(rows):
        start, end = offsets[row], offsets[row + 1]
        value = np.uint64(end - start) * MIXER
        while start < end:
            value = (value ^ _word(words, start, end)) * MIXER
            value ^= value >> HALF
            start += 8
        hashes[row] = value * MIXER >> HALF
    for row in range(rows):
        _prefetch(slots, hashes[row + 2 * AHEAD] * size >> HALF)
        coming = slots[hashes[row + AHEAD] * size >> HALF] & LOW_HALF
        _prefetch(pool, coming)
        _prefetch(pool, coming + TWO)
        start, end, mark = offsets[row], offsets[row + 1], hashes[row]
        slot = mark * size >> HALF
        while slots[slot]:
            place = slots[slot] & LOW_HALF
            if slots[slot] >> HALF == mark and pool[place] >> HALF == np.uint64(end - start):
                byte = start
                while byte < end and pool[place + ONE] == _word(words, byte, end):
                    byte, place = byte + 8, place + ONE
                if byte >= end:
                    break
            slot = (slot + ONE) & (size - ONE)
        if not slots[slot]:
            slots[slot] = mark << HALF | np.uint64(used)
            pool[used] = np.uint64(end - start) << HALF | np.uint64(count + new)
            used += 1
            for byte in range(start, end, 8):
                pool[used] = _word(words, byte, end)
                used += 1
            firsts[new] = row
            new += 1
        codes[row] = pool[slots[slot] & LOW_HALF] & LOW_HALF
    return new, used
