"""The paper's tests around the ties study: its protocol, its methods and ablations, and its theories."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.experiment import Experiment
from tiecast.evaluation.intervals import paired_gains
from tiecast.models.base import Examples, Model
from tiecast.models.baselines import Majority
from tiecast.models.queries import queries_of
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.papers.ties.labelling import labelling_curve
from tiecast.papers.ties.methods import (
    AttributeSvm,
    PfgByGradient,
    TieRule,
    TranFg,
    heaviest_use,
    usual_types,
)
from tiecast.papers.ties.theories import OBSERVATIONS, theory_tests
from tiecast.studies.base import SELECTED, Split, Tables, actors_of, labelled_setting
from tiecast.studies.ties.base import too_many_untied
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.methods import StackedTies, TieRegression
from tiecast.studies.ties.pfg import PFG_PARTS, Pfg, inference
from tiecast.studies.ties.study import OWN_SPLIT, TRANSFERRED, TiesStudy, label_problem

METHODS: dict[str, Callable[..., Model]] = {
    "SVM": AttributeSvm,
    "Logistic regression": TieRegression,
    "CRF": partial(Pfg, parts_used=("dimensions",)),
    "PFG": Pfg,
    "PFG by gradient": PfgByGradient,
    "Stacked": StackedTies,
}
ABLATED = "PFG without"


class TiesExperiment(Experiment[Dataset, TiesStudy]):
    def splits(self, dataset: Dataset, seed: int) -> Iterator[Split[Dataset]]:
        study, settings = self.study, self.study.settings
        if isinstance(dataset, ReadyGraph):
            (own,) = study.splits(dataset, seed)
            yield from (replace(own, protocol="paper"), own)
            return
        strict = {*settings.strict_shares, *(settings.transfer_shares if settings.transfer_from else ())}
        # In an undirected network, the two protocols draw the same splits and share their fits.
        alike = not (dataset.directed or dataset.two_mode)
        for share in sorted({*settings.paper_shares, *strict}):
            shared = alike and share in strict
            if share in settings.paper_shares and not shared:
                yield from (
                    replace(each, protocol="paper") for each in study.repeated(dataset, share, seed, False)
                )
            for split in study.repeated(dataset, share, seed) if share in strict else ():
                if share in settings.paper_shares and shared:
                    yield replace(split, protocol="paper")
                yield split

    def methods(self, dataset: Dataset) -> Mapping[str, Model]:
        study, settings = self.study, self.study.settings
        offered = study.offered(dataset)
        chosen = {*settings.methods, *offered, *["PFG"] * bool(settings.ablations or settings.transfer_from)}
        methods: dict[str, Model] = {study.baseline: Majority()}
        methods |= self._simple_rules(dataset)
        methods |= {name: method(study.scheme) for name, method in METHODS.items() if name in chosen}
        for order, name in enumerate(settings.transfer_from):
            source = partial(self._source_ties, name)
            methods[f"TranFG from {name}" if order else "TranFG"] = TranFg(study.scheme, source=source)
        methods |= offered
        if settings.ablations and isinstance(dataset, Network):
            for part in ("SH", "SB", "OL", *["SS"] * dataset.directed, "dimensions"):
                methods[f"{ABLATED} {part}"] = Pfg(
                    study.scheme, tuple(each for each in PFG_PARTS if each != part)
                )
        return methods

    def _simple_rules(self, dataset: Dataset) -> dict[str, Model]:
        if label_problem(dataset) or (ties := self.study.ties(dataset)).layout is None:
            return {}
        usual, heaviest = self.study.simple_rules
        rules: dict[str, Model] = {usual: TieRule(ties.scheme, usual_types)}
        if len(ties.shares) == 2 and np.ptp(ties.layout.traffic) > 0:
            rules[heaviest] = TieRule(ties.scheme, heaviest_use)
        return rules

    def _source_ties(self, name: str) -> LabelledTies:
        return self.study.ties(self.study.source(name))

    def _compared(self, protocol: str) -> set[str]:
        """The settings at which all methods run."""
        settings = self.study.settings
        shares = settings.strict_shares if protocol == "strict" else settings.paper_shares
        return {OWN_SPLIT, *map(labelled_setting, shares)}

    def runs(self, method: str, split: Split[Dataset]) -> bool:
        strict, shares = split.protocol == "strict", self.study.settings.strict_shares
        if split.setting not in self._compared(split.protocol):
            return method in (self.study.baseline, "PFG") or method.startswith("TranFG")
        if method.startswith(ABLATED):
            return strict and split.setting == labelled_setting(min(shares))
        if method == SELECTED or method.startswith(TRANSFERRED):
            return strict and split.setting in (OWN_SPLIT, labelled_setting(max(shares)))
        return True

    def details(self, split: Split[Dataset], method: str, model: Model, scores: np.ndarray) -> Tables:
        if not isinstance(model, Pfg):
            return {}
        tables = {
            "propagation": pd.DataFrame({"strength": [inference(model.ties(split.visible), model).strength]})
        }
        if method in ("PFG", "PFG by gradient") and (split.protocol, split.repeat) == ("paper", 0):
            ((learner, trace),) = model.traces.items()
            # Where the optimiser stops depends on rounding, so the table has a fixed length.
            steps = np.arange(self.study.settings.gradient_steps)
            objective = np.take(trace or [0.0], steps, mode="clip")
            tables["learning"] = pd.DataFrame({"learner": learner, "step": steps + 1, "objective": objective})
        return tables

    def describe(self, split: Split[Dataset]) -> pd.DataFrame:
        """Of two types, only the focus type is asked about."""
        types = self.study.ties(split.visible).scheme.types
        asked = pd.Index(types[len(types) == 2 :], dtype="str")
        return queries_of(actors_of(split.visible), Examples(split.examples.actors, asked))

    def observations(self, seed: int) -> Mapping[str, Callable[[Dataset], pd.DataFrame]]:
        def labelled(dataset: Dataset) -> LabelledTies:
            if label_problem(dataset):
                raise NotApplicable("Too few ties are labelled.")
            return self.study.ties(dataset)

        def observe(name: str, dataset: Dataset) -> pd.DataFrame:
            return OBSERVATIONS[name](labelled(dataset), seed)

        found: dict[str, Callable[[Dataset], pd.DataFrame]] = {
            name: partial(observe, name) for name in OBSERVATIONS
        }
        if self.study.settings.labelling_curve:
            found["labelling_curve"] = lambda dataset: labelling_curve(dataset, labelled(dataset), seed)
        return found

    def samples(self, dataset: Dataset) -> list[str]:
        if label_problem(dataset):
            return []
        ties, settings = self.study.ties(dataset), self.study.settings
        caps = {
            "Factors, counts and rates use a uniform sample of {:,} of the {:,} triangles.": (
                settings.most_triangles,
                ties.layout.triangles.total if ties.layout else 0,
            ),
            "Methods train and are tested on uniform samples of up to {:,} of the {:,} labelled ties.": (
                settings.most_examples,
                len(ties.known),
            ),
        }
        return [text.format(most, count) for text, (most, count) in caps.items() if count > most]

    def omissions(self, dataset: Dataset, tables: Tables) -> list[tuple[str, str]]:
        pairs = tables.get("pairs")
        if pairs is None or not (pairs["already_tied"].notna() & pairs["probability"].isna()).any():
            return []
        return [("listed pairs that are not tied", too_many_untied(actors_of(dataset)))]

    def summarise(self, dataset: Dataset, tables: Tables) -> Tables:
        metrics, folds, counts = (
            tables["metrics"],
            tables["folds"],
            _counts(dataset, self.study.ties(dataset)),
        )
        compared = metrics["setting"].isin(self._compared("paper") | self._compared("strict"))
        compared &= ~metrics["method"].str.startswith(ABLATED)

        def against_pfg(prefix: str) -> pd.DataFrame:
            return paired_gains(
                folds, [name for name in folds["method"].unique() if name.startswith(prefix)], "PFG"
            )

        found = {
            "results": metrics[compared].assign(kind=counts["kind"][0]).reset_index(drop=True),
            "theory_tests": theory_tests(tables),
            "contribution": against_pfg(ABLATED),
            "transfer": against_pfg("TranFG"),
            "dataset": counts,
        }
        if len(shares := dataset.known_types.value_counts(normalize=True)) == 2:
            found["focus"] = shares.tail(1).rename_axis("label").reset_index(name="share")
        return {name: table for name, table in found.items() if not table.empty}


def _counts(dataset: Dataset, ties: LabelledTies) -> pd.DataFrame:
    """The slides' table of datasets. A ready-made graph has no actors."""
    if isinstance(dataset, ReadyGraph):
        kind, actors = "ready-made", 0
        triangles = used = int((dataset.factors["third"] >= 0).sum())
    else:
        assert ties.layout is not None
        kind, actors = "directed" if ties.layout.network.directed else "undirected", dataset.n_actors
        triangles, used = ties.layout.triangles.total, len(ties.layout.triangles.edges)
    scheme = ties.scheme
    counts = {"kind": kind, "actors": actors, "ties": len(ties.labels), "labelled": len(ties.known)}
    counts |= {"types": len(scheme.types), "triangles": triangles, "triangles_used": used}
    share = (ties.labels[ties.known] == scheme.focus).mean()
    return pd.DataFrame([counts | {"focus": scheme.types[scheme.focus], "focus_share": share}])


EXPERIMENT = TiesExperiment
