"""Runs the Dask example on 10,000 models, kills a worker, and compares with one machine."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from distributed import Client

sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))
import dask_farm  # noqa: E402

MODELS = 10_000


def kill_midway(client: Client, lost: list[int]) -> None:
    while not lost:
        time.sleep(0.01)
        for worker, results in client.has_what().items():
            if len(results) >= 20 and not lost:
                os.kill(client.run(os.getpid, workers=[worker])[worker], signal.SIGKILL)
                lost.append(len(results))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("models").mkdir()
        for number in range(MODELS):
            points = np.random.default_rng(number).normal(size=(50 + number % 950, 3))
            np.savetxt(f"models/{number}.obj", points, "v %.6f %.6f %.6f")
        lost: list[int] = []
        with Client(dask_farm.local_cluster()) as client:
            threading.Thread(target=kill_midway, args=(client, lost), daemon=True).start()
            assert dask_farm.run(client, Path("models"), Path("farm.json")) == 0
        inspect = "-m bsphere inspect models -q --method exact --format json".split()
        assert Path("farm.json").read_bytes() == subprocess.check_output([sys.executable, *inspect])
        print(f"the killed worker held {lost[0]} results, and the manifest equals one machine's")


if __name__ == "__main__":
    main()
