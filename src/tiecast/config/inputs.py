"""Which files make up a user's network, and how to read what is ambiguous in them."""

import codecs
from pathlib import Path
from typing import Literal, Self

from pydantic import field_validator, model_validator

from tiecast.config.base import Settings

COMPRESSION_SUFFIXES = frozenset({".gz", ".bz2", ".xz", ".zst", ".zip"})
FORMAT_SUFFIXES = frozenset(
    {".csv", ".tsv", ".txt", ".tab", ".dat", ".edges", ".edgelist", ".el", ".ncol", ".mtx", ".mat"}
    | {".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq"}
    | {".graphml", ".xml", ".gml", ".gexf", ".net", ".paj", ".pajek"}
)
TIME_FORMATS = ("day-first", "month-first", "seconds", "milliseconds", "spreadsheet", "periods")


class ReadingOptions(Settings):
    """How to read a network, wherever its tables come from."""

    columns: str | None = None
    """The edge file's columns, by position (source,target,sign,time) or by header (source=Sender,time=Date).
    The roles are source, target, time, label, sign, weight, kind, until and skip."""
    undirected: bool = False
    """Ties have no direction."""
    directed: bool = False
    """Ties have a direction, even if every row has a mirror or the file says otherwise."""
    unlisted: Literal["unknown", "other", "other-per-source"] | None = None
    """What the ties missing from --tie-labels are: unknown, of another type, or of another type only for
    the sources listed."""
    positive: str | None = None
    """The tie type which means that the target is the source's friend or superior."""
    items_predate_links: bool = False
    """Undated items are older than every link, so tests that look forward in time may use them."""
    label_attribute: str | None = None
    """Take the actors' labels from this attribute of the nodes."""
    header: Literal["auto", "yes", "no"] = "auto"
    """Whether the edge file's first row names its columns."""
    time_format: str | None = None
    """How times are written: day-first, month-first, seconds, milliseconds, spreadsheet, periods, or a
    pattern such as %d.%m.%y."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where numbers such as 1,234 leave it open."""
    separator: str | None = None
    """The edge file's separator: one character, tab or space."""
    encoding: str | None = None
    """The encoding of text files that are not Unicode, such as cp1251 or shift_jis."""
    sheet: str | None = None
    """The sheet of a workbook, or the file in a zip archive, that holds the edges."""
    conflicts: Literal["stop", "unknown"] = "stop"
    """What to do when one tie has two types at one time: stop, or treat its type as unknown."""
    label_columns: str | None = None
    """Like --columns, for --labels: node, label."""
    node_columns: str | None = None
    """Like --columns, for --nodes: node, then any names for the attributes."""
    item_columns: str | None = None
    """Like --columns, for --items: node, item, kind, time, weight."""
    tie_label_columns: str | None = None
    """Like --columns, for --tie-labels: source, target, label, sign."""

    @field_validator("time_format")
    @classmethod
    def _known_time_format(cls, value: str | None) -> str | None:
        if value is not None and value not in TIME_FORMATS and "%" not in value:
            raise ValueError(f"give one of {', '.join(TIME_FORMATS)}, or a pattern such as %d.%m.%y")
        return value

    @field_validator("separator")
    @classmethod
    def _one_character(cls, value: str | None) -> str | None:
        if value is None:
            return None
        value = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}.get(value, value)
        if len(value) != 1 or not value.isascii() or value in '"\r\n\0':
            raise ValueError("give one ASCII character, tab or space")
        return value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str | None) -> str | None:
        try:
            "a".encode(codecs.lookup(value or "utf-8").name)
        except LookupError:
            raise ValueError(f"{value} is not a text encoding") from None
        return value

    @model_validator(mode="after")
    def _one_direction(self) -> Self:
        if self.directed and self.undirected:
            raise ValueError("give --directed or --undirected, not both")
        return self


class InputSettings(ReadingOptions):
    """A user's own network."""

    edges: Path
    """The edge list or graph file."""
    labels: Path | None = None
    """A table of node, label: one row for each label that an actor has."""
    nodes: Path | None = None
    """A table of node, then attributes such as gender, age, town and country."""
    tie_labels: Path | None = None
    """A table of source, target and optionally label: the ties whose type is known."""
    items: tuple[str, ...] = ()
    """[KIND=]FILE: a table of node, item, such as each actor's books, groups or tags."""

    @property
    def name(self) -> str:
        """The edge file's name without its format and compression suffixes."""
        return bare_name(self.edges)

    def item_files(self) -> list[tuple[str | None, Path]]:
        """The kind, if one is given, and the path of each entry of `items`."""
        return [split_kind(entry) for entry in self.items]

    def files(self) -> list[Path]:
        """Every file that is read."""
        single = (self.edges, self.labels, self.nodes, self.tie_labels)
        return [path for path in single if path is not None] + [path for _, path in self.item_files()]

    def resolved(self) -> Self:
        """The same settings with absolute paths. Links are not followed, so files keep their names."""
        single = {name: getattr(self, name) for name in ("edges", "labels", "nodes", "tie_labels")}
        paths = {name: _absolute(path) for name, path in single.items() if path is not None}
        items = (f"{kind + '=' if kind else ''}{_absolute(path)}" for kind, path in self.item_files())
        return self.model_copy(update={**paths, "items": tuple(items)})


def bare_name(path: Path) -> str:
    for suffixes in (COMPRESSION_SUFFIXES, FORMAT_SUFFIXES):
        if path.suffix.lower() in suffixes:
            path = Path(path.stem)
    return path.name


def split_kind(entry: str) -> tuple[str | None, Path]:
    """Take `[KIND=]FILE` apart. A file whose own name has an equals sign is left whole."""
    kind, _, path = entry.partition("=")
    if kind and path and Path(kind).name == kind and not Path(entry).exists():
        return kind, Path(path)
    return None, Path(entry)


def _absolute(path: Path) -> Path:
    return path.expanduser().absolute()
