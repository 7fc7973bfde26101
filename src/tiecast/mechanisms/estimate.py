"""Estimate why ties form, with whichever model the network's times allow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import pandas as pd

from tiecast.config.mechanisms import MechanismsSettings
from tiecast.config.validation import validated
from tiecast.errors import InputError, NotApplicable
from tiecast.evaluation.findings import Findings
from tiecast.evaluation.wording import list_text
from tiecast.mechanisms import sentences
from tiecast.mechanisms.attributes import MOST_ATTRIBUTES, ends_with, is_informative
from tiecast.mechanisms.effects import COLUMNS, FEWEST_CASES, Outcome
from tiecast.mechanisms.events import Events, event_outcomes
from tiecast.mechanisms.ranking import fit_table, rank_later
from tiecast.mechanisms.specification import chosen_terms
from tiecast.mechanisms.structure import against_rewired
from tiecast.mechanisms.terms import Notes, Term
from tiecast.mechanisms.waves import transitions, turnover, wave_outcomes
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.progress import step
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.base import Tables, actors_of
from tiecast.studies.fitted import working


@dataclass(frozen=True, eq=False, repr=False)
class MechanismsResult:
    """Effect sizes, and the network's structure against rewired ones.

    Attributes:
        tables: what a run writes as CSV files, by the same names. `effects` and `skipped` are always there, and
            `outcomes`, `fit`, `turnover`, `structure` and `mixing` where the data allows.
    """

    tables: Tables

    @property
    def effects(self) -> pd.DataFrame:
        return self.tables["effects"]

    @property
    def sentences(self) -> list[str]:
        """The findings, the clearest first."""
        return sentences.findings(self.tables)

    @property
    def methods(self) -> str:
        """A paragraph on how the findings were made."""
        return sentences.methods(self.tables)

    @property
    def notes(self) -> list[str]:
        """What was left out or assumed, and why."""
        return [f"{what}: {reason}" for what, reason in self.tables["skipped"].itertuples(index=False)]

    @property
    def summary(self) -> str:
        """The findings and then the notes, a line each."""
        return "\n".join([*self.sentences, *(f"Note on {note}" for note in self.notes)])

    def plot(self) -> list[Any]:
        """The forest plot and the mixing figure, as Matplotlib figures."""
        from tiecast.report.drawing import main_figures

        return main_figures(Findings("mechanisms", self.tables, headline="", baseline=""))

    def __repr__(self) -> str:
        return f"<MechanismsResult with the tables {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        lines = "".join(f"<li>{escape(line)}</li>" for line in self.summary.splitlines())
        shown = self.effects[COLUMNS[:8]] if len(self.effects) else self.tables.get("structure", self.effects)
        return f"<ul>{lines}</ul>{shown.to_html(index=False)}<p>Tables: {escape(', '.join(self.tables))}</p>"


def blocker(network: Dataset) -> str | None:
    """Why this data cannot serve, if it cannot."""
    if not isinstance(network, Network):
        return "It needs a network of actors, and a ready-made factor graph has none."
    # The first events of a long log settle it.
    for part in (replace(network, events=network.events.head(100_000)), network):
        events = part.positive_only().events
        if (events["source"] != events["target"]).sum() >= 2 and network.n_actors >= 3:
            return None
    return "It needs at least three actors, and two ties that are not hostile."


def estimate_mechanisms(
    network: Dataset, terms: Iterable[str] | str | None = None, *, seed: int = 0, **settings: Any
) -> MechanismsResult:
    """Estimate how strongly reciprocity, closure, homophily and other terms go with the forming of ties.

    Timed events get a relational event model (Butts 2008; Stadtfeld & Block 2017), for all events and for first
    links. Waves get models of the formation and the survival of ties. A network without times gets no effects,
    but its reciprocity, transitivity and mixing are set against rewired networks with the same degrees.

    Args:
        network: from `read_network` or `load`.
        terms: such as "reciprocity", "closure", "same:gender" or "tie:friendship". By default the usual ones,
            and one for each fixed attribute, dated item kind and relation. Naming an undated one counts as fixing it.
        seed: fixes every random choice.
        **settings: the config's keys under `mechanisms`.

    Raises:
        InputError: if a term is unknown. One that cannot be estimated only gets a row in `tables["skipped"]`.
        NotApplicable: if the network has too few ties.

    Examples:
        >>> import tiecast
        >>> network = tiecast.demo_network(n_actors=150, n_links=1200)
        >>> result = estimate_mechanisms(network, ["reciprocity", "closure", "popularity"])
        >>> effects = result.tables["effects"].set_index(["outcome", "term"])
        >>> bool(effects.loc[("first links", "reciprocity"), "ci_low"] > 1)
        True
    """
    if not isinstance(network, Dataset):
        raise InputError(
            f"It takes a Network, not a {type(network).__name__}. Get one from read_network or load."
        )
    names = [terms] if isinstance(terms, str) else list(terms) if isinstance(terms, Iterable) else terms
    chosen = validated(MechanismsSettings, settings | {"terms": names})
    if reason := blocker(network):
        raise NotApplicable(reason)
    with working("Estimating mechanisms"):
        return MechanismsResult(_tables(actors_of(network), chosen, seed))


def _tables(whole: Network, settings: MechanismsSettings, seed: int) -> Tables:
    network = whole.positive_only()
    if network.two_mode:  # Its ties run from the first mode to the second, however they were declared.
        network = replace(network, directed=True)
    has_order = network.timed and network.events["time"].iloc[0] < network.events["time"].iloc[-1]
    terms, notes = chosen_terms(network, settings.terms) if has_order or settings.terms else ([], [])
    if whole.signed:
        notes.append(("the hostile ties", f"Only ties of the type {whole.positive} count as links."))
    tables = {"effects": pd.DataFrame(columns=COLUMNS)}
    if has_order:
        tables |= _models(network, terms, settings, seed, notes)
        tables |= _closure_effects(network, seed, notes) if settings.closure_effects else {}
    else:
        notes.append(("the effects", "They need events at different times, or at least two waves."))
    with step("rewiring"):
        tables |= _comparisons(network, terms, not has_order, settings, seed, notes)
    return tables | {
        "skipped": pd.DataFrame(list(dict.fromkeys(notes)), columns=["what", "reason"], dtype="str")
    }


def _models(
    network: Network, terms: Sequence[Term], settings: MechanismsSettings, seed: int, notes: Notes
) -> Tables:
    tables: Tables = {}
    outcomes: Iterable[tuple[Outcome, Events | None]]
    if network.waves:
        steps = transitions(network, terms)
        tables["turnover"], outcomes = turnover(steps), wave_outcomes(steps, terms, settings, seed, notes)
    else:
        outcomes = event_outcomes(network, terms, settings, seed, notes)
    effects, described, rankings = [], [], []
    for outcome, later in outcomes if terms else ():
        if outcome.fitted < FEWEST_CASES:
            notes.append((outcome.name, f"It has {outcome.fitted} cases, and a model needs {FEWEST_CASES}."))
            continue
        with step(outcome.name):
            effects += outcome.effects(notes)
            described.append(outcome.description())
            if later is not None:
                rankings += rank_later(outcome, later, bool(settings.predictive), seed, notes)
    tables["effects"] = pd.DataFrame(effects, columns=COLUMNS)
    tables["outcomes"] = pd.DataFrame(described, columns=None if described else ["outcome"])
    return tables | ({"fit": fit_table(rankings)} if rankings else {})


def _closure_effects(network: Network, seed: int, notes: Notes) -> Tables:
    from tiecast.mechanisms.triads import closure_effects

    try:
        return {"closure_effects": closure_effects(network, seed, notes)}
    except NotApplicable as reason:
        notes.append(("the closure effects", str(reason)))
        return {}


def _comparisons(
    network: Network,
    terms: Sequence[Term],
    whole: bool,
    settings: MechanismsSettings,
    seed: int,
    notes: Notes,
) -> Tables:
    """Mixing tables only describe the network, so they cover undated attributes too."""
    named = list(dict.fromkeys(term.attribute for term in terms if term.attribute))
    others = network.attributes.columns.difference(named, sort=False)
    attributes = [
        name
        for name in (*named, *others)
        if is_informative(network.nodes[name]) and all(ends_with(network, name))
    ]
    if len(attributes) > (most := max(MOST_ATTRIBUTES, len(named))):
        left_out = f"the mixing tables of {list_text(attributes[most:], most=5)}"
        notes.append((left_out, f"Only {most} attributes get one. Those named in terms come first."))
    if not (attributes or whole) or not len(network.links):
        return {}
    return against_rewired(
        network, attributes[:most], whole, settings.rewirings, derive_rng(seed, "rewiring")
    )
