"""Small made-up tables whose truth the tests know."""

import numpy as np
import pandas as pd


def houses(rows=400, seed=0):
    """`price` follows width x depth, the district and age. `noise` and `colour` say nothing."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "width": rng.uniform(5, 20, rows).round(2),
            "depth": rng.uniform(5, 20, rows).round(2),
            "age": rng.integers(0, 80, rows),
            "district": rng.choice(["harbour", "hill", "mill", "park"], rows),
            "colour": rng.choice(["red", "white", "blue"], rows),
            "noise": rng.normal(size=rows).round(4),
        }
    )
    premium = table["district"].map({"harbour": 120, "hill": 60, "mill": -60, "park": 0})
    price = 400 + table["width"] * table["depth"] + premium - 2 * table["age"]
    return table.assign(price=(price + rng.normal(0, 40, rows)).round(1))


def feature_source(input, transformer="None", name=None):
    return (
        "import numpy as np\nfrom flockstep import Feature\n\n"
        f"feature = Feature({input!r}, {transformer}, name={name!r})\n"
    )


AREA = feature_source(["width", "depth"], 'lambda t: t["width"] * t["depth"]', "Area")
