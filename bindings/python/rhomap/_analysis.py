"""How a job divides, which ranks are hubs, and where it is weakest.

A graph is anything that `Job` takes, or a `Machine`. Lists run in the order of the result's `vertices`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rhomap import _native
from rhomap._arrays import numbers
from rhomap._errors import InputError, warn
from rhomap._job import Job, Tasks
from rhomap._keywords import GraphKeywords, Path, check_keywords, pick
from rhomap._machine import Machine
from rhomap._planning import as_job
from rhomap._record import VERTEX_LISTS, Record
from rhomap._traffic import is_networkx

if TYPE_CHECKING:
    from typing_extensions import Unpack

Graph: TypeAlias = "Tasks | Machine"
Laplacian: TypeAlias = Literal["literal", "compensated", "plain", "symmetric", "random-walk"]
Score: TypeAlias = Literal["degree", "closeness", "betweenness", "eigenvector", "pagerank"]


class AnalysisKeywords(GraphKeywords, total=False):
    unweighted: bool


def spectrum(
    graph: Graph,
    *,
    laplacian: Laplacian | None = None,
    potential: ArrayLike | Mapping[Any, float] | None = None,
    count: int | None = None,
    tolerance: float | None = None,
    **keywords: Unpack[AnalysisKeywords],
) -> Record:
    """`rho`, `potential`, the lowest `eigenvalues`, the `fiedler` vector and the `cheeger` bounds.

    The operator is the literal L_p, another `laplacian`, or L + diag(`potential`).
    """
    call = _Call(graph, keywords)
    if potential is not None:
        if laplacian is not None:
            raise TypeError("give laplacian= or potential=, not both")
        potential = numbers("potential", call.job._in_order("potential", potential)).tolist()
    return call.run(_native.spectrum, laplacian=laplacian, potential=potential, count=count, tolerance=tolerance)


def cut(
    graph: Graph,
    *,
    between: tuple[Hashable, Hashable] | None = None,
    laplacian: Laplacian | None = None,
    **keywords: Unpack[AnalysisKeywords],
) -> Record:
    """The Fiedler splits `sign`, `median`, `gap` and `sweep`, the global `minimum` cut, and `st` for `between`.

    Each has its `cut`, isoperimetric `ratio`, `sizes`, and the vertices of one `side`.
    """
    call = _Call(graph, keywords)
    ends = None if between is None else [call.job.index(vertex) for vertex in between]
    if ends is not None and len(ends) != 2:
        raise InputError("between must be two vertices")
    return call.run(_native.cuts, between=ends, laplacian=laplacian)


def cluster(
    graph: Graph,
    k: int | None = None,
    *,
    dimensions: int | None = None,
    max_k: int | None = None,
    laplacian: Laplacian | None = None,
    labels: str | Iterable[Hashable] | None = None,
    seed: int = 0,
    **keywords: Unpack[AnalysisKeywords],
) -> Record:
    """Spectral clustering: each vertex's cluster in `labels`. Without `k`, the eigengap chooses it.

    `ari` scores it against known `labels`: a list, a dict, or the name of a node attribute. For a table of features,
    cluster its `similarity` graph.
    """
    call = _Call(graph, keywords)
    known = None if labels is None else [str(code) for code in _codes(call.classes(labels))]
    return call.run(
        _native.cluster, k=k, dimensions=dimensions, max_k=max_k, laplacian=laplacian, labels=known, seed=seed
    )


def centrality(
    graph: Graph,
    *,
    only: Score | Iterable[Score] = (),
    raw: bool = False,
    damping: float | None = None,
    directed: bool | None = None,
    samples: int | None = None,
    seed: int = 0,
    **keywords: Unpack[AnalysisKeywords],
) -> Record:
    """`degree`, `closeness`, `betweenness`, `eigenvector` and `pagerank`. Heavy traffic means near.

    With `only`, the other scores are left empty.
    """
    call = _Call(graph, keywords)
    scores = [only] if isinstance(only, str) else list(only)
    found = call.run(
        _native.centrality, only=scores, raw=raw, damping=damping, directed=directed, samples=samples, seed=seed
    )
    if samples is None and found.samples is not None:
        warn(f"closeness and betweenness are estimated from {found.samples} sources")
    return found


def similarity(
    features: Path | ArrayLike,
    *,
    similarity: Literal["gaussian", "cosine"] | None = None,
    graph: Literal["nearest", "epsilon", "full"] | None = None,
    neighbours: int | None = None,
    epsilon: float | None = None,
    sigma: float | None = None,
    scaled: bool | None = None,
    labels: str | None = None,
    threads: int = 0,
) -> Job:
    """The graph in which like rows of a table are joined by heavy edges. `labels` names a file's column of classes."""
    options = _given(
        similarity=similarity, graph=graph, neighbours=neighbours, epsilon=epsilon, sigma=sigma, scaled=scaled
    )
    if isinstance(features, str | os.PathLike):
        return Job._of(_native.Job.read_features(features, labels, options, threads))
    if labels is not None:
        raise TypeError("labels= does not go with an array")
    return Job._of(_native.Job.from_features(numbers("features", features, 2), options, threads))


