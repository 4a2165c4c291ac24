"""What is timed: a table of cases under each heading."""

from typing import NamedTuple

PLANNING = ("plan", "eval", "select", "replan")
ANALYSES = ("spectrum", "cut", "cluster", "centrality")
# The calls that each library offers.
C_CALLS = {*PLANNING, "write", "tasks", "machine", "edges", "matrix"}
PYTHON_CALLS = {*C_CALLS, *ANALYSES, "features", "capacity"}
RUST_CALLS = {*PYTHON_CALLS, "describe", "run", "verify", "capture", "probe"}


class Case(NamedTuple):
    """A driver takes the fields from `call` on as its arguments."""

    name: str
    size: int
    call: str
    tasks: str = ""
    machine: str = ""
    placement: str = ""
    format: str = "map"
    preset: str = "default"
    objective: str = "cost"

    def command(self) -> list[str] | None:
        """The arguments of `rhomap` that do the same, or that do least beside it."""
        job = f"{self.tasks} --machine {self.machine} --format {self.format} --objective {self.objective}"
        line = {
            "plan": f"plan {job} --preset {self.preset}",
            "select": f"select {job} --preset {self.preset}",
            "replan": f"replan {job} --preset {self.preset} --previous {self.placement}",
            "eval": f"eval {job} --placement {self.placement}",
            "write": f"eval {job} --placement {self.placement}",
            "tasks": f"centrality {self.tasks} --only degree",
            "machine": f"machine {self.machine}",
            "describe": f"machine {self.machine} --format {self.format}",
            "capacity": f"capacity {self.tasks} --format {self.format}",
            "features": f"cluster --features {self.tasks} --format {self.format}",
            **{call: f"{call} {self.tasks} --format {self.format}" for call in ANALYSES},
            "run": f"run {self.placement} --launcher slurm --dry-run -- true",
            "verify": f"verify {self.placement} --launcher openmpi5 --launcher-program {self.tasks}",
            "capture": f"capture --output out/captured.csv -- {self.tasks}",
            "init": "init out",
            "edges": "",
            "matrix": "",
        }.get(self.call, self.call)
        return line.split() or None


