"""Get a file's bytes, unpacked and within the limits."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from tiecast.config.inputs import bare_name
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.vocabulary import Shape, key_of
from tiecast.io.wording import examples, quoted

PIECE_BYTES = 1 << 23
ZIP_MARK = b"PK\x03\x04"
DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): lambda file: pa.CompressedInputStream(file, "zstd"),
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def file_bytes(path: Path, shape: Shape, member: str | None, notes: list[str]) -> bytes:
    """Of a zip archive, one `member`. A workbook, which is also a zip archive, comes back whole."""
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
            return _unzipped(path.name, data, shape, member, notes)
    except DAMAGE as error:
        raise InputError(f"{path.name} cannot be unpacked; it may be cut short ({error}).") from None
    return data


def choose_part(name: str, parts: list[str], shape: Shape, wanted: str | None) -> str:
    """The sheet or archive member that was asked for, is the only one, or has the usual name."""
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
    cause = "it holds several tables" if wanted is None else f"it has no single part called {quoted(wanted)}"
    advice = "Choose one with --sheet" if "edges" in shape.usual_names else "Save the one you mean on its own"
    raise InputError(f"{name}: {cause}. It has {examples(parts, 10)}. {advice}.")


def _unzipped(name: str, data: bytes, shape: Shape, wanted: str | None, notes: list[str]) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        if "[Content_Types].xml" in members or "mimetype" in members:
            limits.check_expansion(name, sum(entry.file_size for entry in archive.infolist()), len(data))
            return data
        files = [
            member
            for member in members
            if not member.endswith("/") and not PurePosixPath(member).name.lower().startswith((".", "readme"))
        ]
        member = choose_part(name, files, shape, wanted)
        if len(files) > 1:
            notes.append(f"{name}: read {quoted(member)}, one of its {len(files)} files.")
        limits.check_expansion(name, archive.getinfo(member).file_size, len(data))
        with archive.open(member) as stream:
            return stream.read(archive.getinfo(member).file_size)


def _expanded(name: str, stream: IO[bytes], packed: IO[bytes]) -> bytes:
    content = io.BytesIO()
    with stream:
        while piece := stream.read(PIECE_BYTES):
            content.write(piece)
            limits.check_expansion(name, content.tell(), packed.tell())
    return content.getvalue()
