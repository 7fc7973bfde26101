"""The Python calls: `fit` for a model alone, and `predict_*` for a model with its tests."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from tiecast.config.run import Analysis
from tiecast.config.snapshots import SnapshotSettings
from tiecast.config.synthetic import SyntheticSettings
from tiecast.config.validation import validated
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.models.queries import Queries, as_table
from tiecast.network.ids import id_texts
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.studies.base import Study, Tables
from tiecast.studies.fitted import FittedModel, check_top, with_cuts, working
from tiecast.studies.registry import make_study

if TYPE_CHECKING:
    from tiecast.evaluation.findings import Findings

Horizon = str | float | None


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """A study's tests, its model and its predictions.

    Attributes:
        tables: what a run writes as CSV files, by the same names.
        model: the model behind the predictions, to save or to ask about a later network.
    """

    tables: Tables
    model: FittedModel
    findings: "Findings"

    @property
    def metrics(self) -> pd.DataFrame:
        return self.tables["metrics"]

    @property
    def predictions(self) -> pd.DataFrame:
        return self.tables["predictions"]

    @property
    def summary(self) -> str:
        """The findings, as the report and the command word them."""
        from tiecast.evaluation.answer import answer_to

        return str(answer_to(self.findings))

    @property
    def beats_chance(self) -> bool:
        """Whether the test shows, with 95% confidence, that the model does better than chance."""
        return self.findings.beats_chance

    def plot(self) -> list[Any]:
        """The study's main figures, as Matplotlib figures."""
        from tiecast.report.drawing import main_figures

        return main_figures(self.findings)

    def __repr__(self) -> str:
        return f"<StudyResult with the tables {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        first = self.predictions.head().to_html(index=False)
        return f"<p>{escape(self.summary)}</p>{first}<p>Tables: {escape(', '.join(self.tables))}</p>"


def fit(
    network: Dataset, study: str, *, horizon: Horizon = None, seed: int = 0, **settings: Any
) -> FittedModel:
    """Choose, calibrate and fit a model, without testing it.

    Args:
        network: from `read_network` or `load`.
        study: "behavior", "ties", "links", "closure" or "interactions".
        horizon: how far ahead to predict, such as "30d". By default, as far as a run would.
        seed: fixes every random choice.
        **settings: the config's keys under the study's name. `methods` may list methods of your own, and for
            ties, `transfer_from` is a labelled network.

    Raises:
        NotApplicable: if the data cannot serve the study.

    Examples:
        >>> import tiecast
        >>> network = tiecast.demo_network(n_actors=150, n_links=1200)
        >>> model = tiecast.fit(network, "behavior")
        >>> list(model.predict(network, top=1).columns)[:3]
        ['node', 'label', 'probability']
    """
    question, snapshots = _study(study, settings, seed), validated(SnapshotSettings, {"horizon": horizon})
    with working(f"Fitting {study}"):
        return FittedModel.fit(question, with_cuts(network, snapshots), snapshots, seed)


def predict_behavior(network: Network, *, top: int = 10, seed: int = 0, **settings: Any) -> StudyResult:
    """Test the prediction of actors' labels, and list the likeliest labels of each unlabelled actor.

    Args:
        network: with labels on some of its actors.
        top: how many labels to list per actor.
        seed: fixes every random choice.
        **settings: the config's keys under `behavior`.

    Examples:
        >>> import tiecast
        >>> tiecast.predict_behavior(tiecast.demo_network(n_actors=150, n_links=1200)).beats_chance
        True
    """
    return _run("behavior", network, settings, seed, top)


def predict_ties(
    network: Dataset,
    *,
    transfer_from: Dataset | None = None,
    pairs: Queries | None = None,
    top: int = 10,
    seed: int = 0,
    **settings: Any,
) -> StudyResult:
    """Test the prediction of tie types, and give the likeliest type of each unlabelled tie.

    Args:
        network: with types on some of its ties.
        transfer_from: another network with typed ties, to learn from too.
        pairs: pairs of ids to score, into the table `pairs`.
        top: how many predictions to list per actor.
        seed: fixes every random choice.
        **settings: the config's keys under `ties`.

    Examples:
        >>> import tiecast
        >>> result = tiecast.predict_ties(tiecast.demo_network(n_actors=150, n_links=1200), repeats=1)
        >>> result.model.study
        'ties'
    """
    return _run("ties", network, settings | {"transfer_from": transfer_from}, seed, top, pairs)


