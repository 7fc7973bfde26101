"""The kinds of table, and the words that people use in headers and cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from tiecast.network.clock import MONTH, WEEKDAY


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


WAVE_NAMES = "wave welle waveid waveno wavenr wavenum wavenumber surveywave panelwave studywave"
# Within a role, an earlier word wins over a later one.
_WORDS = {
    "source": "source src from sender ego truster trustor rater follower caller nominator respondent quelle "
    "von absender expéditeur origen origem origine",
    "target": "target tgt dst dest destination to recipient recipients receiver alter alters trustee ratee "
    "followee followed callee nominee targets an nach ziel empfänger cible destinataire destino destinazione",
    "time": f"{WAVE_NAMES} time timestamp datetime date ts t stamp unixtime unixts unix epoch when created sent "
    "onset start begin starttime startdate startyear startedat validfrom period year day zeit datum fecha",
    "label": "label tietype edgetype linktype relationtype relationshiptype relation relationship type",
    "sign": "sign polarity",
    "weight": "weight w strength count frequency freq gewicht poids peso",
    "kind": "kind itemtype",
    "until": "until terminus end stop endtime enddate endyear endedat validto validuntil",
    "node": "node id user actor person vertex member name employee",
    "item": "item tag book product artist movie track group interest items tags",
    "actor label": "label labels group class category community interest tag",
}
_RANKS = {role: {word: rank for rank, word in enumerate(words.split())} for role, words in _WORDS.items()}
_LAST_RANK = 1000
_ORDINALS = {"best": "1", "first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_FILLERS = _set_of("id ids node vertex user actor person name email emails address addresses account")
# These name a source and a target only as a pair, at the start of the header.
_PAIRS = _set_of(
    "1,2 a,b u,v i,j x,y start,end tail,head head,tail left,right one,two ,friend ,friends ,neighbors "
    ",neighbours employee,manager employee,boss parent,child"
)
_PEOPLE = _set_of(
    "customer client author student pupil member director employee reviewer buyer editor woman player friend "
    "boss child spouse colleague contact patient ally kin reader donor uid worker artist legislator "
    "senator manager partner"
)
_THINGS = _set_of(
    "item movie film product board group event club page article paper book artist track song course company "
    "firm organization organisation business repo repository tag venue committee subreddit hashtag project "
    "team game video place thread forum topic recipe anime isbn asin bill meeting org task sku iid stockcode "
    "class school"
)
NOMINATIONS = re.compile(
    r"\b(alter|friend|target|nomin\w*|choice|recipient|contact|partner)( id| name)?( w| wave| t)?$"
)
COPIES = re.compile(r"(b?cc|(blind)?kopie)(recipient|address|addresses|e?mail|name|list)?s?")
QUALTRICS_RECORDS = _set_of(
    "startdate enddate status ipaddress progress duration finished recordeddate responseid locationlatitude "
    "locationlongitude distributionchannel userlanguage"
)
ROW_IDS = ("id", "edgeid", "index", "idx", "x", "unnamed0", "unnamed01", "key")
TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt", "indegree", "outdegree")
MISSING = _set_of(r"NA N/A n/a #N/A NaN nan NULL null #NULL! <NA> NaT \N") | {""}
NO_NUMBER = MISSING | _set_of("None none na n.a. . .a .b .c .d .m .n .r ? -- — missing unknown")
"""Among numbers, these too are no answer."""
OPEN_ENDS = _set_of("Inf inf Infinity present Present ongoing Ongoing current Current")
NOBODY = frozenset({"none", "nobody", "Nobody", "no one", "No one"})
"""In place of a target, these answer that the source has no ties."""
YES_NO = {
    **dict.fromkeys(_set_of("true yes y x ja oui sí wahr vrai tie present"), "1"),
    **dict.fromkeys(_set_of("false no n - nein non falsch faux absent") | {"no tie"}, "0"),
}
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
FIGURES = re.compile(r"\W*\d[\d\W]*")
SIGNS = ({"1", "-1"}, {"+1", "-1"}, {"1.0", "-1.0"}, {"+", "-"})
DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d))([ T日,]|$)|\d{4}-(0\d|1[012])$"
    rf"|{WEEKDAY}\d\d?/\d\d?/\d\d"
    rf"|(\w{{3,9}},? )?(\d\d?\.?[ -]{MONTH}\.?[ -]\d\d|\d\d{MONTH}\d{{4}}\b|{MONTH}\.? +\d\d?,? .*\d{{4}})"
)
# Gephi writes these in the language of its menus.
DIRECTED = (
    r"directed|orient[ée]e?|orientat[oa]|dirig(?:é|id[oa])e?|direcionad[oa]|gerichtet|ориентированн\S*|有向"
)
UNDIRECTED = rf"(?:un|non?[ -]?|não[ -]|не ?)(?:{DIRECTED})|mutual|无向|無向"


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

    @property
    def of_pairs(self) -> bool:
        return "source" in self.required

    def rank(self, role: str, name: str) -> int | None:
        """How surely a column called `name` has this role: lower is surer, and None is not at all."""
        return _rank("actor label" if role == "label" and "node" in self.required else role, name)

    def role_of(self, name: str) -> str | None:
        ranked = [(rank, role) for role in self.roles if (rank := self.rank(role, name)) is not None]
        return min(ranked)[1] if ranked else None

    def has_roles(self, row: list[str]) -> bool:
        return bool(self.required) and set(map(self.role_of, row)).issuperset(self.required)

    def pair_in(self, row: list[str]) -> list[int]:
        """Where a header has two words that name a source and a target together, such as `tail` and `head`."""
        words = [at for at, cell in enumerate(row) if cell and not NUMBER.fullmatch(cell)]
        plain = [at for at in words if self.role_of(row[at]) is None]
        after_id = plain[1:3] if plain and key_of(row[plain[0]]) in ROW_IDS else []
        if len({key_of(row[at]).endswith("id") for at in after_id}) > 1:  # As in id, name, friend_id.
            after_id = []
        for pair in (plain[:2], after_id, words[:2]) if self.of_pairs else ():
            first, second = (*(_bare(row[at]) for at in pair), "?", "?")[:2]
            if (first, second) in (("friends", ""), ("neighbors", ""), ("neighbours", "")):
                return pair[::-1]
            numbered = re.fullmatch(r"(\D+)1,(?:\1)2", f"{first},{second}") and pair is not after_id
            kinds = first != second and {first, second} <= {"", *_PEOPLE, *_THINGS}
            # In school, pupil, friend, the first may only say where the other two met.
            setting = first in _THINGS and sum(_bare(row[at]) in ("", *_PEOPLE) for at in plain[1:3]) == 2
            if (
                f"{first},{second}" in _PAIRS
                or numbered
                or (kinds and {first, second} & _THINGS and not setting)
            ):
                return pair
        return []

    def is_named_by(self, row: list[str]) -> bool:
        """Whether this row has the words of a header, such as `ego`, `friend1`, `friend2`."""
        series = numbered_series(row, range(len(row))) if self.of_pairs else {}
        nominations = any(
            NOMINATIONS.search(stem) or [words_of(row[at])[-1] for at in places[:2]] == ["1", "2"]
            for stem, places in series.items()
            if stem and (places[0] > 0 or NOMINATIONS.search(stem)) and len(places) < sum(map(bool, row))
        )
        return self.has_roles(row) or bool(self.pair_in(row)) or nominations


_TIE_ROLES = ("until", "time", "label", "sign", "weight", "kind")
EDGES = Shape(("source", "target"), _TIE_ROLES, "--columns", ("edges", "links"))
RELATION = Shape(("source", "target"), _TIE_ROLES, "--relation-columns", ("relation",))
TIE_LABELS = Shape(("source", "target"), ("label", "sign"), "--tie-label-columns", ("tielabels",))
PAIRS = Shape(("source", "target"), (), "a header of source,target", ("pairs",))
LABELS = Shape(("node", "label"), (), "--label-columns", ("labels", "groupedges"))
FLAGGED = Shape(("node",), (), "--label-columns", ("labels",))
NODES = Shape(("node",), (), "--node-columns", ("nodes", "vertices"))
ITEMS = Shape(("node", "item"), ("kind", "time", "weight"), "--item-columns", ("items",))
ANY = Shape((), (), "a header")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`FromNodeId` gives from, node, id, and `Second choice` gives 2, choice."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*\)|\[.*\]", "", name[:100]))
    return tuple(_ORDINALS.get(word, word) for word in re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def key_of(name: str) -> str:
    """The name without case, spaces or punctuation."""
    return "".join(words_of(name))


def numbered_series(names: list[str], positions: Iterable[int]) -> dict[str, list[int]]:
    """The places of names that differ only by a number, such as friend1 and friend2, by their other words."""
    found: dict[str, list[int]] = {}
    for at in positions:
        if any(word.isdecimal() for word in words_of(names[at])):
            found.setdefault(" ".join(w for w in words_of(names[at]) if not w.isdecimal()), []).append(at)
    return {stem: places for stem, places in found.items() if len(places) > 1}


def two_kinds(source: str, target: str) -> bool | None:
    """Whether two headers name different kinds of thing, as userId and movieId do; None if they may."""
    first, second = (
        [w for w in words_of(name) if w not in ("id", "name", "no", "key", "title")]
        for name in (source, target)
    )
    if not second or set(first) & set(second):
        return False
    one, other = (_bare(words[-1]) if words else "" for words in (first, second))
    if {other, other.removesuffix("s"), _bare(target)} & _THINGS or (
        one in _THINGS and other in ("", *_PEOPLE)
    ):
        return True
    a_role = re.search(r"(?:er|or|ee|ed|to|by|of|with|\d)$", other) or other in _PEOPLE or len(other) < 3
    keyed = all(key_of(name).endswith(("id", "key")) for name in (source, target))
    return None if (keyed or one in _THINGS) and not (a_role or EDGES.role_of(target)) else False


def says_nothing_of_modes(source: str, target: str) -> bool:
    """Whether two headers have words that tiecast does not know, and none in common."""
    first, second = (set(words_of(name)) - _FILLERS for name in (source, target))
    known = EDGES.role_of(target) or EDGES.pair_in([source, target]) or second & _PEOPLE
    return bool(source and second) and not (
        first & second or known or NOMINATIONS.search(" ".join(words_of(target)))
    )


@lru_cache(maxsize=4096)
def _bare(name: str) -> str:
    words = (word[:-2] if word.endswith("id") and len(word) > 5 else word for word in words_of(name))
    return "".join(word for word in words if word not in _FILLERS)


@lru_cache(maxsize=32_768)
def _rank(role: str, name: str) -> int | None:
    words, ranks = words_of(name), _RANKS[role]
    whole, bare = key_of(name), _bare(name)
    # An `end_node` or a `start_id` is an actor, not a time.
    for key in (whole, bare, whole.removesuffix("id").removesuffix("node")):
        if key in ranks and (key == whole or key not in ("start", "end", "stop")):
            return ranks[key]
    dated = role == "time" and {"timestamp", "date", "datetime"}.intersection(words)
    return _LAST_RANK if dated or (role == "node" and words and not bare) else None
