"""A column that completes the target is found among many, whatever their gaps and offsets."""

import numpy as np
import pytest

from flockstep.model.design import Column
from flockstep.tables.schema import Task
from flockstep.verdicts.identities import Identities
from tests.library.problems import problem_of


@pytest.mark.parametrize("combine", [np.add, np.multiply])
@pytest.mark.parametrize("seed", range(5))
def test_only_the_two_terms_of_the_target_have_a_partner(combine, seed):
    rng = np.random.default_rng(seed)
    table = dict(zip("abcdef", rng.lognormal(size=(6, 500)), strict=True))
    y = combine(table["b"], table["e"])
    if combine is np.add:
        table["e"] = table["e"] + 1.7e9  # as a timestamp would be
    for values in table.values():
        values[rng.random(500) < 0.2] = np.nan
    table |= {"constant": np.full(500, 0.1), "empty": np.full(500, np.nan)}
    identities = Identities(problem_of(y, Task.NUMERIC), table)
    found = {name: identities.partner(Column((x,), categorical=False)) for name, x in table.items()}
    assert found == dict.fromkeys(table) | {"b": "e", "e": "b"}
