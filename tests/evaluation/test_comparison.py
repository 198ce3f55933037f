import numpy as np
import pandas as pd

import roughbayes as rb
from roughbayes.evaluation import comparison, running
from roughbayes.evaluation.peers import PEERS


def test_every_method_learns_the_penguins_on_the_same_folds(penguins):
    found = rb.evaluate(penguins, "species", folds=2, compare=True)
    frame = found.to_frame(times=True).drop("majority baseline")
    ours = [
        "predictor",
        "rules alone",
        "naive Bayes",
        "augmented Bayes",
        "lem2 rules",
        "mlem2 rules",
        "tree rules",
    ]
    assert list(frame.index) == [*ours, *PEERS]
    assert (frame["accuracy"] > 0.9).all()
    assert frame[["spread", "seconds"]].notna().all(axis=None)
    assert (frame["size"] != "").all()
    alone = rb.evaluate(penguins, "species", folds=2, bayes="naive", rules="none")
    assert found.compared[0].fold_log_losses == alone.predictor.fold_log_losses


def test_awkward_cells_and_rare_classes_stop_no_peer():
    table = pd.DataFrame(
        {
            "huge": [np.inf, -1e300, 1e300, np.nan, 0.5, 2, 3, 4],
            "sparse": [1.5, 2.5] + [np.nan] * 6,
            "hue": ["red", "red", "green", None, "blue", "red", "green", "red"],
            "y": list("aaaabbbc"),
        }
    )
    first, again = (rb.evaluate(table, "y", folds=2, compare=True) for _ in range(2))
    assert np.isfinite(first.to_frame().loc[list(PEERS), "log_loss"]).all()
    assert first == again


def test_caps_are_applied_and_stated(penguins, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_SLOW_ROWS", 12)
    monkeypatch.setattr(running, "rows_to_compare", lambda n_attributes: 200)
    found = rb.evaluate(penguins, "species", method="holdout", compare=True)
    sizes = {scores.name: scores.mean_size for scores in found.compared}
    assert sizes["nearest neighbours"]["rows"] == 140
    assert sizes["support vector machine"]["vectors"] < 20
    assert "only 12 rows" in found.notices[-1]
