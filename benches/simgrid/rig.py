"""Places one job on one cluster in several ways, and predicts and simulates each placement."""

from __future__ import annotations

import itertools
import json
import os
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from clusters import Cluster
from jobs import Job

RHOMAP = Path(os.environ.get("RHOMAP", "target/release/rhomap")).resolve()
PROGRAMS = ["halo", "transpose", "allreduce"]
# Scotch needs slack to refine, but may then put two ranks on a core.
SCOTCH_SETTINGS = ["-b0.03", "-b0.03 -cbq", "-b0.01", "-b0"]
# The network model is the default one. Only the programs' declared flops count as computing.
PROGRAM_SETTINGS = ["--cfg=smpi/simulate-computation:no", "--cfg=smpi/allreduce:rdb", "--cfg=smpi/wtime:0"]


@dataclass(frozen=True)
class Times:
    """Seconds for one step."""

    predicted: float
    simulated: float

    @property
    def error(self) -> float:
        return self.predicted / self.simulated - 1


def compile_programs(folder: Path) -> None:
    for name in PROGRAMS:
        subprocess.run(["smpicc", "-O1", Path(__file__).with_name(f"{name}.c"), "-o", folder / name], check=True)


class Rig:
    """Works in a folder that holds the compiled programs."""

    def __init__(self, job: Job, cluster: Cluster, folder: Path) -> None:
        self.job, self.cluster, self.folder = job, cluster, folder
        self.known: dict[str, float] = {}
        (folder / "job.toml").write_text(job.toml())
        (folder / "machine.toml").write_text(cluster.toml())
        (folder / "platform.xml").write_text(self.rhomap("plan", "--preset", "fast", "--format", "simgrid"))
        (folder / "flops").write_text("".join(f"{flops}\n" for flops in job.flops()))
        if not job.command:
            for rank, trace in enumerate(job.traces()):
                (folder / f"trace{rank}").write_text(trace)
            (folder / "traces").write_text("".join(f"trace{rank}\n" for rank in range(len(job.loads))))

    def run(self, *command: object) -> str:
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        return done.stdout + done.stderr

    def rhomap(self, command: str, *options: str) -> str:
        return self.run(RHOMAP, command, "job.toml", "--machine", "machine.toml", "--quiet", *options)

    def times_of(self, placer: str) -> Times | None:
        """Scotch gets its best simulated time over its settings, or None if each shares a core."""
        return min(map(self.times, self.placements(placer)), key=lambda times: times.simulated, default=None)

    def placements(self, placer: str) -> list[list[int]]:
        ranks, hosts = len(self.job.loads), self.cluster.host_of_slot
        slots = list(range(len(hosts)))
        if placer in ("cost", "time"):
            return [list(map(int, self.rhomap("plan", "--objective", placer, "--format", "map").split()))]
        if placer == "scotch":
            found = itertools.starmap(self.scotch, itertools.product(SCOTCH_SETTINGS, (True, False)))
            return [placement for placement in found if len(set(placement)) == ranks]
        if placer == "cyclic":
            slots.sort(key=lambda slot: slot - hosts.index(hosts[slot]))
        if placer == "random":
            random.Random(ranks).shuffle(slots)
        return [slots[:ranks]]

    def scotch(self, setting: str, weighted: bool) -> list[int]:
        """With or without the loads and speeds, of which Scotch makes cores that hold several ranks."""
        (self.folder / "job.grf").write_text(self.job.scotch_graph(weighted))
        (self.folder / "machine.tgt").write_text(self.cluster.scotch_target(weighted))
        self.run(
            "env", "SCOTCH_PTHREAD_NUMBER=1", "scotch_gmap", "-Cd", *setting.split(), "job.grf", "machine.tgt", "out"
        )
        numbers = list(map(int, (self.folder / "out").read_text().split()))
        return [slot for _, slot in sorted(zip(numbers[1::2], numbers[2::2]))]

    def times(self, slots: list[int]) -> Times:
        (self.folder / "placement.map").write_text("".join(f"{slot}\n" for slot in slots))
        evaluate = ("eval", "--placement", "placement.map", "--format")
        hosts = self.rhomap(*evaluate, "simgrid-hosts")
        if hosts not in self.known:
            self.known[hosts] = self.simulate(hosts)
        return Times(json.loads(self.rhomap(*evaluate, "json"))["time"]["step_seconds"], self.known[hosts])

    def simulate(self, hosts: str) -> float:
        (self.folder / "hosts").write_text(hosts)
        job = self.job
        work = ["-replay", "traces"]
        if job.command:
            work = [*PROGRAM_SETTINGS, f"./{job.command[0]}", str(job.steps), "flops", *job.command[1:]]
        # The programs have no global variables to keep apart.
        launch = ["smpirun", "-no-privatize", "-np", len(job.loads), "-platform", "platform.xml", "-hostfile", "hosts"]
        (seconds,) = re.findall(r"Simulation time (\S+)", self.run(*launch, *work))
        return float(seconds) / job.steps
