"""The rows with the highest scores, in order. Only their scores and numbers are held in memory."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from tempfile import TemporaryFile

import numpy as np
import pandas as pd

from roughbayes.picking import greatest
from roughbayes.reading.source import CHUNK_ROWS, Source

type _Score = Callable[[pd.DataFrame], pd.Series]


def top_ranks(source: Source, score: _Score, count: int) -> pd.Series:
    """The rank, from 0, of the `count` best rows, by their numbers. A tie goes to the earlier."""
    best = source.fold(partial(_best_of, score, count), partial(_best_of_both, count))
    return best.rank(method="first", ascending=False).astype(np.int64) - 1


def _best_of(score: _Score, count: int, rows: pd.DataFrame) -> pd.Series:
    return _best(score(rows), count)


def _best_of_both(count: int, earlier: pd.Series, later: pd.Series) -> pd.Series:
    return _best(pd.concat([earlier, later]), count)


def _best(scores: pd.Series, count: int) -> pd.Series:
    """They stay in the rows' order."""
    return scores.iloc[greatest(scores.to_numpy(), count)[0]]


def in_rank_order(frames: Iterable[pd.DataFrame], ranks: pd.Series) -> Iterator[pd.DataFrame]:
    """Ranked rows, sorted. They wait in a temporary file, in runs of ranks that fit in memory."""
    with TemporaryFile() as waiting:
        places = defaultdict(list)
        for frame in frames:
            if not len(ranks):
                yield frame
            for run, rows in frame.groupby(ranks[frame.index].to_numpy() // CHUNK_ROWS):
                places[run].append(waiting.tell())
                pickle.dump(rows, waiting)
        for run in sorted(places):
            parts = []
            for place in places[run]:
                waiting.seek(place)
                parts.append(pickle.load(waiting))
            rows = pd.concat(parts)
            yield rows.iloc[np.argsort(ranks[rows.index].to_numpy())]
