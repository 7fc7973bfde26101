"""CPU seconds for one training batch of tgm-lib's TPNet, on the events in a .npz file. It runs in its own environment.

The sizes are the defaults of the library's example. Two choices favour TPNet: it uses random projections, not the
slower explicit walk matrices, and finding each actor's latest neighbours is not timed.
"""

import json
import sys
import time

import numpy as np
import torch
from tgm.nn import LinkPredictor, RandomProjectionModule, TPNet

BATCH, NEIGHBOURS, WIDTH, TIMED_BATCHES = 200, 32, 172, 8

torch.set_num_threads(1)
torch.manual_seed(0)
events = np.load(sys.argv[1])
sources, targets, times = events["sources"], events["targets"], events["times"] - events["times"][0]
n_actors = int(max(sources.max(), targets.max())) + 1
walks = RandomProjectionModule(n_actors, 2, 1e-6, 0.0, use_matrix=False, num_edges=len(times), dim_factor=10)
encoder = TPNet(128, 1, 100, WIDTH, NEIGHBOURS, random_projections=walks)
decoder = LinkPredictor(WIDTH, hidden_dim=WIDTH)
optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=1e-4)
actor_features, event_features = torch.randn(n_actors, 128), torch.zeros(2 * BATCH, NEIGHBOURS, 1)


def inputs(start: int, chosen: np.ndarray) -> tuple[torch.Tensor, ...]:
    """The batch's pairs and times, and the latest neighbours of each end with their times."""
    ends = np.stack([sources[start : start + BATCH], chosen])
    neighbours, met = np.full((2 * BATCH, NEIGHBOURS), -1), np.zeros((2 * BATCH, NEIGHBOURS), np.float32)
    for row, actor in enumerate(ends.ravel()):
        own = np.flatnonzero((sources[:start] == actor) | (targets[:start] == actor))[-NEIGHBOURS:]
        neighbours[row, : len(own)], met[row, : len(own)] = sources[own] + targets[own] - actor, times[own]
    now = times[start : start + BATCH].astype(np.float32)
    return tuple(map(torch.from_numpy, (ends.astype(np.int64), now, neighbours, met)))


rng, seconds = np.random.default_rng(0), []
for start in range(len(times) // 2, len(times), BATCH)[: TIMED_BATCHES + 1]:
    true, false = inputs(start, targets[start : start + BATCH]), inputs(start, rng.choice(targets, BATCH))
    started = time.process_time()
    optimizer.zero_grad()
    margins = torch.cat(
        [decoder(*encoder(actor_features, *pairs, event_features)) for pairs in (true, false)]
    )
    truth = (torch.arange(2 * BATCH) < BATCH).float()
    torch.nn.functional.binary_cross_entropy_with_logits(margins, truth).backward()
    optimizer.step()
    walks.update(true[0][0], true[0][1], true[1])
    seconds.append(time.process_time() - started)
print(json.dumps({"seconds_per_batch": float(np.median(seconds[1:])), "batches": TIMED_BATCHES}))
