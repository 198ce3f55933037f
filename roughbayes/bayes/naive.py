"""Naive Bayes with the m-estimate: counts of classes, as fitted tables."""

from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.errors import SpecError, suggest
from roughbayes.scoring.tables import Band, Fitted, Ruler, Table
from roughbayes.spec import Settings
from roughbayes.system.system import Scheme

_ERROR_STEPS = 1024


def level_likelihood(counts: Floats, m: float | None) -> Floats:
    """P(level | class), from counts as (levels, classes). m is the number of levels by default.

    >>> level_likelihood(np.array([[2.0], [0.0]]), None).ravel()
    array([0.75, 0.25])
    """
    m = m or len(counts)
    return (counts + m / len(counts)) / (counts.sum(axis=0) + m)


def class_prior(scheme: Scheme, totals: Floats, settings: Settings) -> Floats:
    """The decision classes' probabilities before any evidence, as the key `prior` has them."""
    labels = scheme.decision.labels
    if isinstance(settings.prior, str):
        shares = totals + 1 if settings.prior == "counted" else np.ones(len(totals))
        return shares / shares.sum()
    for name in settings.prior:
        if name not in labels:
            raise SpecError(f"prior: there is no decision class {name!r}. {suggest(name, labels)}")
    if missing := [name for name in labels if name not in settings.prior]:
        raise SpecError(f"prior: give every decision class a share; {missing[0]!r} has none.")
    shares = np.array([settings.prior[name] for name in labels])
    return shares / shares.sum()


def fit_naive(scheme: Scheme, counts: Sequence[Floats], prior: Floats, m: float | None) -> Fitted:
    """A table of log-likelihoods for each attribute. `counts` are each one's (levels, classes)."""
    rulers = tuple(map(Ruler.of_classes, scheme.attributes))
    tables, errors, unknown = [], [], np.zeros(len(prior))
    for at, (ruler, own) in enumerate(zip(rulers, counts, strict=True)):
        evidence = np.log(level_likelihood(own, m))
        evidence -= (evidence @ prior)[:, None]  # what all classes share says nothing
        tables.append(Table((at,), (ruler.codes,), np.vstack([evidence, unknown])))
        error = np.ceil(_ERROR_STEPS / np.sqrt(own + 1)) / _ERROR_STEPS  # of a count's logarithm
        errors.append(np.vstack([error, unknown])[ruler.codes])
    band = Band(0, np.log(prior), np.ones(len(tables)))
    return Fitted(rulers, tuple(tables), (1,) * len(rulers), (band,), errors=tuple(errors))