def predict_links(
    network: Network,
    *,
    horizon: Horizon = None,
    pairs: Queries | None = None,
    top: int = 10,
    seed: int = 0,
    **settings: Any,
) -> StudyResult:
    """Test the prediction of new links, and list each actor's likeliest.

    Args:
        network: with or without times.
        horizon: how far ahead to predict, such as "30d".
        pairs: pairs of ids to score, into the table `pairs`.
        top: how many links to list per actor.
        seed: fixes every random choice.
        **settings: the config's keys under `links`.

    Examples:
        >>> import tiecast
        >>> network = tiecast.demo_network(n_actors=150, n_links=1200)
        >>> list(tiecast.predict_links(network, horizon="60d").predictions.columns)
        ['source', 'target', 'probability', 'reason']
    """
    return _run("links", network, settings, seed, top, pairs, horizon)


def predict_closure(
    network: Network, *, horizon: Horizon = None, top: int = 10, seed: int = 0, **settings: Any
) -> StudyResult:
    """Test the prediction of triadic closure, and list the open triads likeliest to close.

    Args:
        network: with times.
        horizon: how far ahead to predict, such as "30d".
        top: the most triads that one actor may be an end of.
        seed: fixes every random choice.
        **settings: the config's keys under `closure`.

    Examples:
        >>> import tiecast
        >>> result = tiecast.predict_closure(tiecast.demo_network(n_actors=150, n_links=1200), top=1)
        >>> result.predictions["a"].is_unique
        True
    """
    return _run("closure", network, settings, seed, top, horizon=horizon)


def predict_interactions(
    network: Network,
    *,
    horizon: Horizon = None,
    pairs: Queries | None = None,
    top: int = 10,
    seed: int = 0,
    **settings: Any,
) -> StudyResult:
    """Test the prediction of who contacts whom next, and list each actor's likeliest contacts, old and new.

    Args:
        network: with times, in which pairs interact repeatedly.
        horizon: how far ahead to predict, such as "7d".
        pairs: pairs of ids to score, into the table `pairs`.
        top: how many contacts to list per actor.
        seed: fixes every random choice.
        **settings: the config's keys under `interactions`.

    Examples:
        >>> import pandas as pd, tiecast
        >>> days = [(f"p{n}", f"p{(n + 1 + day % 2) % 20}", day) for day in range(60) for n in range(20)]
        >>> network = tiecast.read_network(pd.DataFrame(days, columns=["source", "target", "time"]))
        >>> tiecast.predict_interactions(network, horizon=5).beats_chance
        True
    """
    return _run("interactions", network, settings, seed, top, pairs, horizon)


def demo_network(seed: int = 0, **settings: Any) -> Network:
    """The demo's generated network.

    Args:
        seed: fixes every random choice.
        **settings: the config's keys under `source.synthetic`.

    Examples:
        >>> import tiecast
        >>> tiecast.demo_network(n_actors=150, n_links=1200).n_actors
        150
    """
    from tiecast.network.synthetic import generate

    return generate(validated(SyntheticSettings, settings), seed)


def _study(name: str, settings: Mapping[str, Any], seed: int) -> Study:
    given, sources = dict(settings), {}
    if name == "ties" and (source := given.pop("transfer_from", None)) is not None:
        sources["source"] = with_cuts(source, SnapshotSettings())
        given["transfer_from"] = tuple(sources)
    return make_study(name, given, DimensionStore(Analysis().dimensions, seed), sources)


def _run(
    name: str,
    network: Dataset,
    settings: Mapping[str, Any],
    seed: int,
    top: int,
    pairs: Queries | None = None,
    horizon: Horizon = None,
) -> StudyResult:
    from tiecast.evaluation.conclude import conclude, leading_names, other_answers
    from tiecast.evaluation.evaluate import evaluate
    from tiecast.evaluation.findings import Findings
    from tiecast.papers.registry import experiment_of

    check_top(top)
    listed = None if pairs is None else _listed(pairs)
    study, snapshots = _study(name, settings, seed), validated(SnapshotSettings, {"horizon": horizon})
    dataset, experiment = with_cuts(network, snapshots), experiment_of(study)
    if reason := study.blocker(dataset):
        raise NotApplicable(reason)
    with working(f"Studying {name}"):
        scores = evaluate(experiment, dataset, seed)
        model = FittedModel.fit(study, dataset, snapshots, seed)
        answered = {"predictions": study.predict(dataset, model.selected, None, top)}
        answered |= other_answers(study, dataset, model.selected, top, listed)
        tables = conclude(experiment, dataset, [scores], model.selected, answered, seed)
    return StudyResult(
        tables, model, Findings(name, tables, horizon=model.horizon, **leading_names(study, dataset))
    )


def _listed(pairs: Queries) -> pd.DataFrame:
    """A table with other column names is taken by position."""
    if isinstance(pairs, pd.DataFrame) and not {"source", "target"} <= set(pairs):
        pairs = pairs.itertuples(index=False, name=None)
    table = as_table(pairs, ("source", "target"))
    return pd.DataFrame({end: id_texts(table[end]) for end in ("source", "target")}, index=table.index)
