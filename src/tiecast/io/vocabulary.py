"""The kinds of table, and the header words that name their columns."""

import re
from dataclasses import dataclass
from functools import lru_cache

# Within a role, an earlier word wins over a later one.
_WORDS = {
    "source": "source src from sender ego truster trustor rater follower caller nominator respondent quelle "
    "von absender expéditeur origen",
    "target": "target tgt dst dest destination to recipient receiver alter trustee ratee followee followed "
    "callee nominee ziel empfänger cible destinataire destino",
    "time": "time timestamp datetime date ts t stamp unixtime unixts unix epoch when created sent period wave year day "
    "zeit datum fecha",
    "label": "label tietype edgetype linktype relationtype relationshiptype relation relationship type",
    "sign": "sign polarity",
    "weight": "weight w strength count frequency freq gewicht poids peso",
    "kind": "kind itemtype",
    "until": "until",
    "node": "node id user actor person vertex member name employee",
    "item": "item tag book product artist movie track group interest",
    "actor label": "label labels group class category community interest tag",
}
_RANKS = {role: {word: rank for rank, word in enumerate(words.split())} for role, words in _WORDS.items()}
_FILLERS = {"id", "ids", "node", "vertex", "user", "actor", "person", "name", "email", "address", "account"}
_DATE_WORDS = {"timestamp", "date", "datetime"}
# These mark a header too, but only as the first two cells: elsewhere `start` and `end` are times.
_PAIRS = {
    ("1", "2"),
    ("a", "b"),
    ("u", "v"),
    ("i", "j"),
    ("x", "y"),
    ("v1", "v2"),
    ("n1", "n2"),
    ("p1", "p2"),
}
_PAIRS |= {("start", "end"), ("tail", "head"), ("head", "tail"), ("left", "right"), ("one", "two")}
_PAIRS |= {("", "friend"), ("employee", "manager"), ("employee", "boss"), ("parent", "child")}
_LAST_RANK = 1000
MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N"})
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d))([ T日,]|$)|\d{4}-(0\d|1[012])$"
    rf"|(\w{{3,9}},? )?(\d\d?\.?[ -]{MONTH}\.?[ -]\d\d|{MONTH}\.? +\d\d?,? .*\d{{4}})"
)


@dataclass(frozen=True)
class Shape:
    """A kind of table: the roles that its columns must and may have, and the option that names them."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    option: str
    usual_names: tuple[str, ...] = ()

    @property
    def roles(self) -> tuple[str, ...]:
        return self.required + self.optional

    def rank(self, role: str, name: str) -> int | None:
        """How surely a column called `name` has this role: lower is surer, and None is not at all."""
        return _rank("actor label" if role == "label" and "node" in self.required else role, name)

    def role_of(self, name: str) -> str | None:
        ranked = [(rank, role) for role in self.roles if (rank := self.rank(role, name)) is not None]
        return min(ranked)[1] if ranked else None

    def is_named_by(self, row: list[str]) -> bool:
        """Whether this row has the words of a header."""
        words = [cell for cell in row if cell and not NUMBER.fullmatch(cell)]
        if "source" in self.required and tuple(map(_bare, words[:2])) in _PAIRS:
            return True
        return bool(self.required) and set(map(self.role_of, words)).issuperset(self.required)


EDGES = Shape(
    ("source", "target"),
    ("time", "label", "sign", "weight", "kind", "until"),
    "--columns",
    ("edges", "links"),
)
TIE_LABELS = Shape(("source", "target"), ("label", "sign"), "--tie-label-columns", ("tielabels",))
PAIRS = Shape(("source", "target"), (), "a header of source,target", ("pairs",))
LABELS = Shape(("node", "label"), (), "--label-columns", ("labels", "groupedges"))
NODES = Shape(("node",), (), "--node-columns", ("nodes", "vertices"))
ITEMS = Shape(("node", "item"), ("kind", "time", "weight"), "--item-columns", ("items",))
ANY = Shape((), (), "a header")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`FromNodeId` gives from, node, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*\)|\[.*\]", "", name[:100]))
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def key_of(name: str) -> str:
    """The name without case, spaces or punctuation."""
    return "".join(words_of(name))


def _bare(name: str) -> str:
    return "".join(word for word in words_of(name) if word not in _FILLERS)


@lru_cache(maxsize=4096)
def _rank(role: str, name: str) -> int | None:
    words, ranks = words_of(name), _RANKS[role]
    whole, bare = key_of(name), _bare(name)
    for key in (whole, bare, whole.removesuffix("id").removesuffix("node")):
        if key in ranks:
            return ranks[key]
    if (role == "time" and _DATE_WORDS.intersection(words)) or (role == "node" and words and not bare):
        return _LAST_RANK
    return None
