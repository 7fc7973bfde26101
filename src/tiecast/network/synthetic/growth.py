"""Grow a synthetic network link by link, with its actors' profiles alongside."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import accumulate

from tiecast.config.synthetic import SyntheticSettings

TOWNS, TOWNS_PER_COUNTRY = 12, 3
ITEM_KINDS = ("library", "library", "tag", "group")
STOCK = {"library": 1200, "tag": 300, "group": 120}
POPULARITY = {kind: list(accumulate((rank + 5) ** -0.7 for rank in range(n))) for kind, n in STOCK.items()}
ATTEMPTS = 5

Item = tuple[str, int]
Pair = tuple[int, int]


@dataclass(frozen=True)
class Actor:
    groups: list[int]
    gender: str
    age: int
    town: int

    @property
    def country(self) -> int:
        return self.town // TOWNS_PER_COUNTRY

    @property
    def circles(self) -> list[Hashable]:
        places = [("town", self.town), ("country", self.country)]
        return ["everyone", *places, *(("group", group) for group in self.groups)]

    def unlikeness(self, other: "Actor") -> float:
        return (self.gender != other.gender) + abs(self.age - other.age) / 20


class Growth:
    """One run of the process. Each step costs the same however large the network is.

    Attributes:
        actors: in order of arrival.
        links: in order of formation.
        adoptions: the step at which each actor first took each of its items.
    """

    def __init__(self, settings: SyntheticSettings, seed: int) -> None:
        self.settings = settings
        self.random = random.Random(seed)
        self.actors: list[Actor] = []
        self.links: list[Pair] = []
        self.adoptions: dict[tuple[int, Item], int] = {}
        self._linked: set[Pair] = set()
        self._members: dict[Hashable, list[int]] = defaultdict(list)
        self._followed: dict[Hashable, list[int]] = defaultdict(list)
        self._targets: dict[int, list[int]] = defaultdict(list)
        self._neighbors: dict[int, list[int]] = defaultdict(list)
        self._profiles: dict[int, list[Item]] = defaultdict(list)

        later_picks = settings.n_actors * (settings.items_per_actor - settings.items_per_actor // 4)
        for step in range(settings.n_links):
            while len(self.actors) < self._population(step):
                self._admit()
            self._add_link()
            due = (step + 1) * later_picks // settings.n_links - step * later_picks // settings.n_links
            for _ in range(due):
                self._adopt(self._anyone(), step)

    def _population(self, step: int) -> int:
        settings = self.settings
        absent = int(settings.n_actors * settings.growth * (1 - (step + 1) / settings.n_links))
        room_for_links = math.isqrt(4 * (step + 1)) + 2
        return min(settings.n_actors, max(settings.n_actors - absent, room_for_links))

    def _admit(self) -> None:
        draw, settings, newcomer = self.random, self.settings, len(self.actors)
        groups = draw.sample(
            range(settings.n_groups), min(draw.choice((1, 1, 1, 2, 2, 3)), settings.n_groups)
        )
        age = int(draw.triangular(16, 70, 25))
        self.actors.append(Actor(groups, draw.choice(("female", "male")), age, draw.randrange(TOWNS)))
        for circle in self.actors[newcomer].circles:
            self._members[circle].append(newcomer)
        for _ in range(settings.items_per_actor // 4):
            self._adopt(newcomer, len(self.links))

    def _add_link(self) -> None:
        source, target = self._new_pair()
        self.links.append((source, target))
        self._linked.add((source, target))
        self._targets[source].append(target)
        self._neighbors[source].append(target)
        self._neighbors[target].append(source)
        for circle in self.actors[target].circles:
            self._followed[circle].append(target)

    def _new_pair(self) -> Pair:
        """Each mechanism volunteers with the probability of its strength, and one volunteer acts."""
        settings = self.settings
        mechanisms: list[tuple[float, Callable[[int], Pair]]] = [
            (settings.reciprocity, self._reciprocate),
            (settings.closure, self._close),
            (settings.groups, self._within_group),
            (settings.demography, self._nearby),
            (settings.homophily, self._like_minded),
        ]
        volunteers = [mechanism for strength, mechanism in mechanisms if self._chance(strength)]
        mechanism = self.random.choice(volunteers or [self._at_large])
        pair, attempts = mechanism(self._source()), 1
        while pair[0] == pair[1] or pair in self._linked:
            pair = mechanism(self._source()) if attempts < ATTEMPTS else (self._anyone(), self._anyone())
            attempts += 1
        return pair

    # A mechanism that has nothing to offer returns a self-loop, which is refused like any other.
    def _reciprocate(self, source: int) -> Pair:
        return self._recent_link()[::-1] if self.links else (source, source)

    def _close(self, source: int) -> Pair:
        middle = self.random.choice(self._neighbors[source] or [source])
        return source, self.random.choice(self._neighbors[middle] or [source])

    def _within_group(self, source: int) -> Pair:
        return source, self._member_of(("group", self.random.choice(self.actors[source].groups)))

    def _nearby(self, source: int) -> Pair:
        actor = self.actors[source]
        place = ("town", actor.town) if self._chance(2 / 3) else ("country", actor.country)
        candidates = [other for _ in range(3) if (other := self._member_of(place)) != source]
        return source, min(candidates, key=lambda other: actor.unlikeness(self.actors[other]), default=source)

    def _like_minded(self, source: int) -> Pair:
        if not self._profiles[source]:
            return source, source
        return source, self.random.choice(self._members["holder", self.random.choice(self._profiles[source])])

    def _at_large(self, source: int) -> Pair:
        return source, self._member_of("everyone")

    def _source(self) -> int:
        newest = len(self.actors) - 1
        if self.settings.growth and not self._neighbors[newest]:
            return newest
        bursting = self.links and self._chance(self.settings.burstiness)
        return self._recent_link()[0] if bursting else self._anyone()

    def _recent_link(self) -> Pair:
        """One of the last tenth of the whole history's links."""
        return self.links[-1 - self.random.randrange(min(len(self.links), 1 + self.settings.n_links // 10))]

    def _member_of(self, circle: Hashable) -> int:
        by_followers = self._followed[circle] and self._chance(self.settings.attachment)
        return self.random.choice(self._followed[circle] if by_followers else self._members[circle])

    def _adopt(self, actor: int, step: int) -> None:
        item = self._copied_item(actor) or self._own_item(actor)
        if (actor, item) not in self.adoptions:
            self.adoptions[actor, item] = step
            self._profiles[actor].append(item)
            self._members["holder", item].append(actor)

    def _copied_item(self, actor: int) -> Item | None:
        if not self._targets[actor] or not self._chance(self.settings.influence):
            return None
        profile = self._profiles[self.random.choice(self._targets[actor])]
        return self.random.choice(profile) if profile else None

    def _own_item(self, actor: int) -> Item:
        """Drawn by popularity. A group's taste is the items whose number leaves it as the remainder."""
        kind = self.random.choice(ITEM_KINDS)
        number = self.random.choices(range(STOCK[kind]), cum_weights=POPULARITY[kind])[0]
        if self._chance(self.settings.homophily):
            number += self.random.choice(self.actors[actor].groups) - number % self.settings.n_groups
        return kind, number

    def _anyone(self) -> int:
        return self.random.randrange(len(self.actors))

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability
