"""Get a file's bytes in blocks, unpacked and within the limits, and its text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet
import pyarrow as pa

from tiecast.config.inputs import bare_name
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.table import Table, examples, quoted
from tiecast.io.vocabulary import EDGES, Shape, key_of

BLOCK_BYTES = 1 << 21
ZIP_MARK = b"PK\x03\x04"
DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def file_blocks(file: Table, path: Path, shape: Shape) -> Iterator[bytes]:
    """The unpacked file. Of a zip archive that is one member, unless the archive is a workbook."""
    try:
        limits.check_limit(path.name, path.stat().st_size, limits.MOST_BYTES, "bytes")
        if path.is_char_device() or path.is_block_device():
            raise InputError(f"{path} is a device, not a file.")
        opened = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    with opened:
        packed = opened if opened.seekable() else io.BytesIO(opened.read())
        try:
            stream = _unpacked(file, packed, shape)
            size, start, held = 0, packed.tell(), []  # A member of an archive starts within the file.
            # Reading on to the end of the line keeps each character whole for the detection of the encoding.
            while block := stream.read(BLOCK_BYTES) + stream.readline(limits.MOST_LINE_BYTES):
                size += len(block)
                limits.check_expansion(path.name, size, packed.tell() - start, limits.MOST_BYTES)
                held.append(block)
                # No time is spent on parsing a file for as long as it looks like a decompression bomb.
                if size <= limits.MOST_EXPANSION * (packed.tell() - start):
                    yield from held
                    held = []
            yield from held
        except DAMAGE as error:
            raise InputError(f"{path.name} cannot be unpacked; it may be cut short ({error}).") from None


def peeked(blocks: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """At least the first `size` bytes, if there are as many, and all the blocks."""
    first, length = [], 0
    while length < size and (block := next(blocks, None)) is not None:
        first.append(block)
        length += len(block)
    return b"".join(first), chain(first, blocks)


def utf8_blocks(file: Table, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """With plain line ends. The first block that is not ASCII decides the encoding."""
    decoder, line_ends = None, io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for block in blocks:
            if decoder is None and (not block.isascii() or b"\0" in block):
                decoder = codecs.getincrementaldecoder(_encoding(file, block))()
            yield line_ends.decode(decoder.decode(block) if decoder else block.decode()).encode()
        yield line_ends.decode(decoder.decode(b"", final=True) if decoder else "", final=True).encode()
    except UnicodeError:
        raise InputError(
            f"{file.name} is not {file.options.encoding or 'UTF-8, UTF-16 or Windows-1252'} text. Name the "
            "encoding with --encoding (such as cp1251 or shift_jis), or save the file as UTF-8."
        ) from None


def as_utf8(file: Table, data: bytes) -> bytes:
    return b"".join(utf8_blocks(file, [data]))


def _encoding(file: Table, block: bytes) -> str:
    found = chardet.detect(block, include_encodings=USUAL_ENCODINGS, max_bytes=len(block))["encoding"]
    if found != "Windows-1252":
        return found or "utf-8"
    if file.options.encoding:  # The option is for those of a run's files that are not Unicode.
        return file.options.encoding
    # Accented letters stand alone or in pairs. Whole words of them are another alphabet, garbled.
    runs = re.findall(rb"[\x80-\xff]+", block)
    if sum(map(len, runs)) > 2 * len(runs):
        raise UnicodeError
    file.note("read as Windows-1252 text. If names look wrong, give --encoding.")
    return found


def choose_part(file: Table, parts: list[str], shape: Shape, what: str) -> str:
    """The sheet, file or network that was asked for, is the only one, or has the usual name."""
    name, wanted = file.name, file.options.sheet
    if wanted is not None:
        chosen = [
            part for part in parts if wanted.casefold() in (part.casefold(), Path(part).name.casefold())
        ]
    else:
        chosen = [part for part in parts if key_of(bare_name(Path(part))) in shape.usual_names] or parts
    if len(chosen) == 1:
        return chosen[0]
    if not parts:
        raise InputError(f"{name} is empty.")
    cause = (
        f"it holds several {what}s" if wanted is None else f"it has no single part called {quoted(wanted)}"
    )
    advice = (
        f"Choose one, as in --sheet {quoted(parts[0])}"
        if shape is EDGES
        else "Save the one you mean on its own"
    )
    raise InputError(f"{name}: {cause}. It has {examples(parts, 10)}. {advice}.")


def _unpacked(file: Table, packed: IO[bytes], shape: Shape) -> IO[bytes]:
    start = packed.read(8)
    packed.seek(0)
    for marks, decompressor in DECOMPRESSORS.items():
        if start.startswith(marks):
            return decompressor(packed)
    if not start.startswith(ZIP_MARK):
        return packed
    archive, size = zipfile.ZipFile(packed), packed.seek(0, io.SEEK_END)
    members = archive.namelist()
    if "[Content_Types].xml" in members or "mimetype" in members:
        limits.check_expansion(file.name, sum(entry.file_size for entry in archive.infolist()), size)
        packed.seek(0)
        return packed
    files = [
        member
        for member in members
        if not member.endswith("/") and not PurePosixPath(member).name.lower().startswith((".", "readme"))
    ]
    arrays = [member for member in files if member.endswith(".npy")]  # One is enough to name the format.
    member = choose_part(file, arrays[:1] or files, shape, "file")
    if len(files) > 1:
        file.note(f"read {quoted(member)}, one of its {len(files)} files.")
    limits.check_expansion(file.name, archive.getinfo(member).file_size, size, limits.MOST_BYTES)
    return archive.open(member)
