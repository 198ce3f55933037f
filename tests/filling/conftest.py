import numpy as np
import pandas as pd
import pytest


def _people(seed, n_rows):
    """`weight` spreads more the larger it is, and `luck` follows nothing."""
    random = np.random.default_rng(seed)
    size = random.normal(size=n_rows)
    noisy = size + 0.5 * random.normal(size=(4, n_rows))
    return pd.DataFrame(
        {
            "height": (170 + 10 * noisy[0]).round(1),
            "weight": np.exp(4 + 0.4 * noisy[1]).round(),
            "shirt": np.array(["S", "M", "L"])[np.digitize(noisy[2], [-0.5, 0.5])],
            "born": pd.Timestamp("1990-01-01") + pd.to_timedelta((900 * noisy[3]).round(), "D"),
            "luck": random.normal(size=n_rows).round(2),
        }
    )


@pytest.fixture(scope="session")
def people():
    return _people


@pytest.fixture(scope="session")
def hide():
    def hide(table, share=0.15):
        return table.mask(np.random.default_rng(0).random(table.shape) < share)

    return hide
