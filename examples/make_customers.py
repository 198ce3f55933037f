"""Write the simulated customer files of the walkthrough docs/walkthroughs/whom-to-call.md.

No row is a real person. The files are untidy in the ways that exports are: amounts with a
currency sign, `n/a` for a blank, a plan that is spelt in two ways, and a column that is only
filled in after a customer has left.
"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent


def customers(seed: int, n_rows: int, first_number: int, price_rise: float = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    plan = random.choice(["Basic", "Plus", "Family"], n_rows, p=[0.5, 0.3, 0.2])
    contract = random.choice(["monthly", "one year", "two years"], n_rows, p=[0.5, 0.3, 0.2])
    months = np.ceil(random.gamma(1.6, 15, n_rows)).clip(max=96).astype(int)
    list_price = pd.Series(plan).map({"Basic": 25, "Plus": 45, "Family": 70}).to_numpy()
    bill = list_price * random.lognormal(0, 0.2, n_rows) + price_rise
    calls, usage = random.poisson(0.9, n_rows), random.gamma(2.5, 6, n_rows)
    risk = (
        -2.9
        + np.where(contract == "monthly", 1.0, -0.7)
        + 0.65 * calls
        + 2.0 * np.log(bill / list_price)
        - 0.5 * np.log(months / 18)
        - 0.06 * usage
    )
    has_left = risk + random.logistic(size=n_rows) > 0
    return pd.DataFrame(
        {
            "customer": [f"C{first_number + at:05}" for at in range(n_rows)],
            "plan": np.where(random.random(n_rows) < 0.04, np.char.lower(plan), plan),
            "contract": contract,
            "months": months,
            "bill": [f"${amount:.2f}" for amount in bill],
            "support_calls": calls,
            "data_gb": np.where(random.random(n_rows) < 0.03, "n/a", usage.round(1).astype(str)),
            "region": random.choice(["North", "South", "East", "West"], n_rows),
            "exit_survey": np.where(has_left, random.choice(["sent", "answered"], n_rows), ""),
            "left": np.where(has_left, "yes", "no"),
        }
    )


def tables() -> dict[str, pd.DataFrame]:
    """Last month's customers with their outcomes, today's without, and next month's with."""
    return {
        "customers.csv": customers(0, 2800, 1),
        "customers-now.csv": customers(1, 600, 3001).drop(columns=["exit_survey", "left"]),
        "customers-next.csv": customers(2, 800, 4001, price_rise=9),
    }


if __name__ == "__main__":
    for name, table in tables().items():
        table.to_csv(HERE / name, index=False, lineterminator="\n")
