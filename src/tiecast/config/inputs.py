"""Which files make up a user's network, and how to read what is ambiguous in them."""

import codecs
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from tiecast.config.base import Settings

COMPRESSION_SUFFIXES = frozenset({".gz", ".bz2", ".xz", ".zst", ".zip"})
FORMAT_SUFFIXES = frozenset(
    {".csv", ".tsv", ".txt", ".tab", ".dat", ".edges", ".edgelist", ".el", ".ncol", ".mtx", ".mat"}
    | {".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq"}
    | {".graphml", ".xml", ".gml", ".gexf", ".net", ".paj", ".pajek"}
)
TIME_FORMATS = ("dates", "day-first", "month-first", "seconds", "milliseconds", "spreadsheet", "periods")


class ReadingOptions(Settings):
    """How to read a network, wherever its tables come from."""

    columns: str | None = None
    """The edge file's columns, by position (source,target,sign,time) or by header (source=Sender,time=Date).
    The roles are source, target, time, label, sign, weight, kind, until and skip."""
    layout: Literal["edges", "matrix", "lists"] | None = None
    """The shape of EDGES: a row for each tie; a matrix, with or without ids; or lists, each a source and then
    any number of targets."""
    list_separator: str | None = None
    """What stands between several targets, labels or items in one cell; '' keeps every cell whole."""
    two_mode: bool = False
    """Sources and targets are different kinds of thing, each with ids of its own."""
    one_mode: bool = False
    """Sources and targets are the same kind of thing, whatever the headers suggest."""
    waves: bool = False
    """Each time, or each of several files, is a complete observation: a tie stands only in the waves that
    list it."""
    missing: str | None = None
    """The codes for no answer, such as -99,9, in place of NA, NULL and the like. An empty cell always is one."""
    categorical: str | None = None
    """The numeric attributes that are codes, not quantities, such as office,grade."""
    fixed: str | None = None
    """The undated attributes and relations that do not depend on the links, so that models of links may use
    them: their names, or all."""
    undirected: bool = False
    """Ties have no direction."""
    directed: bool = False
    """Ties have a direction, even if every row has a mirror or the file says otherwise."""
    unlisted: Literal["unknown", "other", "other-per-source"] | None = None
    """What the ties missing from --tie-labels are: unknown, of another type, or of another type only for
    the sources listed. For --labels that only list flagged actors, what the other actors are."""
    listed: Literal["mutual", "one-way"] | None = None
    """Whether a pair in --tie-labels or in a --relation also holds in reverse."""
    positive: str | None = None
    """The tie type which means that the target is the source's friend or superior."""
    items_predate_links: bool = False
    """Undated items are older than every link, so tests that look forward in time may use them."""
    label_attribute: str | None = None
    """Take the actors' labels from this attribute of the nodes."""
    header: Literal["auto", "yes", "no"] = "auto"
    """Whether the edge file's first row names its columns."""
    time_format: str | None = None
    """How times are written: dates, day-first, month-first, seconds, milliseconds, spreadsheet, periods, or
    a pattern such as %d.%m.%y."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where numbers such as 1,234 leave it open."""
    separator: str | None = None
    """The edge file's separator: one character, tab or space."""
    encoding: str | None = None
    """The encoding of text files that are not Unicode, such as cp1251 or shift_jis."""
    sheet: str | None = None
    """The sheet of a workbook, the file in a zip archive or the network in a Pajek project that holds the edges."""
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
    relation_columns: str | None = None
    """Like --columns, for --relation."""

    @field_validator(
        "missing",
        "categorical",
        "fixed",
        *(f"{table}columns" for table in ("", "label_", "node_", "item_", "tie_label_", "relation_")),
        mode="before",
    )
    @classmethod
    def _with_commas(cls, value: Any) -> Any:
        """Python and YAML may give a number, a list, or a mapping from role to header."""
        if isinstance(value, dict):
            value = [f"{role}={name}" for role, name in value.items()]
        if isinstance(value, list | tuple | set):
            return ",".join(map(str, sorted(value, key=str) if isinstance(value, set) else value))
        return str(value) if type(value) in (int, float) else value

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
    def _no_contradiction(self) -> Self:
        if self.two_mode and self.one_mode:
            raise ValueError("give --two-mode or --one-mode, not both")
        if self.directed and self.undirected:
            raise ValueError("give --directed or --undirected, not both")
        return self


class InputSettings(ReadingOptions):
    """A user's own network."""

    edges: Path | tuple[Path, ...]
    """The edge list, matrix or graph file. Of several, each is a kind of event or, with --waves, a wave."""
    labels: Path | None = None
    """A table of node, label: one row for each label that an actor has. Or a list of flagged actors."""
    nodes: Path | None = None
    """A table of node, then attributes such as gender, age, town and country."""
    tie_labels: Path | None = None
    """A table of source, target and optionally label: the ties whose type is known."""
    items: tuple[str, ...] = ()
    """[KIND=]FILE: a table of node, item, such as each actor's books, groups or tags."""
    relations: tuple[str, ...] = ()
    """[NAME=]FILE: another network among the same actors, which is evidence and is never predicted."""

    @field_validator("edges")
    @classmethod
    def _one_or_several(cls, value: Path | tuple[Path, ...]) -> Path | tuple[Path, ...]:
        if value == ():
            raise ValueError("give at least one file")
        return value[0] if isinstance(value, tuple) and len(value) == 1 else value

    @property
    def name(self) -> str:
        """The first edge file's name without its format and compression suffixes."""
        return bare_name(self.edge_files()[0])

    def edge_files(self) -> tuple[Path, ...]:
        return self.edges if isinstance(self.edges, tuple) else (self.edges,)

    def files(self) -> list[Path]:
        """Every file that is read."""
        named = [split_kind(entry)[1] for entry in (*self.items, *self.relations)]
        return [*self.edge_files(), *filter(None, (self.labels, self.nodes, self.tie_labels)), *named]

    def resolved(self) -> Self:
        """The same settings with absolute paths. Links are not followed, so files keep their names."""
        edges = tuple(map(_absolute, self.edge_files()))
        paths: dict[str, Any] = {"edges": edges if len(edges) > 1 else edges[0]}
        for name in ("labels", "nodes", "tie_labels"):
            if (path := getattr(self, name)) is not None:
                paths[name] = _absolute(path)
        for name in ("items", "relations"):
            entries = map(split_kind, getattr(self, name))
            paths[name] = tuple(f"{kind + '=' if kind else ''}{_absolute(path)}" for kind, path in entries)
        return self.model_copy(update=paths)


def split_names(text: str | None) -> list[str]:
    """The entries of an option that lists them with commas."""
    return [name.strip() for name in text.split(",")] if text else []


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
