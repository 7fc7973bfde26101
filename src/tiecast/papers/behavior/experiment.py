"""The tests of the behavior study: the paper's protocol, baselines and tables, and each label's own scores."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tiecast.evaluation.experiment import Experiment
from tiecast.evaluation.folds import Folds
from tiecast.evaluation.intervals import INTERVAL, metric_intervals
from tiecast.models.base import Model
from tiecast.models.metrics import Metrics, Weights
from tiecast.network.network import Network
from tiecast.papers.behavior import curves, sparsity
from tiecast.studies.base import SELECTED, Split, Tables, labelled_setting
from tiecast.studies.behavior.decisions import label_metrics
from tiecast.studies.behavior.evidence import Evidence
from tiecast.studies.behavior.labels import known_labels
from tiecast.studies.behavior.study import ATTRIBUTES_ALONE, TIES_ALONE, BehaviorStudy


class BehaviorExperiment(Experiment[Network, BehaviorStudy]):
    @property
    def _main_settings(self) -> list[str]:
        """Where `SELECTED` and the other extras are tested. The report leads with the last."""
        shares = set(self.study.settings.shares)
        return list(
            map(
                labelled_setting, sorted(shares.intersection(self.study.settings.main_shares or ()) or shares)
            )
        )

    def splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        """Both protocols share each split, and so each fit: they differ only in how labels are chosen."""
        for split in self.study.splits(dataset, seed):
            yield from (replace(split, protocol="paper"), split)

    def methods(self, dataset: Network) -> Mapping[str, Model]:
        names = [*self.study.settings.methods, *self.study.candidates(dataset), self.study.baseline]
        if Evidence.of(self.study.prepared(dataset), self.study.dimensions).has_profiles:
            names += [TIES_ALONE, ATTRIBUTES_ALONE]
        return {name: self.study.method(dataset, name) for name in names}

    def runs(self, method: str, split: Split[Network]) -> bool:
        extra = method == SELECTED or method.endswith((" updated", " logistic", " alone"))
        return (not extra or split.setting in self._main_settings) and super().runs(method, split)

    def measure(self, split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
        if split.protocol == "strict" and split.setting in self._main_settings:
            return self.study.measure(split, scores, weights)
        return curves.f1_of(split, scores, weights)

    def details(self, split: Split[Network], method: str, model: Model, scores: np.ndarray) -> Tables:
        """Each label's metrics in each resample, which `summarise` turns into intervals."""
        if method != SELECTED or split.setting != self._main_settings[-1]:
            return {}
        weights, per_actor = (
            Weights.of(split.examples, self.study.dimensions.seed),
            known_labels(split.visible).per_actor,
        )
        found = label_metrics(split.examples.answers, scores, per_actor, weights, range(scores.shape[1]))
        rows = {
            (label, name): values for label, metrics in enumerate(found) for name, values in metrics.items()
        }
        resamples = pd.DataFrame(list(rows.values())).add_prefix("resample ")
        return {"per_label": pd.DataFrame(list(rows), columns=["label", "metric"]).join(resamples)}

    def observations(self, seed: int) -> Mapping[str, Callable[[Network], pd.DataFrame]]:
        study, settings, store = self.study, self.study.settings, self.study.dimensions
        chosen: dict[str, Callable[[Network], pd.DataFrame]] = {
            "sparsity": partial(sparsity.sparsity, store=store, talk_tables=settings.talk_tables)
        }
        if settings.label_next_repeats:
            chosen["labelling_curves"] = lambda network: curves.labelling_curves(
                study.prepared(network), study, seed
            )
        if settings.sweep:
            chosen["dimension_sweep"] = partial(curves.dimension_sweep, study=study, seed=seed)
        if settings.talk_tables:
            chosen["extraction_times"] = partial(sparsity.extraction_times, store=store)
            chosen["density_bounds"] = partial(sparsity.density_bounds, store=store)
            chosen["degree_distribution"] = sparsity.degree_distribution
            chosen["example_partition"] = lambda _: sparsity.example_partition(seed)
        return chosen

    def samples(self, dataset: Network) -> list[str]:
        known = known_labels(dataset)
        if len(known.actors) <= known.most_trained:
            return []
        return [
            f"Classifiers train on a uniform sample of {known.most_trained:,} of the {len(known.actors):,} "
            "labelled actors, and are tested on no more. Neighbours' votes use every label."
        ]

    def summarise(self, dataset: Network, tables: Tables) -> Tables:
        summaries = curves.share_curves(tables["metrics"], self.study.settings)
        if "per_label" in tables:
            summaries["per_label"] = self._per_label(dataset, tables["per_label"])
        if (known := known_labels(dataset)).two_classes:
            shares = pd.DataFrame({"label": known.names, "share": known.counts / len(known.actors)})
            summaries["focus"] = shares.take([known.rarest]).reset_index(drop=True)
        return summaries

    def _per_label(self, dataset: Network, details: pd.DataFrame) -> pd.DataFrame:
        """`setting, label, actors, rate, metric` and its interval, the rarest label first."""
        known, folds, resamples = known_labels(dataset), Folds(), details.filter(like="resample ").to_numpy()
        for split in self.study.splits(dataset, self.study.dimensions.seed):
            rows = ((details["setting"] == split.setting) & (details["repeat"] == split.repeat)).to_numpy()
            for label, metric, values in zip(
                details["label"][rows], details["metric"][rows], resamples[rows], strict=True
            ):
                folds.add(known.names[label], split, split.repeat, {metric: values})
        table = metric_intervals(folds.table()).rename(columns={"method": "label"})
        members = known.counts[known.names.get_indexer(table["label"])]
        table = table.assign(actors=members, rate=members / len(known.actors))
        table = table.sort_values(["actors", "label"], kind="stable", ignore_index=True)
        return table[["setting", "label", "actors", "rate", "metric", *INTERVAL]]


EXPERIMENT = BehaviorExperiment
