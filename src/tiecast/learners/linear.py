"""The linear baselines, on standardised features, with a missing value taken as the column's mean."""

from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC


def _standardised(classifier: LogisticRegression | LinearSVC) -> Pipeline:

    return make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), classifier)


def logistic_regression(c: float = 1.0) -> Pipeline:
    """Pass weights to `fit` as `logisticregression__sample_weight`."""
    return _standardised(LogisticRegression(C=c, solver="newton-cholesky"))


def linear_svm(c: float = 1.0, balanced: bool = False) -> Pipeline:
    return _standardised(LinearSVC(C=c, dual=False, class_weight="balanced" if balanced else None))
