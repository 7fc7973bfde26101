"""DeepWalk by PecanPy, with its default settings: `deepwalk.py EDGES EMBEDDING THREADS`."""

import json
import sys
import time

import numpy as np
from pecanpy.pecanpy import FirstOrderUnweighted

edges, destination, threads = sys.argv[1:]
graph = FirstOrderUnweighted(p=1, q=1, workers=int(threads), random_state=0)
graph.read_edg(edges, weighted=False, directed=False)
started = time.perf_counter()
graph.simulate_walks(num_walks=1, walk_length=1)
# PecanPy compiles its walker again at each call, so a call with nothing to do measures that.
compiling = time.perf_counter() - started
started = time.perf_counter()
embedding = graph.embed()
seconds = time.perf_counter() - started - compiling
np.save(destination, embedding[np.argsort(np.array(graph.nodes, dtype=int))])
print(json.dumps({"seconds": seconds}))
