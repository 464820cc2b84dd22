"""A made-up table whose honest `distance` is strong enough to be flagged as a leak."""

import numpy as np
import pandas as pd

from tests.support.tables import feature_source

FARE = feature_source(["distance", "rate"], "lambda t: t.distance * t.rate", "Fare")


def rides(rows=400):
    rng = np.random.default_rng(0)
    distance, rate = rng.uniform(1, 30, rows), rng.uniform(1.7, 2.3, rows)
    price = distance * rate + rng.normal(0, 0.8, rows)
    return pd.DataFrame({"distance": distance, "rate": rate, "price": price})