FORMATS = "table map json csv html hostlist shares shares-metis simgrid simgrid-hosts rankfile slurm intel flux"
TABLES = {
    "Planning": [
        Case("`fast`, 256 ranks", 256, "plan", "cloud.csv", "tree.toml", preset="fast"),
        Case("`fast`", 4096, "plan", "cloud.csv", "tree.toml", preset="fast"),
        Case("`default`", 1000, "plan", "cloud.csv", "tree.toml"),
        Case("`strong`", 300, "plan", "cloud.csv", "tree.toml", preset="strong"),
        Case("stencil", 2000, "plan", "stencil.toml", "tree.toml"),
        Case("shared cores, `fast`", 20_000, "plan", "cloud.csv", "few.toml", preset="fast"),
        Case("shared cores, unequal loads", 5000, "plan", "loaded.toml", "few.toml"),
        Case("unequal loads and speeds", 1000, "plan", "loaded.toml", "mixed.toml"),
        Case("4 cores each", 1000, "plan", "wide.toml", "larger.toml"),
        Case("mixed constraints", 500, "plan", "constrained.toml", "tree.toml"),
        Case("`--objective time`", 300, "plan", "timed.toml", "wired.toml", objective="time"),
        Case("torus", 1000, "plan", "cloud.csv", "torus.toml"),
        Case("dragonfly", 1000, "plan", "cloud.csv", "dragonfly.toml"),
        Case("link graph", 1000, "plan", "cloud.csv", "links.toml"),
        Case("distance matrix", 1000, "plan", "cloud.csv", "distances.toml"),
    ],
    "Awkward shapes": [
        Case("star", 1000, "plan", "star.toml", "tree.toml"),
        Case("hubs", 500, "plan", "hubs.csv", "tree.toml"),
        Case("all to all (entries)", 40_000, "plan", "dense.mat", "few.toml"),
        Case("many components", 1000, "plan", "pieces.csv", "tree.toml"),
        Case("no traffic", 10_000, "plan", "silent.toml", "tree.toml"),
        Case("one huge host", 1000, "plan", "cloud.csv", "host.toml"),
        Case("180 ranks on a huge machine (hosts)", 2000, "plan", "small.toml", "cluster.toml"),
    ],
    "Scheduling and capacity": [
        Case("`select`", 500, "select", "cloud.csv", "scontrol.txt"),
        Case("`select`, 180 ranks (hosts)", 2000, "select", "small.toml", "scontrol.txt"),
        Case("`replan`, a host fails", 500, "replan", "cloud.csv", "failed.toml", "plan.json"),
        Case("`replan`, shared cores", 2000, "replan", "loaded.toml", "few.toml", "few.json", preset="fast"),
        Case("`capacity`", 500, "capacity", "study.toml", format="table"),
        *(
            Case(f"`capacity` as {it} (candidates)", 200, "capacity", "sweep.toml", format=it)
            for it in ("csv", "json", "html")
        ),
    ],
    "Analysis": [
        *(Case(f"`{call}`", 2000, call, "cloud.csv", format="json") for call in ("spectrum", "cut", "cluster")),
        Case("`centrality` (exact, so quadratic)", 200, "centrality", "cloud.csv", format="json"),
        Case("`centrality`, star (the same)", 200, "centrality", "star.toml", format="json"),
        Case("`spectrum`, hubs", 1000, "spectrum", "hubs.csv", format="json"),
        Case("`cut`, hubs", 1000, "cut", "hubs.csv", format="json"),
        Case("`cluster`, many components", 2000, "cluster", "pieces.csv", format="json"),
        Case("`cluster --features`", 1000, "features", "features.csv", format="json"),
        Case("`cut` as svg", 2000, "cut", "cloud.csv", format="svg"),
    ],
    "Reading jobs": [
        Case("edge list", 10_000, "tasks", "cloud.csv"),
        Case("edge list, gzipped", 10_000, "tasks", "cloud.csv.gz"),
        Case("edge list of names", 10_000, "tasks", "names.csv"),
        Case("edge list and loads", 10_000, "tasks", "loaded.toml"),
        Case("METIS", 10_000, "tasks", "cloud.graph"),
        Case("Scotch", 10_000, "tasks", "cloud.grf"),
        Case("Matrix Market", 10_000, "tasks", "cloud.mtx"),
        Case("GML", 10_000, "tasks", "cloud.gml"),
        Case("Open MPI profiles", 1000, "tasks", "profiles"),
        Case("edges in a job file", 1000, "tasks", "edges.toml"),
        Case("pattern", 10_000, "tasks", "stencil.toml"),
        Case("dense matrix (entries)", 100_000, "tasks", "dense.mat"),
        Case("arrays of edges", 10_000, "edges", "cloud.bin"),
        Case("array of a matrix (entries)", 100_000, "matrix", "dense.bin"),
    ],
    "Reading machines": [
        Case("machine file (hosts)", 2000, "machine", machine="cluster.toml"),
        Case("link graph (slots; its table of distances is quadratic)", 10_000, "machine", machine="links.toml"),
        Case("`topology.conf` (hosts)", 2000, "machine", machine="topology.conf"),
        Case("`topology.yaml` (hosts)", 2000, "machine", machine="topology.yaml"),
        Case("`scontrol show` (hosts)", 2000, "machine", machine="scontrol.txt"),
        Case("host file (hosts)", 2000, "machine", machine="hostfile"),
        Case("Scotch target (hosts)", 2000, "machine", machine="tree.tgt"),
        Case("lstopo XML (cores)", 256, "machine", machine="host.xml"),
        *(
            Case(f"`machine` as {it} (hosts)", 2000, "describe", machine="cluster.toml", format=it)
            for it in ("table", "json")
        ),
    ],
    "Reading and scoring plans": [
        Case(f"`eval` of {it}", 5000, "eval", "cloud.csv", "wired.toml", f"plan.{it}")
        for it in ("map", "json", "csv", "rankfile")
    ],
    "Writing plans": [
        *(Case(it, 2500, "write", "cloud.csv", "wired.toml", "plan.map", it) for it in FORMATS.split()),
        # These two cannot express every plan.
        *(
            Case(f"{it}, block order", 5120, "write", "cloud.csv", "tree.toml", "block.map", it)
            for it in ("hydra", "cray")
        ),
    ],
    "Launching": [
        Case("`run --dry-run`", 5000, "run", placement="plan.json"),
        Case("`verify`, with a mock launcher", 5000, "verify", "./launcher", placement="plan.json"),
        Case("`capture`, with a mock program", 1000, "capture", "./program"),
    ],
    "Starting up": [
        *(Case(f"`{it}`", 0, it) for it in ("--version", "init", "completions bash", "man", "probe")),
        Case("`plan`, 5 ranks", 5, "plan", "pieces.csv", "tree.toml"),
    ],
}
