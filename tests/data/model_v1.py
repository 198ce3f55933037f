"""Write the version 1 fixture and its predictions. Once version 1 is released, never again."""

from pathlib import Path

import roughbayes as rb

HERE = Path(__file__).resolve().parent

table = rb.read_table(HERE.parent.parent / "examples" / "penguins.csv")
model = rb.fit(table, "species")
model.save(HERE / "model-v1.json")
model.predict_table(table).to_csv(HERE / "model-v1.csv", index=False, lineterminator="\n")
