"""What the report and the command call each study, and what they say that it found."""

from tiecast.evaluation.answer import Answer, answer_to
from tiecast.evaluation.findings import Findings
from tiecast.io.results import StoredTables
from tiecast.mechanisms.sentences import CAUTION

LEADING_SENTENCES = 3
STUDY_TITLES = {
    "behavior": "Actors' labels",
    "ties": "Tie types",
    "links": "New links",
    "closure": "Triadic closure",
    "interactions": "Next contacts",
    "mechanisms": "Why ties form",
}


def stored_findings(study: str, tables: StoredTables) -> Findings | None:
    """None for a study that was blocked or that has no model."""
    facts = tables.facts
    if not facts.get("headline"):
        return None
    rules = tuple(facts.get("simple_rules", ()))
    return Findings(study, tables, facts["headline"], facts["baseline"], rules, facts.get("horizon"))


def answer_of(study: str, tables: StoredTables) -> Answer:
    if reason := tables.facts["blocked"]:
        return Answer(f"The {study} study was skipped.", reason)
    if findings := stored_findings(study, tables):
        return answer_to(findings)
    sentences = tables.facts["sentences"]
    leading = [each for each in sentences if each != CAUTION][:LEADING_SENTENCES]
    return Answer("", " ".join(leading), CAUTION if CAUTION in sentences else "")
