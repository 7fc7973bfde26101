"""Answer exported links or closure queries by NetworKit's resource allocation index. Argument: their folder."""

import csv
import json
import sys
from pathlib import Path

import networkit

folder, answers = Path(sys.argv[1]), []
for path in sorted(folder.glob("*-queries.csv")):
    queries = list(csv.DictReader(path.open()))
    events = list(csv.DictReader(path.with_name(path.name.replace("queries", "events")).open()))
    rows = {name: row for row, name in enumerate({e[end] for e in events for end in ("source", "target")})}
    graph = networkit.Graph(len(rows))
    for low, high in {tuple(sorted((rows[e["source"]], rows[e["target"]]))) for e in events}:
        if low != high:
            graph.addEdge(low, high)
    index = networkit.linkprediction.ResourceAllocationIndex(graph)
    first, second = ("a", "c") if "a" in queries[0] else ("source", "target")
    answers += [query | {"score": index.run(rows[query[first]], rows[query[second]])} for query in queries]

with (folder / "scores.csv").open("w", newline="") as file:
    writer = csv.DictWriter(file, list(answers[0]))
    writer.writeheader()
    writer.writerows(answers)
print(json.dumps(len(answers)))
