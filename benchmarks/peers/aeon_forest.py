"""Fit and predict with aeon's Rotation Forest. Arguments: an .npz file, trees, threads, repeats."""

import json
import sys
import time

import numpy as np
from aeon.classification.sklearn import RotationForestClassifier
from sklearn.metrics import roc_auc_score

data, (trees, threads, repeats) = dict(np.load(sys.argv[1])), map(int, sys.argv[2:])
seconds, aucs = [], []
for seed in range(repeats):
    started = time.perf_counter()
    forest = RotationForestClassifier(n_estimators=trees, n_jobs=threads, random_state=seed)
    scores = forest.fit(data["train"], data["train_truth"]).predict_proba(data["test"])[:, 1]
    seconds.append(time.perf_counter() - started)
    aucs.append(roc_auc_score(data["test_truth"], scores))
print(json.dumps({"seconds": min(seconds), "auc": np.mean(aucs)}))
