import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tiecast


@pytest.mark.parametrize("predict", [tiecast.predict_links, tiecast.predict_closure])
def test_one_actors_fresh_item_after_a_long_pause_does_not_flatten_the_predictions(predict):
    edges = nx.to_pandas_edgelist(nx.powerlaw_cluster_graph(50, 4, 0.6, seed=1))
    edges["time"] = np.random.default_rng(1).permutation(len(edges))
    items = pd.DataFrame({"node": 1, "item": list("abcd"), "time": [1, 50, 150, 170]})
    chances = predict(tiecast.read_network(edges, items=items)).predictions["probability"]
    assert chances.max() > 3 * chances.median()
