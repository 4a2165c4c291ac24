"""Every input file by name, as a function of the size. Files are made when a case first names them."""

import gzip
import json
import math
import subprocess
from collections.abc import Callable
from pathlib import Path

import machines
import numpy as np
import traffic
from machines import hosts_for
from traffic import cloud, lines

STUDY = """skip = false
[[jobs]]
{job}
time_per_load = "0.1 ms"
[[nodes]]
name = "old"
count = {old}
sockets = 2
cores_per_socket = 16
price = 7000
[[nodes]]
name = "new"
count = {new}
sockets = 2
cores_per_socket = 24
speed = 1.5
price = 12000
[[networks]]
name = "fabric"
bandwidth = "100 Gbit/s"
latency = "1 us"
hosts_per_switch = 12
uplinks = {uplinks}
"""


def constrained(tasks: int) -> str:
    """Some tasks with each kind of need."""
    tables = [
        (range(0, tasks, 41), "cpus = 2"),
        (range(1, tasks, 7), "memory = '5 GiB'"),
        (range(2, tasks, 19), "gpus = 1"),
        (range(3, tasks, 101), "apart = 'host'"),
        (range(4, 8), "together = 'socket'"),
        (range(9, 10), "host = 'n5'"),
    ]
    return "traffic = 'cloud.csv'\n" + lines(f"[[constraints]]\ntasks = {list(it)}\n{need}" for it, need in tables)


def loads(tasks: int) -> str:
    return lines(map(str, np.random.default_rng(88).uniform(0.5, 1.5, tasks).round(3)))


def features(rows: int) -> str:
    """Six classes of node, with eight noisy measurements of each."""
    random = np.random.default_rng(89)
    table = random.uniform(5, 10, (6, 8))[np.arange(rows) % 6] + random.normal(0, 0.3, (rows, 8))
    return "a,b,c,d,e,f,g,h\n" + lines(",".join(map(str, row)) for row in table.round(3).tolist())


def sightings(ranks: int) -> str:
    """A launcher that only prints what the ranks of `verify` would."""
    seen = (json.dumps({"rank": rank, "host": "n0", "cpus": [0]}) for rank in range(ranks))
    return "#!/bin/sh\ncat <<'END'\n" + lines(f"rhomap-rank {it}" for it in seen) + "END\n"


def stencil(tasks: int) -> str:
    side = round(tasks ** (1 / 3))
    return f"pattern = 'stencil:{side}x{side}x{tasks // side**2},corners'\n"


