"""Time one sum-product sweep of PGMax over the factor graph in a folder, and save its marginals there."""

import json
import sys
import time
from pathlib import Path
from types import ModuleType

import numpy as np

# PGMax imports cvxpy for a solver that is not used here.
sys.modules["cvxpy"] = ModuleType("cvxpy")

import jax  # noqa: E402
from pgmax import fgraph, fgroup, infer, vgroup  # noqa: E402

folder, sweeps = Path(sys.argv[1]), int(sys.argv[2])
given = np.load(folder / "graph.npz")
variables = vgroup.NDVarArray(num_states=2, shape=(len(given["unary"]),))
graph, names = fgraph.FactorGraph(variable_groups=variables), variables[:]
graph.add_factors(
    fgroup.EnumFactorGroup(
        variables_for_factors=[[names[variable] for variable in scope] for scope in given["scopes"].tolist()],
        factor_configs=np.indices((2, 2, 2)).reshape(3, -1).T,
        log_potentials=given["table"].ravel(),
    )
)
solver = infer.build_inferer(graph.bp_state, backend="bp")
start = solver.init(evidence_updates={variables: given["unary"]})
propagate = jax.jit(lambda arrays: solver.run(arrays, num_iters=sweeps, damping=0.0, temperature=1.0))
seconds = []
for _ in range(2):
    started = time.perf_counter()
    finished = jax.block_until_ready(propagate(start))
    seconds.append(time.perf_counter() - started)
np.save(folder / "pgmax.npy", infer.get_marginals(solver.get_beliefs(finished))[variables])
peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
print(json.dumps({"seconds": seconds[-1] / sweeps, "gigabytes": peak}))
