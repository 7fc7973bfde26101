"""The paragraph that describes one study of one run, ready to paste into a paper, with its citations."""

import pandas as pd

from tiecast.evaluation.findings import Findings
from tiecast.evaluation.wording import list_text, metric_name, rule_name
from tiecast.models.metrics import RESAMPLES
from tiecast.report.overview import time_text

REFERENCES = {
    "Aiello et al. 2010": "Aiello, L. M., Barrat, A., Cattuto, C., Ruffo, G. & Schifanella, R. (2010). Link "
    "creation and profile alignment in the aNobii social network. SocialCom.",
    "Aronow, Samii & Assenova 2015": "Aronow, P. M., Samii, C. & Assenova, V. A. (2015). Cluster-robust variance "
    "estimation for dyadic data. Political Analysis, 23(4).",
    "Butts 2008": "Butts, C. T. (2008). A relational event framework for social action. Sociological Methodology, "
    "38(1).",
    "Huang et al. 2014": "Huang, H., Tang, J., Wu, S., Liu, L. & Fu, X. (2014). Mining triadic closure patterns "
    "in social networks. WWW.",
    "Ke et al. 2017": "Ke, G., Meng, Q., Finley, T., Wang, T., Chen, W., Ma, W., Ye, Q. & Liu, T.-Y. (2017). "
    "LightGBM: a highly efficient gradient boosting decision tree. NeurIPS.",
    "Platt 1999": "Platt, J. (1999). Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. Advances in Large Margin Classifiers.",
    "Poursafaei et al. 2022": "Poursafaei, F., Huang, S., Pelrine, K. & Rabbany, R. (2022). Towards better "
    "evaluation for dynamic link prediction. NeurIPS.",
    "Rubin 1981": "Rubin, D. B. (1981). The Bayesian bootstrap. The Annals of Statistics, 9(1).",
    "Tang & Liu 2009": "Tang, L. & Liu, H. (2009). Scalable learning of collective behavior based on sparse "
    "social dimensions. CIKM.",
    "Tang, Lou & Kleinberg 2012": "Tang, J., Lou, T. & Kleinberg, J. (2012). Inferring social ties across "
    "heterogeneous networks. WSDM.",
}
TASKS = {
    "behavior": ("actors' labels (after Tang & Liu 2009)", "actors whose labels were hidden"),
    "ties": ("the types of ties (after Tang, Lou & Kleinberg 2012)", "ties whose types were hidden"),
    "links": ("new links (after Aiello et al. 2010)", "candidate pairs without a link"),
    "closure": ("which open triads close (after Huang et al. 2014)", "open triads"),
    "interactions": ("who contacts whom next (after Poursafaei et al. 2022)", "candidate pairs, old and new"),
}
"""By study: what is predicted, and what a test's cases are."""
GLOSSES = {
    ("behavior", "Stacked"): "each kind of evidence votes, and the votes are weighed on held-out actors",
    (
        "ties",
        "Stacked",
    ): "a regression and boosted trees over a factor graph's messages; LightGBM, Ke et al. 2017",
}


def methods_paragraph(findings: Findings, clock: str) -> str:
    ahead = f", with a horizon of {findings.horizon}" if findings.horizon else ""
    sentences = [f"We predicted {TASKS[findings.study][0]}{ahead}.", _model(findings), _inputs(findings)]
    if findings.tested:
        sentences += [_tests(findings, clock), _comparison(findings)]
    if "samples" in findings.tables:
        sentences += list(findings.tables["samples"]["sample"])
    return " ".join(filter(None, sentences))


def cited_in(text: str) -> list[str]:
    return [reference for citation, reference in REFERENCES.items() if citation in text]


def _quoted(names: pd.Series | list[str]) -> str:
    return list_text(f"“{name}”" for name in names)


def _model(findings: Findings) -> str:
    if (chosen := findings.chosen) is None:
        return ""
    selection = findings.tables["selection"]
    gloss = GLOSSES.get((findings.study, chosen), "LightGBM; Ke et al. 2017" * ("trees" in chosen.lower()))
    said = f"The model was “{chosen}”{f' ({gloss})' * bool(gloss)}"
    if "validation" not in selection:
        return f"{said}, uncalibrated, since no data could be set aside for validation."
    if len(rivals := selection.loc[~selection["chosen"], "method"]):
        said += f", chosen over {_quoted(rivals)} by {metric_name(findings.headline)} on validation data"
    return f"{said}. It was calibrated on validation data (Platt 1999) and refitted on all the data."


def _inputs(findings: Findings) -> str:
    if "evidence" not in findings.tables:
        return ""
    used = findings.tables["evidence"].query("contribution > 0")["reason"]
    return f"Its inputs, by falling weight, were: {'; '.join(used)}." if len(used) else ""


def _span(counts: pd.Series) -> str:
    low, high = f"{counts.min():,.0f}", f"{counts.max():,.0f}"
    return low if low == high else f"{low} to {high}"


def _tests(findings: Findings, clock: str) -> str:
    if "tests" not in findings.tables:
        return ""
    tests, cases = findings.in_leading_setting("tests"), TASKS[findings.study][1]
    several = len(tests) > 1
    said = f"{len(tests)} tests" if several else "one test"
    said = (
        f"We ran {said} ({tests['setting'].iloc[0]}){', each' * several} on {_span(tests['cases'])} {cases}"
    )
    if (tests["population"] > tests["cases"] + 1).any():
        said += f", sampled from {_span(tests['population'])}"
    if findings.study not in ("behavior", "ties"):
        said += f", of which {_span(tests['true_cases'])} came true"
        if "until" in tests and findings.horizon:
            ends = list_text(time_text(end, clock, with_hour=True) for end in sorted(set(tests["until"])))
            said += f". The model saw only the events up to {ends + ' UTC' if clock == 'seconds' else 'time ' + ends}"
            said += ", in turn" * several
    return f"{said}. Validation, calibration and fitting never saw a test's answers."


def _comparison(findings: Findings) -> str:
    tested = set(findings.rows["method"])
    rules = [rule for rule in findings.simple_rules if rule in tested and rule != findings.baseline]
    beside = (
        f" and with the simple rule{'s' * (len(rules) > 1)} {list_text(map(rule_name, rules))}"
        if rules
        else ""
    )
    return (
        f"We compared it with chance (“{findings.baseline}”){beside}. The 95% intervals come from {RESAMPLES} "
        "paired resamples of the independent test cases (Rubin 1981)."
    )