FILES: dict[str, Callable[[int], str | bytes | dict[str, str]]] = {
    # Jobs of that many tasks; dense ones have that many entries.
    "cloud.csv": lambda size: traffic.edge_list(cloud(size)),
    "cloud.csv.gz": lambda size: gzip.compress(traffic.edge_list(cloud(size)).encode(), 1),
    "names.csv": lambda size: traffic.edge_list(cloud(size), "task-{},task-{},{}"),
    "cloud.graph": lambda size: traffic.metis(cloud(size)),
    "cloud.grf": lambda size: traffic.scotch(cloud(size)),
    "cloud.mtx": lambda size: traffic.matrix_market(cloud(size)),
    "cloud.gml": lambda size: traffic.gml(cloud(size)),
    "cloud.bin": lambda size: traffic.edge_arrays(cloud(size)),
    "profiles": lambda size: traffic.profiles(cloud(size)),
    "edges.toml": lambda size: f"edges = [\n{traffic.each(cloud(size), '[{}, {}, {}],')}]\n",
    "dense.mat": lambda size: traffic.matrix(traffic.dense(size)),
    "dense.bin": lambda size: traffic.dense(size).toarray().astype(float).tobytes(),
    "hubs.csv": lambda size: traffic.edge_list(traffic.hubs(size)),
    "pieces.csv": lambda size: traffic.edge_list(traffic.pieces(size)),
    "stencil.toml": stencil,
    "star.toml": lambda size: f"pattern = 'star:{size}'\n",
    "small.toml": lambda _: stencil(200),
    "silent.toml": lambda size: f"tasks = {size}\nedges = []\n",
    "loads.txt": loads,
    "loaded.toml": lambda _: "traffic = 'cloud.csv'\nloads = 'loads.txt'\n",
    "timed.toml": lambda _: "traffic = 'cloud.csv'\ntime_per_load = '0.1 ms'\n",
    "wide.toml": lambda _: "traffic = 'cloud.csv'\ncpus_per_task = 4\n",
    "constrained.toml": constrained,
    "features.csv": features,
    # Machines with room for that many tasks.
    "tree.toml": lambda size: machines.tree(hosts_for(size)),
    "failed.toml": lambda size: machines.tree(hosts_for(size)).replace("speed", "drained = 'n0'\nspeed", 1),
    "larger.toml": lambda size: machines.tree(hosts_for(4 * size)),
    "mixed.toml": lambda size: machines.tree(hosts_for(size), speeds=(1, 1.4, 2)),
    "wired.toml": lambda size: machines.timed_tree(hosts_for(size)),
    "torus.toml": lambda size: machines.torus(hosts_for(size)),
    "dragonfly.toml": lambda size: machines.dragonfly(hosts_for(size)),
    "links.toml": lambda size: machines.link_graph(hosts_for(size)),
    "distances.toml": lambda size: machines.distances(hosts_for(size)),
    "host.toml": machines.one_host,
    "host.xml": machines.lstopo,
    "few.toml": lambda _: machines.tree(14, speeds=(1, 1.4)),
    # Machines of that many hosts.
    "cluster.toml": machines.tree,
    "topology.conf": machines.topology_conf,
    "topology.yaml": machines.topology_yaml,
    "scontrol.txt": machines.scontrol,
    "hostfile": lambda size: lines(f"n{host} slots={machines.CORES}" for host in range(size)),
    "tree.tgt": lambda size: f"tleaf 3 {size // 10} 16 10 3 {machines.CORES} 1\n",
    # Studies of that many tasks, and of that many candidates.
    "study.toml": lambda size: STUDY.format(
        job="traffic = 'cloud.csv'", old=[hosts_for(size)], new=[0, math.ceil(size / 200)], uplinks=[2, 8]
    ),
    "sweep.toml": lambda size: STUDY.format(
        job=stencil(200), old=[7, 8], new=[0, 1], uplinks=list(range(1, 1 + size // 4))
    ),
    "./launcher": sightings,
    # Leaves the profiles where Open MPI would.
    "./program": lambda _: "#!/bin/sh\ncp -lrT 'profiles' ${OMPI_MCA_pml_monitoring_filename%/*}\n",
}
# What rhomap itself writes, with the job and the machine.
PLANS = {
    "plan.map": "cloud.csv wired.toml",
    "plan.json": "cloud.csv wired.toml",
    "plan.csv": "cloud.csv wired.toml",
    "plan.rankfile": "cloud.csv wired.toml",
    "block.map": "silent.toml tree.toml",
    "few.json": "cloud.csv few.toml",
}


def provide(name: str, size: int, folder: Path, rhomap: Path) -> None:
    """Makes a file, and the files that it names."""
    path = folder / name
    if path.exists():
        return
    if name in PLANS:
        tasks, machine = PLANS[name].split()
        provide(tasks, size, folder, rhomap)
        provide(machine, size, folder, rhomap)
        subprocess.run([rhomap, "plan", tasks, "-m", machine, "--preset=fast", "-qo", name], cwd=folder, check=True)
        return
    content = FILES[name](size)
    if isinstance(content, dict):
        path.mkdir()
        for part, text in content.items():
            (path / part).write_text(text)
    elif isinstance(content, bytes):
        path.write_bytes(content)
    else:
        for other in FILES:
            if f"'{other}'" in content[:200]:
                provide(other, size, folder, rhomap)
        path.write_text(content)
        path.chmod(0o755 if content.startswith("#!") else 0o644)
