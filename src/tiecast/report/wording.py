"""How the report and the command name studies and metrics."""

from typing import NamedTuple

from tiecast.evaluation.findings import Findings
from tiecast.io.results import StoredTables


class Wording(NamedTuple):
    title: str
    predicted: str
    methods: str
    citation: str


STUDY_WORDING = {
    "behavior": Wording(
        "Behavior",
        "Actors' labels",
        "Actors' labels were predicted from social dimensions, which EdgeCluster extracts by partitioning the "
        "edges (Tang & Liu 2009), from neighbours' labels, and from a stack of both with spectral embeddings. "
        "Methods were tested on actors whose labels were hidden, and were not told how many labels each has.",
        "Tang, L. & Liu, H. (2009). Scalable learning of collective behavior based on sparse social dimensions. CIKM.",
    ),
    "ties": Wording(
        "Tie types",
        "The types of ties",
        "Tie types were inferred with a partially labelled factor graph that encodes social theories (Tang, Lou "
        "& Kleinberg 2012), with classifiers on the ties' attributes, and with a stack of both. Methods were "
        "tested on ties whose types were hidden in both directions at once.",
        "Tang, J., Lou, T. & Kleinberg, J. (2012). Inferring social ties across heterogeneous networks. WSDM.",
    ),
    "links": Wording(
        "New links",
        "New links",
        "New links were predicted by supervised learning on structural and profile features (Aiello et al. "
        "2010). Where the network has times, methods were trained on earlier intervals and ranked the candidates "
        "of the next; otherwise they ranked held-out edges.",
        "Aiello, L. M., Barrat, A., Cattuto, C., Ruffo, G. & Schifanella, R. (2010). Link creation and profile "
        "alignment in the aNobii social network. SocialCom.",
    ),
    "closure": Wording(
        "Triadic closure",
        "The triads that close",
        "The closure of open triads was predicted from the neighbourhood and recent activity of the pair that "
        "would close each, and compared with a triad factor graph (Huang et al. 2014) and classifiers on the "
        "triads' attributes. Methods were tested on triads sampled without regard to whether they close.",
        "Huang, H., Tang, J., Wu, S., Liu, L. & Fu, X. (2014). Mining triadic closure patterns in social "
        "networks. WWW.",
    ),
}


def stored_findings(study: str, tables: StoredTables) -> Findings:
    facts = tables.facts
    return Findings(study, tables, facts["headline"], facts["baseline"], tuple(facts.get("simple_rules", ())))
