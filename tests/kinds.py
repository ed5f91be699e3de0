"""A table with every kind of column."""

import numpy as np
import pandas as pd

WORDS = [a + b for a in ("ka", "lo", "mi", "ne", "su", "tra") for b in ("ber", "don", "fil", "gus")]
GENRES = ["Drama", "Comedy", "War", "Crime", "Sci-Fi"]


def every_kind(n_rows=120, seed=0):
    """The number, the note and the vector each say something of the label."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(3, size=n_rows)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=n_rows), "D")
    own = [WORDS[8 * code :][:8] for code in classes]
    columns = {
        "id": [f"A{number:04}" for number in rng.permutation(n_rows)],
        "size": rng.normal(size=n_rows) + classes,
        "shop": rng.choice(["north", "south", "west"], n_rows),
        "day": days.strftime("%Y-%m-%d"),
        "note": [" ".join([*rng.choice(WORDS, 4), *rng.choice(words, 3)]) for words in own],
        "genres": ["|".join(rng.permutation(GENRES)[: rng.integers(1, 4)]) for _ in classes],
        "embedding": list(rng.normal(1, size=(n_rows, 8)) + 0.5 * classes[:, None]),
        "label": np.array(["red", "green", "blue"])[classes],
    }
    frame = pd.DataFrame(columns)
    for row, name in enumerate(frame.columns[1:-1], 3):
        frame.loc[row, name] = None
    return frame
