"""What a kept model saves: `fit` and `predict`, beside the whole study that the last release needed for an answer."""

import json
import subprocess
import sys
from collections.abc import Iterator

from harness import Result, main
from release import in_release

DATASETS = {
    "behavior": "blogcatalog",
    "ties": "bitcoin-otc",
    "links": "collegemsg",
    "closure": "mathoverflow",
}
# Each side runs the demo first, so that neither pays for imports or compiling. A tenth of the labels are unknown.
TIMED = """
import dataclasses, json, sys, time, tiecast
study, name = sys.argv[1:]
network = tiecast.load(name)
if study == "behavior":
    network = dataclasses.replace(network, labels=network.labels[network.labels["node"] % 10 > 0])
if study == "ties":
    events = network.events
    network = dataclasses.replace(network, events=events.assign(label=events["label"].where(events.index % 10 > 0)))
for given in (tiecast.demo_network(n_actors=150, n_links=1200), network):
    started = time.process_time()
    {answer}
print(json.dumps(time.process_time() - started))
"""


def run() -> Iterator[Result]:
    for study, name in DATASETS.items():
        code = TIMED.format(answer="tiecast.fit(given, study).predict(given)")
        ours = json.loads(subprocess.check_output([sys.executable, "-c", code, study, name]))
        before = in_release(TIMED.format(answer="getattr(tiecast, f'predict_{study}')(given)"), study, name)
        measured = f"{before / ours:.1f}× ({ours:.1f} against {before:.1f} CPU seconds)"
        yield Result(
            f"`fit` and `predict` for {study} on {name}, against the last release's `predict_{study}`",
            "3×",
            measured,
            before >= 3 * ours,
        )


if __name__ == "__main__":
    main(run)
