"""torch-geometric's GCN on one thread: `gcn.py FOLDER SETTINGS`.

FOLDER holds `data.npz`, and gets the log probabilities of the epoch with the best validation AUC. Each epoch is
one step and one validation, and the first is not timed.
"""

import json
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_torch_csr_tensor

folder, settings = Path(sys.argv[1]), json.loads(sys.argv[2])
torch.set_num_threads(1)
torch.manual_seed(0)
data = {name: torch.from_numpy(values) for name, values in np.load(folder / "data.npz").items()}
features, classes, trained, validated = (
    data[name] for name in ("features", "classes", "trained", "validated")
)
graph = to_torch_csr_tensor(data["edges"], size=len(features))
sizes = [features.shape[1], *[settings["width"]] * settings["layers"]]
layers = torch.nn.ModuleList(GCNConv(*pair, cached=True) for pair in pairwise(sizes))
skips = torch.nn.ModuleList(torch.nn.Linear(*pair) for pair in pairwise(sizes) if settings.get("residual"))
head = torch.nn.Linear(sizes[-1], int(classes.max()) + 1)
optimizer = torch.optim.Adam(
    torch.nn.ModuleList([layers, skips, head]).parameters(), lr=0.005, weight_decay=5e-4
)


def forward(training: bool) -> torch.Tensor:
    rows = features
    for depth, layer in enumerate(layers):
        rows = layer(rows, graph) + (skips[depth](rows) if skips else 0)
        rows = torch.dropout(rows.relu(), 0.5, training)
    return head(rows).log_softmax(dim=1)


best, seconds = -1.0, []
for _ in range(settings["epochs"]):
    started = time.process_time()
    optimizer.zero_grad()
    torch.nn.functional.nll_loss(forward(True)[trained], classes[trained]).backward()
    optimizer.step()
    with torch.no_grad():
        scores = forward(False)
    seconds.append(time.process_time() - started)
    if (merit := roc_auc_score(classes[validated] == 1, scores[validated, 1])) > best:
        best = merit
        np.save(folder / "scores.npy", scores.numpy())
print(json.dumps({"epoch_seconds": float(np.mean(seconds[1:]))}))
