"""Turn the bytes of a text file into UTF-8 with plain line ends."""

import codecs

import pyarrow as pa

from tiecast.errors import InputError

WIDE_ENCODINGS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# Western text, however rich in accents, stays under this; Cyrillic or Chinese read as cp1252 does not.
MOST_GARBLING = 0.7


def as_utf8(name: str, data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    wide = data[:1000].count(0) > len(data[:1000]) // 8 or data.startswith((codecs.BOM_LE, codecs.BOM_BE))
    if wide or not _is_utf8(data):
        data = _decoded(name, data, encoding, wide, notes).encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or pa.scalar(data, pa.large_binary()).cast(pa.large_string()).is_valid
    except pa.ArrowInvalid:
        return False


def _decoded(name: str, data: bytes, encoding: str | None, wide: bool, notes: list[str]) -> str:
    from charset_normalizer import from_bytes

    if wide or encoding is None:
        match = from_bytes(data, cp_isolation=WIDE_ENCODINGS if wide else ["cp1252"], threshold=MOST_GARBLING)
        if (best := match.best()) is not None:
            if not wide:
                notes.append(f"{name}: read as Windows-1252 text. If names look wrong, give --encoding.")
            return str(best)
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: this is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. Name the "
            "encoding with --encoding (such as cp1251 or shift_jis), or save the file as UTF-8."
        ) from None
