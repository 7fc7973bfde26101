"""How metrics and intervals are written for a person to read."""

METRIC_NAMES = {"auc": "AUC", "f1": "F1", "micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric.replace("_", " "))


def figure_text(value: float) -> str:
    """Three decimals, or two significant digits where those would show too little."""
    return f"{value:.3f}" if abs(value) >= 0.01 or value == 0 else f"{value:.2g}"


def interval_text(value: float, low: float, high: float) -> str:
    return figure_text(value) + (f" ({figure_text(low)} to {figure_text(high)})" if low < high else "")
