"""A mixture of Gaussians for points with blank coordinates, fitted by expectation-maximisation.

The method is that of Ghahramani and Jordan, "Supervised learning from incomplete data via an EM
approach" (1994). Points have the shape (rows, axes), with NaN for a blank.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.system.bitset import pack

MOST_AXES = 64  # so that a row's blanks are the bits of one word
_MOST_PARTS = 8
_ROWS_FOR_EACH_AXIS = 3  # in each part
_SINGLE_STEPS, _MIXED_STEPS, _CLUSTER_STEPS = 4, 4, 5
_LEAST_VARIANCE = 1e-4
_PART_NOISE = 0.01
_BLOCK_NUMBERS = 2**16


class _Block(NamedTuple):
    """Rows with equally many blanks. Rows that lack the same axes share most of the work."""

    rows: Ints
    points: Floats
    patterns: Ints
    """Shape (blanks, patterns): the blank axes of each distinct pattern."""
    which: Ints
    """Each row's pattern."""


class _Posterior(NamedTuple):
    """What each part of a mixture makes of a block."""

    shares: Floats
    """Shape (parts, rows): how far each row belongs to each part."""
    points: Floats
    """Shape (parts, rows, axes): each row, completed, less the part's mean."""
    covariances: Floats
    """Shape (blanks, blanks, parts, patterns): those of the blanks, given the rest."""


