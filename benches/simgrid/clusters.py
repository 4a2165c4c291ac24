"""The benchmark's machines, as rhomap and Scotch read them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Hosts:
    """Like hosts. In a tree, each such group has a leaf switch of its own."""

    count: int
    cores: int
    speed: float = 1.0


@dataclass(frozen=True)
class Cluster:
    groups: tuple[Hosts, ...]
    nic_gbit: float
    link_gbit: float
    latency_us: float = 1.0
    torus: tuple[int, ...] = ()
    # With more than one, each leaf has a link of link_gbit to each.
    spines: int = 1

    @cached_property
    def hosts(self) -> list[tuple[int, Hosts]]:
        """Each host's leaf and group."""
        return [(leaf, group) for leaf, group in enumerate(self.groups) for _ in range(group.count)]

    @cached_property
    def host_of_slot(self) -> list[int]:
        return [host for host, (_, group) in enumerate(self.hosts) for _ in range(group.cores)]

    def __str__(self) -> str:
        kind = f"torus {'x'.join(map(str, self.torus))}" if self.torus else "tree" if self.spines == 1 else "fat tree"
        mixed = "mixed " if len({group.speed for group in self.groups}) > 1 else ""
        return f"{mixed}{kind}, {len(self.hosts)} hosts, {self.nic_gbit:g}/{self.link_gbit:g} Gbit/s"

    def toml(self) -> str:
        text = f'[network]\nbandwidth = "{self.link_gbit} Gbit/s"\nlatency = "{self.latency_us} us"\n'
        if self.torus:
            text += f"torus = {list(self.torus)}\n"
        elif self.spines > 1:
            ends = itertools.product(range(len(self.groups)), range(self.spines))
            text += (
                "links = [" + ", ".join(f'{{ ends = ["leaf{leaf}", "spine{spine}"] }}' for leaf, spine in ends) + "]\n"
            )
        for leaf, group in enumerate(self.groups):
            place = f'switch = "spine/leaf{leaf}"' if self.spines == 1 else f'router = "leaf{leaf}"'
            text += (
                f'\n[[nodes]]\nhosts = "g{leaf}n[1-{group.count}]"\n{"" if self.torus else place}\n'
                f"sockets = 1\ncores_per_socket = {group.cores}\nspeed = {group.speed}\n"
                f'nic_bandwidth = "{self.nic_gbit} Gbit/s"\nnic_latency = "{self.latency_us} us"\n'
            )
        return text

    def scotch_target(self, weighted: bool) -> str:
        """An explicit decomposition, with rhomap's default costs as distances."""
        hosts = self.host_of_slot
        domains = dict(self._halve(list(range(len(hosts))), 1))
        lines = ["deco 0", f"{len(hosts)} {max(domains.values())}"]
        for slot, host in enumerate(hosts):
            lines.append(f"{slot} {round(20 * self.hosts[host][1].speed) if weighted else 1} {domains[slot]}")
        lines += [" ".join(str(self._distance(a, b)) for b in hosts[:slot]) for slot, a in enumerate(hosts) if slot]
        return "\n".join(lines) + "\n"

    def _place(self, host: int) -> list[int]:
        """Its coordinates in a torus, or else its leaf."""
        coordinates = [host // math.prod(self.torus[:axis]) % dim for axis, dim in enumerate(self.torus)]
        return coordinates or [self.hosts[host][0]]

    def _distance(self, a: int, b: int) -> int:
        if a == b:
            return 1
        apart = [abs(p - q) for p, q in zip(self._place(a), self._place(b))]
        if self.torus:
            return 20 * sum(min(way, dim - way) for way, dim in zip(apart, self.torus))
        return 50 if any(apart) else 20

    def _halve(self, slots: list[int], domain: int) -> Iterator[tuple[int, int]]:
        """Scotch's domain numbers: halves along the longest axis or the leaves, then the hosts, then the cores."""
        if len(slots) == 1:
            yield slots[0], domain
            return
        hosts = [self.host_of_slot[slot] for slot in slots]
        widest = max(zip(*map(self._place, hosts)), key=lambda axis: len(set(axis)))
        keys = next(keys for keys in (widest, hosts, slots) if len(set(keys)) > 1)
        middle = sorted(set(keys))[len(set(keys)) // 2]
        yield from self._halve([slot for slot, key in zip(slots, keys) if key < middle], 2 * domain)
        yield from self._halve([slot for slot, key in zip(slots, keys) if key >= middle], 2 * domain + 1)
