"""Settings of the synthetic network."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from tiecast.config.base import Settings

Share = Annotated[float, Field(ge=0, le=1)]

STRENGTHS = (
    "growth",
    "burstiness",
    "attachment",
    "reciprocity",
    "closure",
    "groups",
    "demography",
    "homophily",
    "influence",
    "label_groups",
    "tie_groups",
    "balance",
    "status",
)


class SyntheticSettings(Settings):
    """The size of a growing network, and the strength of each of its mechanisms, from 0 (off) to 1."""

    n_actors: int = Field(default=600, ge=4)
    """The number of actors."""
    n_links: int = Field(default=6000, ge=1)
    """The number of distinct directed links, at most a quarter of all ordered pairs."""
    n_groups: int = Field(default=8, ge=2)
    """The number of hidden groups, and of actor labels. An actor is in one to three groups."""
    days: int = Field(default=720, ge=1, le=36_500)
    """The length of the history."""
    repeats: float = Field(default=0.5, ge=0)
    """Further events per link, on average."""
    items_per_actor: int = Field(default=24, ge=0)
    """How many times an actor picks an item, on average."""
    labelled_actors: Share = 0.8
    """The share of actors whose labels are known."""
    labelled_ties: Share = 0.8
    """The share of ties whose type is known."""
    negative_ties: Share = 0.2
    """The share of ties that are hostile."""

    growth: Share = 0.5
    """The share of actors who join while the network grows, not at its start."""
    burstiness: Share = 0.4
    """Actors who linked lately link again, and repeated events follow soon after the first."""
    attachment: Share = 0.6
    """Actors who have many followers gain more."""
    reciprocity: Share = 0.25
    """Recent links are returned."""
    closure: Share = 0.5
    """Actors link to their neighbours' neighbours."""
    groups: Share = 0.8
    """Actors link within their groups."""
    demography: Share = 0.15
    """Actors link within their town or country, to others of like gender and age."""
    homophily: Share = 0.4
    """Actors pick items to the taste of their groups, and link to others who hold the same items."""
    influence: Share = 0.4
    """Actors copy items from those they link to."""
    label_groups: Share = 0.9
    """An actor's labels name its groups."""
    tie_groups: Share = 0.5
    """Ties within a group are friendly."""
    balance: Share = 0.6
    """A tie's sign agrees with its mirror's, and balances its triangles."""
    status: Share = 0.5
    """Ties to actors of higher hidden rank are friendly, and those to lower ones hostile."""

    @model_validator(mode="after")
    def _links_fit(self) -> Self:
        most = self.n_actors * (self.n_actors - 1) // 4
        if self.n_links > most:
            raise ValueError(f"n_links can be at most {most:,} with {self.n_actors:,} actors")
        return self

    @classmethod
    def chance(cls, **overrides: Any) -> Self:
        """Every strength that is not given at zero: a uniformly random network with independent labels."""
        return cls(**{**dict.fromkeys(STRENGTHS, 0.0), **overrides})
