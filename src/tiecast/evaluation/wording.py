"""How metrics, numbers and lists are written for a person to read."""

from collections.abc import Iterable

import numpy as np

METRIC_NAMES = {
    "auc": "AUC",
    "f1": "F1",
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "hit_rate_at_10": "hits among the top ten",
    "hit_rate_at_top": "hits among the top 1%",
    "mrr": "mean reciprocal rank",
}
RULE_GLOSSES = {
    "wvRN": "a vote of the neighbours",
    "EdgeBank": "any earlier contact",
    "Usual types": "the types that both ends usually have",
    "Heaviest use": "the ties with the most traffic",
    "Decayed count": "past contacts, the recent counting more",
    "Adamic-Adar": "common neighbours, the less connected counting more",
    "Resource allocation": "common neighbours, the less connected counting more",
    "Jaccard": "the share of neighbours in common",
    "Local path": "paths of two and three ties",
    "Preferential attachment": "the product of the degrees",
}


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric.replace("_", " "))


def rule_name(rule: str) -> str:
    """In quotes, and with a gloss if the name says nothing by itself."""
    return f"“{rule}”{f' ({RULE_GLOSSES[rule]})' if rule in RULE_GLOSSES else ''}"


def number_text(value: float, digits: int = 3) -> str:
    """So many significant digits, never with an exponent.

    Examples:
        >>> number_text(4.5e-05), number_text(0.12345), number_text(1234567)
        ('0.000045', '0.123', '1,234,567')
    """
    if abs(value) >= 10**digits:
        return f"{value:,.0f}"
    return np.format_float_positional(float(value), precision=digits, fractional=False, trim="-")


def percent_text(share: float) -> str:
    """Two significant digits, and more where those would round to all.

    Examples:
        >>> percent_text(0.0812), percent_text(0.000045), percent_text(0.9991), percent_text(1)
        ('8.1%', '0.0045%', '99.9%', '100%')
    """
    digits = next((digits for digits in range(2, 7) if number_text(100 * share, digits) != "100"), 3)
    return f"{number_text(100 * share, digits if share < 1 else 3)}%"


def figure_text(value: float) -> str:
    """Three decimals, or two significant digits where those would show too little."""
    return f"{value:.3f}" if abs(value) >= 0.01 or abs(value) < 1e-9 else number_text(value, 2)


def interval_text(value: float, low: float, high: float) -> str:
    return figure_text(value) + (f" ({figure_text(low)} to {figure_text(high)})" if low < high else "")


def list_text(parts: Iterable[str], most: int | None = None) -> str:
    """The parts as a phrase, with a count in place of those after the first `most`.

    Examples:
        >>> list_text("abc"), list_text("abcd", most=2)
        ('a, b and c', 'a, b and 2 more')
    """
    names = list(parts)
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
