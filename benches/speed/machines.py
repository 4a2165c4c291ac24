"""Seeded clusters, as the text of each format that can hold one. Hosts are called n0, n1 and so on."""

import math

import numpy as np
from traffic import lines

CORES = 32
NODE = """sockets = 2
cores_per_socket = 16
memory = "64 GiB"
gpus = 4
"""
WIRES = 'nic_bandwidth = "100 Gbit/s"\nnic_latency = "1 us"\n'
LINKS = 'bandwidth = "200 Gbit/s"\nlatency = "0.3 us"\n'


def hosts_for(tasks: int) -> int:
    """With a tenth to spare."""
    return math.ceil(1.1 * tasks / CORES)


def leaves(hosts: int) -> list[tuple[int, str]]:
    """The number and the hostlist of each leaf switch."""
    return list(enumerate(f"n[{first}-{min(first + 12, hosts) - 1}]" for first in range(0, hosts, 12)))


def tree(hosts: int, keys: str = "", speeds: tuple[float, ...] = (1,)) -> str:
    """Pods of 6 leaf switches, which take the speeds in turn."""
    table = "[[nodes]]\nhosts = '{}'\nswitch = 'top/pod{}/leaf{}'\nspeed = {}\n" + NODE + keys
    return lines(table.format(names, leaf // 6, leaf, speeds[leaf % len(speeds)]) for leaf, names in leaves(hosts))


def timed_tree(hosts: int) -> str:
    return f"[network]\n{LINKS}{tree(hosts, WIRES)}"


def network(hosts: int, keys: str) -> str:
    return f"[network]\n{keys}\n[[nodes]]\nhosts = 'n[0-{hosts - 1}]'\n{NODE}"


def torus(hosts: int) -> str:
    side = math.ceil(hosts ** (1 / 3))
    return network(hosts, f"torus = [{side}, {side}, {math.ceil(hosts / side**2)}]")


def dragonfly(hosts: int) -> str:
    side = math.ceil(math.sqrt(hosts / 2))
    return network(hosts, f"hosts_per_router = 2\ndragonfly = {{ groups = {side}, routers_per_group = {side} }}")


def link_graph(hosts: int) -> str:
    """A ring with random chords."""
    chords = np.random.default_rng(85).integers(2, hosts - 1, hosts)
    ends = {frozenset((a, (a + step) % hosts)) for a in range(hosts) for step in (1, int(chords[a]))}
    links = ", ".join(f"{{ ends = ['n{a}', 'n{b}'] }}" for a, b in sorted(map(sorted, ends)))
    return network(hosts, f"links = [{links}]")


def distances(hosts: int) -> str:
    """Of random points in a square."""
    points = np.random.default_rng(86).integers(200, size=(hosts, 2))
    apart = (20 + abs(points[:, None] - points).sum(axis=2)) * (1 - np.eye(hosts, dtype=int))
    return network(hosts, f"distances = {apart.tolist()}")


def one_host(cores: int) -> str:
    return (
        f"[[nodes]]\nhosts = 'n0'\nsockets = 8\nnuma_per_socket = 4\ncores_per_socket = {4 * math.ceil(cores / 32)}\n"
    )


def lstopo(cores: int) -> str:
    """Packages of 16 cores of 2 threads."""
    cores += -cores % 16
    core = '<object type="Core" os_index="{0}"><object type="PU" os_index="{0}"/><object type="PU" os_index="{1}"/></object>'
    packages = (lines(core.format(it, it + cores) for it in range(first, first + 16)) for first in range(0, cores, 16))
    inside = lines(f'<object type="Package">\n{package}</object>' for package in packages)
    return f'<?xml version="1.0"?>\n<topology version="2.0"><object type="Machine">\n{inside}</object></topology>\n'


def topology_conf(hosts: int) -> str:
    switches = lines(f"SwitchName=leaf{leaf} Nodes={names}" for leaf, names in leaves(hosts))
    return f"{switches}SwitchName=top Switches=leaf[0-{len(leaves(hosts)) - 1}]\n"


def topology_yaml(hosts: int) -> str:
    switches = lines(f"      - switch: leaf{leaf}\n        nodes: {names}" for leaf, names in leaves(hosts))
    top = f"      - switch: top\n        children: leaf[0-{len(leaves(hosts)) - 1}]\n"
    return f"- topology: fabric\n  tree:\n    switches:\n{top}{switches}"


def scontrol(hosts: int) -> str:
    """What `scontrol show` says of a cluster on which other jobs hold about half of the cores."""
    held = np.random.default_rng(87).choice([0, 0, 8, 24, CORES, CORES], hosts)
    node = "NodeName=n{} CoresPerSocket=16\n   CPUAlloc={} CPUTot=32\n   RealMemory=64000 Sockets=2\n   State=MIXED ThreadsPerCore=1\n"
    return lines(map(node.format, range(hosts), held)) + topology_conf(hosts)