@dataclass(frozen=True, eq=False)
class Gaussians:
    """The first axis of each field runs over the parts."""

    sizes: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def fit(cls, points: Floats) -> Gaussians:
        """As many parts as the rows bear out. Axes should have a mean of 0 and a spread of 1."""
        n_rows, n_axes = points.shape
        blocks, prior_rows = list(_blocks(points)), n_axes / 2
        filled = np.nan_to_num(points)
        first = (filled.T @ filled + prior_rows * np.eye(n_axes)) / (n_rows + prior_rows)
        whole = cls(np.ones(1), np.zeros((1, n_axes)), first[None])
        for _ in range(_SINGLE_STEPS):
            # The prior is noise, as great as what the other axes leave unexplained of each.
            noise = np.diag(1 / whole._precisions[0].diagonal() + _LEAST_VARIANCE)
            whole = whole._step(blocks, noise, prior_rows)
        n_parts = min(n_rows // (_ROWS_FOR_EACH_AXIS * n_axes), _MOST_PARTS)
        if n_parts < 2:
            return whole
        prior = whole.covariances[0] + _PART_NOISE * np.eye(n_axes)
        mixed = _clustered(whole.complete(points)[0], n_parts, prior, prior_rows)
        for _ in range(_MIXED_STEPS):
            mixed = mixed._step(blocks, prior, prior_rows)
        return mixed

    def complete(self, points: Floats) -> tuple[Floats, Floats]:
        """The points with each blank's mean, given the rest of its row; and its variance."""
        means, variances = points.copy(), np.zeros_like(points)
        for block in _blocks(points, fewest=1):
            found, axes = self._posterior(block), block.patterns[:, block.which].T
            own = found.points[:, np.arange(len(axes))[:, None], axes] + self.means[:, axes]
            mean = np.einsum("kr,krb->rb", found.shares, own)
            within = found.covariances.diagonal()[:, block.which]
            spread = np.einsum("kr,krb->rb", found.shares, within + (own - mean) ** 2)
            means[block.rows[:, None], axes], variances[block.rows[:, None], axes] = mean, spread
        return means, variances

    @cached_property
    def _precisions(self) -> Floats:
        return np.linalg.inv(self.covariances)

    @cached_property
    def _heights(self) -> Floats:
        return np.log(self.sizes) - np.linalg.slogdet(self.covariances)[1] / 2

    def _posterior(self, block: _Block) -> _Posterior:
        patterns, axes = block.patterns, block.patterns[:, block.which]
        blanks = slice(None), np.arange(len(block.rows)), axes
        points = block.points - self.means[:, None]
        points[blanks] = 0
        pulls = points @ self._precisions
        among_blanks = self._precisions[:, patterns[:, None], patterns]
        covariances, log_sizes = _inverted(np.moveaxis(among_blanks, 0, 2).copy())
        on_blanks = pulls[blanks]
        shifts = -np.einsum("abkr,kbr->kar", covariances.take(block.which, axis=3), on_blanks)
        distances = np.einsum("kra,kra->kr", points, pulls) + (shifts * on_blanks).sum(axis=1)
        points[blanks] = shifts
        logs = self._heights[:, None] - (distances + log_sizes[:, block.which]) / 2
        shares = np.exp(np.maximum(logs - logs.max(axis=0), -50))
        return _Posterior(shares / shares.sum(axis=0), points, covariances)

    def _step(self, blocks: Sequence[_Block], prior: Floats, prior_rows: float) -> Gaussians:
        n_parts, n_axes = self.means.shape
        sizes, sums = np.ones(n_parts), np.zeros_like(self.means)
        squares = np.zeros_like(self.covariances)
        for block in blocks:
            shares, points, covariances = self._posterior(block)
            weighted = (points * shares[..., None]).transpose(0, 2, 1)
            sizes += shares.sum(axis=1)
            sums += (shares[:, None] @ points)[:, 0]
            squares += weighted @ points
            starts = np.flatnonzero(np.diff(block.which, prepend=-1))
            unsure = covariances * np.add.reduceat(shares, starts, axis=1)
            cells = (block.patterns[:, None] * n_axes + block.patterns)[:, :, None]
            cells = cells + np.arange(n_parts)[:, None] * n_axes**2
            squares += np.bincount(cells.ravel(), unsure.ravel(), squares.size).reshape(
                squares.shape
            )
        moves = sums / sizes[:, None]
        squares -= sums[:, :, None] * moves[:, None]
        shrunk = (squares + prior_rows * prior) / (sizes + prior_rows)[:, None, None]
        return Gaussians(sizes, self.means + moves, shrunk)


def _clustered(points: Floats, n_parts: int, prior: Floats, prior_rows: float) -> Gaussians:
    """A start for complete points, by k-means from the first of them."""
    means = points[:n_parts]
    for _ in range(_CLUSTER_STEPS):
        nearest = ((means**2).sum(axis=1) - 2 * points @ means.T).argmin(axis=1)
        members = nearest == np.arange(n_parts)[:, None]
        sizes = members.sum(axis=1) + 1.0
        means = (members @ points + means) / sizes[:, None]
    squares = np.array(
        [own.T @ own for own in map(np.subtract, (points[m] for m in members), means, strict=True)]
    )
    shrunk = (squares + prior_rows * prior) / (sizes + prior_rows)[:, None, None]
    return Gaussians(sizes, means, shrunk)


def _blocks(points: Floats, fewest: int = 0) -> Iterator[_Block]:
    """Of the rows that have at least so many blanks."""
    blank = np.isnan(points)
    keys = pack(blank)[:, 0]
    counts = np.bitwise_count(keys)
    order = np.lexsort((keys, counts))
    ends = np.cumsum(np.bincount(counts)).tolist()
    for n_blanks, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        step = max(_BLOCK_NUMBERS // max(n_blanks**2, points.shape[1]), 16)
        for first in range(start, end if n_blanks >= fewest else start, step):
            rows = order[first : min(first + step, end)]
            is_new = np.append(True, keys[rows[1:]] != keys[rows[:-1]])
            patterns = np.nonzero(blank[rows[is_new]])[1].reshape(is_new.sum(), n_blanks)
            yield _Block(rows, points[rows], patterns.T, is_new.cumsum() - 1)


def _inverted(matrices: Floats) -> tuple[Floats, Floats]:
    """Positive definite matrices along the first two axes, inverted in place; and log-determinants.

    Gauss-Jordan on all of them at once is several times as fast as LAPACK on each small one.
    """
    pivots = np.empty(matrices.shape[1:])
    for at in range(len(matrices)):
        pivots[at] = matrices[at, at]
        column = matrices[:, at].copy()
        column[at], matrices[:, at], matrices[at, at] = 0, 0, 1
        matrices[at] /= pivots[at]
        matrices -= column[:, None] * matrices[at]
    return matrices, np.add.reduce(np.log(pivots), axis=0)
