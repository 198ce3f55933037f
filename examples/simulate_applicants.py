"""Write applicants.csv: sixty simulated loan applications, for the rough-set walkthrough.

No row is a real person. The grade follows income, debt and record, with a little noise. `?` is an
income that was not recorded, and `*` a record that the applicant has not had time to earn.
"""

from pathlib import Path

import numpy as np
import pandas as pd

N_ROWS = 60

random = np.random.default_rng(7)
income = random.lognormal(3.7, 0.35, N_ROWS).round().astype(int)
debt = random.integers(5, 60, N_ROWS)
record = random.choice(3, N_ROWS, p=[0.25, 0.35, 0.4])
merit = 2.5 * np.log(income / 40) - (debt - 32) / 16 + 0.9 * (record - 1)
merit += random.normal(0, 0.3, N_ROWS)
table = pd.DataFrame(
    {
        "applicant": [f"a{number}" for number in range(1, N_ROWS + 1)],
        "income_k": np.where(random.random(N_ROWS) < 0.12, "?", income.astype(str)),
        "debt_%": debt,
        "record": np.where(
            random.random(N_ROWS) < 0.12, "*", np.array(["poor", "fair", "good"])[record]
        ),
        "age": random.integers(21, 66, N_ROWS),
        "branch": random.choice(["north", "south"], N_ROWS),
        "grade": np.array(["C", "B", "A"])[np.digitize(merit, [-0.7, 0.8])],
    }
)
table.to_csv(Path(__file__).with_name("applicants.csv"), index=False, lineterminator="\n")
