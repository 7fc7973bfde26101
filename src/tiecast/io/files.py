"""Get a file's bytes, unpacked and within the limits, and its text."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa
from charset_normalizer import from_bytes

from tiecast.config.inputs import bare_name
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.table import Table, examples, quoted
from tiecast.io.vocabulary import EDGES, Shape, key_of

PIECE_BYTES = 1 << 23
ZIP_MARK = b"PK\x03\x04"
DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): lambda file: pa.CompressedInputStream(file, "zstd"),
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
# Western text, however rich in accents, stays under this; Cyrillic or Chinese read as Windows-1252 does not.
MOST_GARBLING = 0.7


def file_bytes(file: Table, path: Path, shape: Shape) -> bytes:
    """Of a zip archive, one member. A workbook, which is also a zip archive, comes back whole."""
    try:
        limits.check_limit(path.name, path.stat().st_size, limits.MOST_BYTES, "bytes")
        if path.is_char_device() or path.is_block_device():
            raise InputError(f"{path} is a device, not a file.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    packed = io.BytesIO(data)
    try:
        for marks, decompressor in DECOMPRESSORS.items():
            if data.startswith(marks):
                return _expanded(path.name, decompressor(packed), packed)
        if data.startswith(ZIP_MARK):
            return _unzipped(file, data, shape)
    except DAMAGE as error:
        raise InputError(f"{path.name} cannot be unpacked; it may be cut short ({error}).") from None
    return data


def as_utf8(file: Table, data: bytes) -> bytes:
    """With plain line ends."""
    told = file.options.encoding
    # In the order of preference. The last two are UTF-16 without its byte-order mark.
    allowed = [
        "utf_8",
        "utf_16",
        *([codecs.lookup(told).name] if told else ["cp1252", "utf_16_le", "utf_16_be"]),
    ]
    matches = from_bytes(data, cp_isolation=allowed, threshold=MOST_GARBLING * (3 if told else 1))
    if not matches:
        raise InputError(
            f"{file.name} is not {told or 'UTF-8, UTF-16 or Windows-1252'} text. Name the encoding with "
            "--encoding (such as cp1251 or shift_jis), or save the file as UTF-8."
        )
    match = min(matches, key=lambda match: (*allowed, match.encoding).index(match.encoding))
    if match.encoding == "cp1252" and not told:
        file.note("read as Windows-1252 text. If names look wrong, give --encoding.")
    data = (data if match.encoding == "utf_8" else str(match).encode()).removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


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


def _unzipped(file: Table, data: bytes, shape: Shape) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        if "[Content_Types].xml" in members or "mimetype" in members:
            limits.check_expansion(file.name, sum(entry.file_size for entry in archive.infolist()), len(data))
            return data
        files = [
            member
            for member in members
            if not member.endswith("/") and not PurePosixPath(member).name.lower().startswith((".", "readme"))
        ]
        arrays = [member for member in files if member.endswith(".npy")]  # One is enough to name the format.
        member = choose_part(file, arrays[:1] or files, shape, "file")
        if len(files) > 1:
            file.note(f"read {quoted(member)}, one of its {len(files)} files.")
        limits.check_expansion(file.name, archive.getinfo(member).file_size, len(data))
        with archive.open(member) as stream:
            return stream.read(archive.getinfo(member).file_size)


def _expanded(name: str, stream: IO[bytes], packed: IO[bytes]) -> bytes:
    content = io.BytesIO()
    with stream:
        while piece := stream.read(PIECE_BYTES):
            content.write(piece)
            limits.check_expansion(name, content.tell(), packed.tell())
    return content.getvalue()
