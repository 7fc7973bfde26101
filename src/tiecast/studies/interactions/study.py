"""The interactions study: each actor's likeliest contacts in the next period, and the ties that will fade."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tiecast.config.interactions import InteractionsSettings
from tiecast.errors import InputError, NotApplicable
from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.linear import log_odds
from tiecast.models.metrics import Metrics, Weights, ranking_metrics
from tiecast.models.queries import actor_rows, queries_of
from tiecast.network.derived import LARGE
from tiecast.network.history import present_actors
from tiecast.network.leaks import unfixed_omissions
from tiecast.network.links import distinct_links, find_keys
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks, top_per_group
from tiecast.runtime.progress import step
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import Split, Study, Tables
from tiecast.studies.interactions.candidates import (
    period_candidates,
    sampled_sources,
)
from tiecast.studies.interactions.features import left_out
from tiecast.studies.interactions.models import InteractionModel
from tiecast.studies.interactions.periods import (
    Period,
    contacts_in,
    in_periods,
    just_after,
    keys_of,
    log_of,
    observed,
    pairs_of,
    periods_of,
    regular_ties,
    snapshot_before,
)
from tiecast.studies.interactions.reasons import reasons_against, reasons_for
from tiecast.studies.selection import Selected

MODEL = "Boosted trees + regression"
FEWEST_REPEATS = 10
SMALLEST_REPEAT_SHARE = 0.01
INSPECTED_EVENTS = 1_000_000
SOURCE_BLOCK = 4000
EXPLAINED_BLOCK = 100_000
SOURCE_FOLDS = 5
PERSISTENCE = 0.5
"""If the model expected too many or too few contacts in the last period, calibration corrects this share of it."""


@dataclass(frozen=True, eq=False)
class InteractionsStudy(Study[Network, InteractionsSettings]):
    """Sources are the independent cases of every test."""

    name = "interactions"
    columns = ("source", "target")
    baseline = "Random"
    simple_rules = ("EdgeBank", "Decayed count", "Last contact")

    def blocker(self, dataset: Dataset) -> str | None:
        if not isinstance(dataset, Network) or not dataset.timed:
            return (
                "Predicting who contacts whom next needs the time of each event (--time), or waves (--waves)."
            )
        events = dataset.events[["source", "target", "time"]]
        # In a long log, the pairs within random groups of actors show the share of repeats well enough.
        if (groups := max(len(events) // INSPECTED_EVENTS, 1)) > 1:
            group = np.random.default_rng(0).integers(groups, size=dataset.n_actors, dtype=np.int16)
            events = events[group[events["source"]] == group[events["target"]]]
        pairs = distinct_links(events, dataset.n_actors, dataset.directed)
        repeats, total = groups * int((pairs["last"] > pairs["first"]).sum()), groups * len(pairs)
        if repeats < max(FEWEST_REPEATS, SMALLEST_REPEAT_SHARE * total):
            count = f"{'about ' * (groups > 1)}{repeats:,} of {total:,}"
            return (
                f"Only {count} pairs are in contact at more than one time, so there are too "
                "few repeats to learn from. The links study predicts first contacts."
            )
        return None

    def prepared(self, dataset: Network) -> Network:
        if not dataset.timed or not len(dataset.events):
            raise InputError("The model learned from the times of events, which this network lacks.")
        return in_periods(dataset)

    def omissions(self, dataset: Network) -> list[tuple[str, str]]:
        return unfixed_omissions(dataset) + left_out(self.prepared(dataset))

    def headline(self, dataset: Network) -> str:
        return "average_precision"

    def candidates(self, dataset: Network) -> Mapping[str, Model]:
        return {MODEL: InteractionModel(self.settings.training_periods)}

    def completed(self, dataset: Network, model: Model, seed: int) -> Model:
        if dataset.waves or not isinstance(model, InteractionModel):
            return model
        with step("the next event"):
            return model.with_next_event(dataset, self.settings.training_events, seed)

    def validation(self, dataset: Network, seed: int) -> Split[Network]:
        network = self.prepared(dataset)
        if len(periods := periods_of(network)) < 2:
            raise NotApplicable("There is no earlier period to validate on.")
        return replace(self._test(network, periods[0], seed), persistence=PERSISTENCE)

    def tested_periods(self, network: Network) -> list[Period]:
        """The latest first. Each has an earlier one to learn from, unless there is only one, as with two waves."""
        periods = periods_of(network)
        return (periods[:-1] or periods)[: 1 if len(network.events) > LARGE else self.settings.test_periods]

    def splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        network, seed = self.prepared(dataset), derive_seed(seed, self.name, "test")
        for repeat, period in enumerate(self.tested_periods(network)[::-1]):
            split = replace(self._test(network, period, seed), repeat=repeat)
            yield from [split] if len(periods_of(network)) > 1 else _folds_of_sources(split, seed)

    def _test(self, network: Network, period: Period, seed: int) -> Split[Network]:
        visible = snapshot_before(network, period)
        sources, stands_for = sampled_sources(visible, period.opening, self.settings.test_pairs, seed)
        pairs, weights = _listed_pairs(visible, sources), np.zeros(visible.n_actors)
        weights[sources] = stands_for
        pairs = pairs[observed(network, period, visible.positions_in(network)[pairs])]
        return _answered(network, period, visible, Examples(pairs, weights=weights[pairs[:, 0]]))

    def answered(self, dataset: Network, visible: Network, examples: Examples) -> Split[Network]:
        network = self.prepared(dataset)
        period = [each for each in periods_of(network) if each.start >= visible.events["time"].iloc[-1]][-1]
        snapshot = snapshot_before(network, period)
        return _answered(network, period, snapshot, Examples(visible.positions_in(snapshot)[examples.pairs]))

    def measure(self, split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
        """A contact that was no candidate, or that has a newcomer at either end, counts as missed."""
        visible, unreached = split.visible, split.unreached
        pairs, truth = split.examples.pairs, split.examples.answers
        assert unreached is not None
        if not len(truth):
            return {}
        lost = weights.like(unreached)
        # An undirected pair is listed for both its actors, but is ranked once.
        once, lost_once = (_once(visible, part.pairs) for part in (split.examples, unreached))
        old, lost_old = (_is_old(visible, part.pairs) for part in (split.examples, unreached))

        def ranked(rows: np.ndarray, lost_rows: np.ndarray) -> Metrics:
            return ranking_metrics(truth[rows], scores[rows], weights.take(rows), lost.total(lost_rows))

        metrics = ranked(once, lost_once)
        for age, rows, lost_rows in (("old", old, lost_old), ("new", ~old, ~lost_old)):
            found = ranked(once & rows, lost_once & lost_rows)
            metrics |= {f"{age}_{name}": values for name, values in found.items()}
        regular = once & (find_keys(regular_ties(visible), keys_of(visible, pairs)) >= 0)
        fading = ranking_metrics(~truth[regular], -scores[regular], weights.take(regular))
        metrics |= {f"fading_{name}": values for name, values in fading.items()}
        best = top_per_group(pairs[:, 0], scores, 10)[0]
        contacts = weights.total(truth) + lost.total()
        return metrics | {
            "hit_rate_at_10": weights.take(best).mean(truth[best]),
            "recall_at_10": weights.share(weights.take(best).total(truth[best]), contacts),
            "reach": weights.share(weights.total(truth), contacts),
        }

    def predict(self, dataset: Network, model: Model, actors: np.ndarray | None, top: int) -> pd.DataFrame:
        network = self.prepared(dataset)
        sources = np.arange(network.n_sources) if actors is None else actors[actors < network.n_sources]
        tables = []
        for block in blocks(len(sources), SOURCE_BLOCK) or [slice(0)]:
            pairs = _listed_pairs(network, sources[block], top)
            pairs = pairs[self.answerable(network, pairs)]
            probabilities = model.score(network, Examples(pairs)) if len(pairs) else np.empty(0)
            best = top_per_group(pairs[:, 0], probabilities, top)[0]
            tables.append(_table(network, model, pairs[best], probabilities[best], reasons_for))
        return pd.concat(tables, ignore_index=True)

    def companions(self, dataset: Network, model: Model, top: int) -> Tables:
        """`fading`: each source's `top` regular ties that are likeliest to have no contact, the likeliest first."""
        network = self.prepared(dataset)
        pairs = pairs_of(network, regular_ties(network))
        pairs = pairs[_once(network, pairs) & self.answerable(network, pairs)]
        silence = 1 - model.score(network, Examples(pairs)) if len(pairs) else np.empty(0)
        listed = top_per_group(pairs[:, 0], silence, top)[0]
        listed = listed[np.argsort(-silence[listed], kind="stable")]
        usual = Examples(pairs[:: 1 + len(pairs) // 2000])

        def worded(why: Explanation) -> pd.Series:
            return reasons_against(why, model.explain(network, usual))

        return {"fading": _table(network, model, pairs[listed], silence[listed], worded)}

    def answerable(self, network: Network, actors: np.ndarray) -> np.ndarray:
        return present_actors(network)[actors].all(axis=1)

    def locate(
        self, network: Network, queries: pd.DataFrame
    ) -> tuple[Examples, np.ndarray, np.ndarray | None]:
        """With a `time`, every query is answered, and an unknown actor is one without a history."""
        if "time" not in queries:
            return super().locate(network, queries)
        if not np.isfinite(times := network.time_of(queries["time"])).all():
            raise InputError("Some queries have no time. Give each one a time, or leave the column out.")
        return (
            Examples(actor_rows(network, queries, self.columns), times=times),
            np.arange(len(queries)),
            None,
        )

    def score(self, dataset: Network, model: Model, queries: pd.DataFrame) -> pd.DataFrame:
        """Queries with a `time` get a `score` in place of a `probability`."""
        if "time" not in queries:
            return super().score(dataset, model, queries)
        if not isinstance(model.model if isinstance(model, Selected) else model, InteractionModel):
            raise NotApplicable(
                "A method of your own was chosen, and it answers only queries without a time."
            )
        network = self.prepared(dataset)
        return queries.assign(score=log_odds(model.score(network, self.locate(network, queries)[0])))


def _listed_pairs(network: Network, sources: np.ndarray, fewest: int = 0) -> np.ndarray:
    """The sources' candidates for the coming period, sorted."""
    listed = period_candidates(network, sources, just_after(network.now), fewest)
    return pairs_of(
        network, np.sort(keys_of(network, np.column_stack([sources[listed.queries], listed.targets])))
    )


def _once(network: Network, pairs: np.ndarray) -> np.ndarray:
    return np.ones(len(pairs), bool) if network.directed else pairs[:, 0] < pairs[:, 1]


def _is_old(network: Network, pairs: np.ndarray) -> np.ndarray:
    return log_of(network).numbers(*np.where(pairs < 0, network.n_actors, pairs).T) >= 0


def _answered(network: Network, period: Period, visible: Network, examples: Examples) -> Split[Network]:
    """The test that asks these pairs of the snapshot. Newcomers have negative rows among the unreached contacts."""
    in_visible, cases = network.positions_in(visible), actor_keys(network).view(np.int64)
    asked = visible.positions_in(network)[examples.pairs]
    happened = contacts_in(network, period)
    truth = find_keys(happened, keys_of(network, asked)) >= 0
    stands_for = (in_visible < 0).astype(float)
    stands_for[asked[:, 0]] = Weights.of(examples).rows
    lost = pairs_of(network, np.setdiff1d(happened, keys_of(network, asked[truth])))
    lost = lost[(stands_for[lost[:, 0]] > 0) & observed(network, period, lost)]
    rows = np.where(in_visible[lost] < 0, -1 - lost, in_visible[lost])
    unreached = Examples(rows, weights=stands_for[lost[:, 0]], groups=cases[lost[:, 0]])
    setting = "next wave" if network.waves else "next period"
    return Split(
        visible,
        replace(examples, truth=truth, groups=cases[asked[:, 0]]),
        setting=setting,
        unreached=unreached,
    )


def _folds_of_sources(split: Split[Network], seed: int) -> Iterator[Split[Network]]:
    """With no earlier period to learn from, each fold of sources is predicted from what the other sources did."""
    examples, unreached = split.examples, split.unreached
    assert unreached is not None and examples.groups is not None and unreached.groups is not None
    fold, lost_fold = (
        (keyed_uniform(seed + 1, cases) * SOURCE_FOLDS).astype(int)
        for cases in (examples.groups, unreached.groups)
    )
    for repeat in np.unique(fold).tolist():
        tested = examples.take(np.flatnonzero(fold == repeat))
        learned = fold != repeat
        if not split.visible.directed:
            learned &= ~np.isin(examples.pairs[:, 1], tested.pairs[:, 0])
        known, lost = (
            examples.take(np.flatnonzero(learned)),
            unreached.take(np.flatnonzero(lost_fold == repeat)),
        )
        yield replace(
            split, examples=tested, known=known, unreached=lost, trained=known.groups, repeat=repeat
        )


def _table(
    network: Network,
    model: Model,
    pairs: np.ndarray,
    probabilities: np.ndarray,
    worded: Callable[[Explanation], pd.Series],
) -> pd.DataFrame:
    """A user's own method gives no reasons."""
    reasons = pd.Series("", index=pd.RangeIndex(len(pairs)), dtype="str")
    with suppress(NotApplicable):
        for block in blocks(len(pairs), EXPLAINED_BLOCK):
            reasons.iloc[block] = worded(model.explain(network, Examples(pairs[block]))).array
    return queries_of(network, Examples(pairs)).assign(probability=probabilities, reason=reasons)


STUDY = InteractionsStudy
