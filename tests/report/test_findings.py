import pandas as pd
import pytest

from tiecast.evaluation.answer import answer_to
from tiecast.evaluation.findings import Findings

PREDICTIONS = pd.DataFrame({"source": ["a"], "target": ["b"], "probability": [0.3]})


def findings_of(tables, study="links", horizon="30 days"):
    return Findings(study, tables, "auc", "Random", ("Jaccard", "Recent activity"), horizon)


def summary_of(*arguments):
    return str(answer_to(findings_of(*arguments)))


def test_the_summary_gives_hits_beside_the_best_rule_and_what_is_out_of_reach(study_tables):
    summary = summary_of(study_tables(PREDICTIONS))
    assert summary.startswith("New links can be predicted better than chance. Of the ten suggestions")
    assert "8% (95% interval 6% to 10%) came true within 30 days, against 0.1% for picks at random" in summary
    assert "“Recent activity”, got 5%" in summary
    assert "Of the real new links, 30% were out of the model's reach" in summary
    assert "AUC 0.900 (0.850 to 0.950) against 0.5 by chance" in summary


@pytest.mark.parametrize(
    ("lead", "said"),
    [
        ((0.03, 0.01, 0.05), "the model is ahead by 1 to 5 points"),
        ((0.03, -0.01, 0.07), "cannot tell the two apart"),
        ((-0.03, -0.05, -0.01), "the rule beats the model by 1 to 5 points"),
    ],
)
def test_the_paired_interval_decides_between_model_and_rule(study_tables, lead, said):
    assert said in summary_of(study_tables(PREDICTIONS, lead))


@pytest.mark.parametrize("auc", [(0.6, 0.45, 0.75), (0.45, 0.4, 0.5)])
def test_a_result_within_chance_only_ever_denies_being_better(study_tables, auc):
    tables = study_tables(PREDICTIONS)
    metrics = tables["metrics"]
    metrics.loc[metrics.eval("method == 'Selected' and metric == 'auc'"), ["value", "ci_low", "ci_high"]] = (
        auc
    )
    findings = findings_of(tables)
    assert not findings.beats_chance
    summary = summary_of(tables)
    assert summary.count("better than chance") == summary.count("no better than chance") == 1


def test_scores_are_not_credited_to_a_method_that_the_tests_did_not_use(study_tables):
    tables = study_tables(PREDICTIONS)
    assert "scores are those of" not in summary_of(tables)
    tables["calibration"]["chosen"] = "Regression"
    assert "method “Trees”; the scores are those of “Regression”" in summary_of(tables)


def test_a_rare_class_is_not_described_by_accuracy(study_tables):
    tables = study_tables(PREDICTIONS)
    rows = tables["metrics"]
    renamed = [
        rows.replace({"metric": {"hit_rate_at_10": name}}) for name in ("accuracy", "precision", "recall")
    ]
    tables["metrics"] = pd.concat(renamed).drop_duplicates()
    for share, said in ((0.05, "marked “partner”, 8%"), (0.45, "right answer for 8%")):
        tables["focus"] = pd.DataFrame({"label": ["partner"], "share": [share]})
        assert said in summary_of(tables, "behavior", None)


def test_the_summary_names_unused_data_listed_pairs_and_an_empty_list(study_tables):
    skipped = [("age", "Give --fixed age.", "data"), ("census", "It needs times.", "analysis")]
    tables = study_tables(PREDICTIONS.head(0)) | {
        "skipped": pd.DataFrame(skipped, columns=["what", "reason", "kind"]),
        "pairs": pd.DataFrame({"probability": [0.2, None]}),
    }
    summary = summary_of(tables)
    assert "Left out: age. Give --fixed age." in summary and "census" not in summary
    assert "scores 1 of your 2 pairs" in summary and "Nothing is left to predict." in summary


def test_an_untested_model_says_that_its_accuracy_is_unknown(study_tables):
    tables = study_tables(PREDICTIONS)
    tables = {"metrics": tables["metrics"].head(0), "selection": tables["selection"]}
    tables["skipped"] = pd.DataFrame(
        [{"what": "accuracy", "reason": "Its accuracy is unknown.", "kind": "data"}]
    )
    findings = findings_of(tables, "ties", None)
    assert (
        str(answer_to(findings)).endswith("“Trees”. Its accuracy is unknown.") and not findings.beats_chance
    )


def test_a_signed_network_is_described_by_its_rare_hostile_ties(study_tables):
    tables = study_tables(PREDICTIONS) | {"focus": pd.DataFrame({"label": ["negative"], "share": [0.02]})}
    rows = tables["metrics"].replace({"metric": {"hit_rate_at_10": "precision"}})
    rare = rows.query("metric == 'precision'").assign(value=0.6, ci_low=0.5, ci_high=0.7)
    tables["metrics"] = pd.concat(
        [rows, rare.assign(metric="rare_precision"), rare.assign(metric="rare_recall")]
    )
    assert "marked “negative”, 60% (95% interval 50% to 70%) were so" in summary_of(tables, "ties", None)
