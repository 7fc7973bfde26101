"""Score the queries of an exported ties split with SDGNN (Huang et al. 2021), as its library's example does."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from torch_geometric_signed_directed.nn.signed import SDGNN

EPOCHS = 100

folder, started = Path(sys.argv[1]), time.perf_counter()
events, queries = (pd.read_csv(folder / f"0-{name}.csv", dtype=str) for name in ("events", "queries"))
ids = pd.Index(pd.read_csv(folder / "0-nodes.csv", dtype=str)["node"])
known = events.dropna(subset="label")
train, test = (
    np.column_stack([ids.get_indexer(t["source"]), ids.get_indexer(t["target"])]) for t in (known, queries)
)
signs = np.where(known["label"] == queries["label"].iloc[0], 1, -1)

torch.manual_seed(0)
np.random.seed(0)  # noqa: NPY002
model = SDGNN(len(ids), torch.tensor(np.column_stack([train, signs])), 20, 20)
optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
for _ in range(EPOCHS):
    optimizer.zero_grad()
    model.loss().backward()
    optimizer.step()
embedding = model().detach().numpy()
classifier = LogisticRegression(max_iter=1000).fit(embedding[train].reshape(len(train), -1), signs)
scores = classifier.decision_function(embedding[test].reshape(len(test), -1))
queries.assign(score=scores).to_csv(folder / "scores.csv", index=False)
print(json.dumps({"seconds": time.perf_counter() - started}))
