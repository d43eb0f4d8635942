"""Rank pairs of students by the runs of code that they share, at a cost in proportion to the class.

A run counts for less the more students have it. Each student's rarest shared runs are looked up in an index,
to find the few others who are nearest; only those pairs are scored in full.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAST = 30  # a pair with fewer runs in common is not worth a look
NEAREST = 10  # others who are scored against each student
LOOK_UPS = 30_000  # entries of the index that are read for each student
Array = NDArray[Any]


def ranked(hashes: Sequence[Array], groups: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of places in `hashes`, the most alike first, less those within a named group."""
    size = len(hashes)
    if size < 2:
        return []
    distinct, counts = np.unique(np.concatenate(hashes), return_counts=True)
    distinct, counts = distinct[counts > 1], counts[counts > 1]
    if not len(distinct):
        return []
    weights = np.log((size + 1) / counts)

    # Each student's shared runs, as places in `distinct`; and each run's holders, from `starts[run]` on.
    held, starts = [], np.cumsum(counts) - counts
    holders, filled = np.empty(counts.sum(), np.int32), starts.copy()
    for student, own in enumerate(hashes):
        places = np.searchsorted(distinct, own).clip(max=len(distinct) - 1)
        runs = places[distinct[places] == own].astype(np.int32)
        holders[filled[runs]] = student
        filled[runs] += 1
        held.append(runs)

    def nearness(runs: Array) -> Array:
        rarest = runs[np.argsort(counts[runs], kind="stable")]
        rarest = rarest[np.cumsum(counts[rarest]) <= LOOK_UPS]
        lengths = counts[rarest]
        entries = np.repeat(starts[rarest] - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
        return np.bincount(holders[entries], np.repeat(weights[rarest], lengths), size)

    teams = np.unique([group or f"\n{n}" for n, group in enumerate(groups)], return_inverse=True)[1]
    scores, mine = {}, np.zeros(len(distinct), bool)
    for student, runs in enumerate(held):
        near = np.where(teams == teams[student], 0, nearness(runs).round(6))
        mine[runs] = True
        for other in np.argsort(-near, kind="stable")[:NEAREST].tolist():
            common = held[other][mine[held[other]]]
            if near[other] and len(common) >= LEAST:  # rounded, so that the order of a sum breaks no tie
                scores[min(student, other), max(student, other)] = weights[common].sum().round(6)
        mine[runs] = False
    return sorted(scores, key=lambda pair: (-scores[pair], pair))
