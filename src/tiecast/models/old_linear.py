"""Linear models, on standardised features, with a missing value taken as the column's mean.

scikit-learn is imported on first use, so that asking whether a study applies stays quick.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.special import logit

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


def _standardised(classifier: Any) -> "Pipeline":
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), classifier)


def linear_svm(c: float = 1.0) -> "Pipeline":
    """Every class weighs the same in all."""
    from sklearn.svm import LinearSVC

    return _standardised(LinearSVC(C=c, dual=False, class_weight="balanced"))


@dataclass(frozen=True, eq=False)
class Margins:
    """A fitted two-class pipeline as one linear function, which spares millions of rows three copies."""

    slopes: np.ndarray
    intercept: float
    means: np.ndarray

    @classmethod
    def of(cls, pipeline: "Pipeline") -> Self:
        imputer, scaler, linear = pipeline
        slopes = linear.coef_[0] / scaler.scale_
        return cls(slopes, linear.intercept_[0] - np.sum(slopes * scaler.mean_), imputer.statistics_)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Column by column, so that equal rows get equal margins to the last bit on any processor."""
        margins = np.full(len(rows), self.intercept)
        for values, slope, mean in zip(rows.T, self.slopes, self.means, strict=True):
            missing = np.isnan(values)
            margins += slope * (np.where(missing, mean, values) if missing.any() else values)
        return margins


def fit_log_odds(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, c: float = 1.0) -> Margins:
    """Logistic regression."""
    from sklearn.linear_model import LogisticRegression

    pipeline = _standardised(LogisticRegression(C=c, solver="newton-cholesky"))
    return Margins.of(pipeline.fit(rows.astype(float), truth, logisticregression__sample_weight=weights))


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Finite even at 0 and 1."""
    return logit(np.clip(probabilities, 1e-15, 1 - 1e-15, dtype=np.float64))
