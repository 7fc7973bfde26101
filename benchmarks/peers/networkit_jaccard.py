"""NetworKit's Jaccard index. Arguments: an .npz file of `edges` and `pairs`, and threads."""

import json
import sys
import time

import networkit
import numpy as np

data = np.load(sys.argv[1])
networkit.setNumberOfThreads(int(sys.argv[2]))
graph = networkit.Graph(int(data["edges"].max()) + 1)
for source, target in data["edges"].tolist():
    graph.addEdge(source, target)
pairs, seconds = list(map(tuple, data["pairs"].tolist())), []
for _ in range(2):
    started = time.perf_counter()
    scores = networkit.linkprediction.JaccardIndex(graph).runOn(pairs)
    seconds.append(time.perf_counter() - started)
print(json.dumps({"seconds": min(seconds), "total": sum(score for _, score in scores)}))