def layout(graph: Graph, **keywords: Unpack[AnalysisKeywords]) -> NDArray[np.float64]:
    """Each vertex's place in the two-dimensional spectral layout, within the unit square."""
    call = _Call(graph, keywords)
    return _native.layout(call.weighed, call.threads)


def layout_svg(
    graph: Graph, groups: str | Iterable[Hashable] | None = None, **keywords: Unpack[AnalysisKeywords]
) -> str:
    """That layout as an SVG picture, coloured by `groups`, which are given as `labels` are to `cluster`."""
    call = _Call(graph, keywords)
    colours = [0] * len(call.job) if groups is None else _codes(call.classes(groups))
    return _native.layout_svg(call.weighed, colours, call.threads)


def adjusted_rand_index(known: Iterable[Hashable], found: Iterable[Hashable]) -> float:
    """1 if two labellings group alike, and about 0 by chance."""
    return _native.adjusted_rand_index(_codes(known), _codes(found))


class _Call:
    def __init__(self, graph: Graph, keywords: AnalysisKeywords) -> None:
        check_keywords(keywords, AnalysisKeywords)
        self.graph: Any = Job._of(_native.Job.of_machine(graph._handle)) if isinstance(graph, Machine) else graph
        self.job, self.threads = as_job(self.graph, pick(keywords, GraphKeywords)), keywords.get("threads", 0)
        self.weighed = self.job._handle.unweighted(self.threads) if keywords.get("unweighted") else self.job._handle

    def run(self, function: Callable[[Any], dict[str, Any]], **options: Any) -> Record:
        found = function((self.weighed, _given(**options), self.threads))
        if self.job._nodes is not None:
            _restore_nodes(found, {str(node): node for node in self.job._nodes})
        if not found["converged"]:
            warn("the solver has not converged, so these figures are approximate")
        return Record(found)

    def classes(self, labels: str | Iterable[Hashable]) -> list[Hashable]:
        if not isinstance(labels, str):
            classes = list(self.job._in_order("labels", labels))
        elif is_networkx(self.graph):
            classes = [self.graph.nodes[node].get(labels) for node in self.job.tasks]
        else:
            classes = list(self.job._handle.attribute(labels) or ())
        if isinstance(labels, str) and all(known is None for known in classes):
            raise InputError(f"no vertex has the attribute {labels!r}")
        if len(classes) != len(self.job):
            raise InputError(f"{len(classes)} labels were given for {len(self.job)} vertices")
        return classes


def _given(**options: Any) -> dict[str, Any]:
    """The options that are not None, with NumPy's scalars as Python's."""
    return {key: it.item() if isinstance(it, np.generic) else it for key, it in options.items() if it is not None}


def _codes(labels: Iterable[Hashable]) -> list[int]:
    codes: dict[Hashable, int] = {}
    return [codes.setdefault(label, len(codes)) for label in labels]


def _restore_nodes(found: dict[str, Any], by_name: dict[str, Hashable]) -> None:
    for key, value in found.items():
        if key in VERTEX_LISTS:
            found[key] = [by_name[name] for name in value]
        elif isinstance(value, dict):
            _restore_nodes(value, by_name)
