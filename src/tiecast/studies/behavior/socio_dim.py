"""SocioDim: let the known labels say which social dimensions matter."""

import numpy as np
from scipy.special import expit

from tiecast.dimensions.products import Matrix
from tiecast.studies.behavior.decisions import paper_f1
from tiecast.studies.behavior.labels import KnownLabels, Scorer
from tiecast.studies.behavior.one_vs_rest import Loss, OneVsRest, logistic, squared_hinge

# Each classifier's loss, and the values of C that it tries on rows of unit length.
CLASSIFIERS: dict[str, tuple[Loss, tuple[float, ...]]] = {
    "svm": (squared_hinge, (0.1, 0.3, 1.0, 3.0)),
    "logistic": (logistic, (1.0, 3.0, 10.0, 30.0)),
}
FEWEST_TO_TUNE = 40


def fit_socio_dim(
    dimensions: Matrix, known: KnownLabels, classifier: str, rng: np.random.Generator
) -> Scorer:
    """A one-vs-rest "svm" or "logistic" classifier on `dimensions`, whose rows have unit length."""
    loss, choices = CLASSIFIERS[classifier]
    actors = known.training_actors(rng)
    features, truth = dimensions[actors], known.of(actors)
    c = _best_c(features, truth, loss, choices) if len(actors) >= FEWEST_TO_TUNE else choices[2]
    model = OneVsRest(features, truth, loss).fit(c)
    return lambda asked: expit(model.margins(dimensions[asked]).astype(np.float64))


def _best_c(features: Matrix, truth: np.ndarray, loss: Loss, choices: tuple[float, ...]) -> float:
    """Raise C for as long as Micro- plus Macro-F1 rises on the last third of the training actors."""
    cut = 2 * len(truth) // 3
    problem, held_out = OneVsRest(features[:cut], truth[:cut], loss), features[cut:]
    best, best_merit = choices[0], -1.0
    for c in choices:
        merit = sum(paper_f1(truth[cut:], problem.fit(c, tolerance=1e-3).margins(held_out)).values())
        if merit < best_merit:
            break
        best, best_merit = c, merit
    return best
