"""Figures on how well links are predicted."""

import pandas as pd
from matplotlib.figure import Figure

from tiecast.evaluation.wording import list_text, number_text
from tiecast.report.figures.base import colour_of, dots_with_intervals, line_with_band, log_axis, panels

MOST_FEATURES = 12
DASHES = {"Rotation Forest structural": "--", "Rotation Forest topical": ":"}


def _ratios(table: pd.DataFrame) -> pd.Series:
    """Non-links per link under the paper's protocol; missing under the strict one."""
    return table["setting"].astype(str).str.extract(r"^1:(\d+)", expand=False).astype(float)


def _title(setting: str) -> str:
    return setting.replace("1:1", "one non-link per link").capitalize()


def _by_method(rows: pd.DataFrame, metrics: dict[str, str]) -> Figure | None:
    if rows.empty:
        return None
    figure, axes = panels(len(metrics), size=(4.4, 0.9 + 0.24 * rows["method"].nunique()))
    for panel, (metric, label) in zip(axes, metrics.items(), strict=True):
        dots_with_intervals(panel, rows[rows["metric"] == metric])
        panel.set_xlabel(label)
        panel.tick_params(labelleft=panel is axes[0])
    figure.suptitle(_title(rows["setting"].iloc[0]), fontsize=10)
    return figure


def feature_sets(table: pd.DataFrame) -> Figure | None:
    return _by_method(table[_ratios(table) == 1], {"auc": "AUC", "weighted_f1": "F1"})


def ranking(table: pd.DataFrame) -> Figure | None:
    metrics = {"precision_at_10": "Precision at 10", "mean_reciprocal_rank": "Mean reciprocal rank"}
    return _by_method(table[(table["protocol"] == "strict") & table["metric"].isin(list(metrics))], metrics)


def unbalanced(table: pd.DataFrame) -> Figure | None:
    table = table.assign(ratio=_ratios(table)).dropna(subset="ratio")
    if table["ratio"].nunique() < 2:
        return None
    table = table[table["method"].isin(table.loc[table["ratio"] > 1, "method"])].sort_values("ratio")
    metrics = {"auc": "AUC", "weighted_f1": "F1 over both classes", "f1": "F1 of the links"}
    figure, axes = panels(len(metrics), size=(3.3, 3.0))
    for panel, (metric, title) in zip(axes, metrics.items(), strict=True):
        for method, rows in table[table["metric"] == metric].groupby("method"):
            line_with_band(panel, rows["ratio"], rows, str(method), colour_of(str(method)))
        log_axis(panel, "x")
        panel.set(title=title, xlabel="Non-links per link", ylim=(0, 1.02))
    axes[0].legend(loc="lower left")
    return figure


def curves(table: pd.DataFrame) -> Figure | None:
    groups = table[(_ratios(table) == 1) | (table["protocol"] == "strict")].groupby(["protocol", "setting"])
    if not len(groups):
        return None
    figure, axes = panels(2 * len(groups), columns=2)
    for roc, precision, ((_, setting), group) in zip(axes[::2], axes[1::2], groups, strict=True):
        for method, rows in group.sort_values("recall").groupby("method"):
            colour, dashes = colour_of(str(method)), DASHES.get(str(method), "-")
            rates, precisions = (
                rows[rows["curve"] == curve] for curve in ("false_positive_rate", "precision")
            )
            roc.plot(rates["value"], rates["recall"], color=colour, linestyle=dashes, label=method)
            roc.fill_betweenx(
                rates["recall"], rates["ci_low"], rates["ci_high"], color=colour, alpha=0.18, linewidth=0
            )
            line_with_band(
                precision, precisions["recall"], precisions, str(method), colour, linestyle=dashes, marker=""
            )
        title = _title(str(setting))
        roc.set(title=title, xlabel="False positive rate", ylabel="Recall", xlim=(-0.02, 1), ylim=(0, 1.02))
        precision.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1))
        precision.set_ylim(0, min(1.02, 1.3 * group.loc[group["curve"] == "precision", "value"].max()))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def importance(table: pd.DataFrame) -> Figure:
    best = table.nlargest(MOST_FEATURES, "value")
    figure, (panel,) = panels(1, size=(5.2, 0.9 + 0.24 * len(best)))
    dots_with_intervals(panel, best.assign(feature=best["feature"].str.replace("_", " ")), by="feature")
    panel.set(xlabel="Fall in AUC when shuffled")
    panel.locator_params(axis="x", nbins=4)
    return figure


def importance_finding(table: pd.DataFrame) -> str:
    clear = table[table["ci_low"] > 0].nlargest(3, "value")
    if clear.empty:
        return "No group of features clearly mattered in the test."
    parts = (f"{row.feature} ({number_text(row.value, 2)})" for row in clear.itertuples())
    return f"AUC fell most when these were shuffled: {list_text(parts)}."
