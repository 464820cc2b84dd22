import numpy as np
import pandas as pd
import pytest

from flockstep_explain.vocabulary.loading import load_vocabulary, own_values
from flockstep_explain.workbench.reversing import usual_ends
from tests.support.features import judged
from tests.support.tables import feature_source, houses


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        (range(1, 11), (1, 10)),
        ([*range(1, 11), 998, 999], (1, 10)),
        ([-99, 1, 2, 3], (1, 3)),
        ([0, 1, 99], (0, 1)),
        ([1, 2, 3, 5], (1, 5)),
        ([1, 2, np.inf], (1, 2)),
    ],
)
def test_a_scales_ends_leave_out_far_values(values, ends):
    assert usual_ends(np.array(values, float)) == ends


def test_every_ordered_kind_is_reversed_into_a_readable_twin(make_project, workbench_of, accept):
    table, rng = houses(), np.random.default_rng(1)
    days, grade = rng.integers(0, 366, 400), rng.integers(1, 11, 400)
    table = table.assign(
        pool=rng.choice(["Yes", "No", None], 400),
        sold=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.r_[365, days[1:]], "D"),
        grade=np.r_[grade[:-1], 999_999],
        floors=rng.integers(1, 6, 400),
    )
    project = make_project(table, baseline=("pool", "sold", "grade", "district"))
    scaled = "from flockstep.eng.external import StandardScaler\n"
    accept(project, scaled + feature_source("floors", "StandardScaler()", "Scaled"))
    bench = workbench_of(project)

    def mended(name):
        feature = judged(project, bench.reversed(name))
        assert (feature.status, feature.twin_id) == ("declined", bench.feature(name))
        assert not load_vocabulary(project, [feature]).terms[0].columns  # shown by its own values
        return feature.name, own_values(project, feature).iloc[:, 0].dropna().tolist()

    assert mended("pool") == ("pool (reversed)", (table["pool"].dropna() == "No").tolist())
    assert mended("sold") == ("sold (days before 2020-12-31)", [0, *(365 - days[1:])])
    assert mended("grade")[1] == (11 - table["grade"]).tolist()
    assert mended("Scaled")[1] == (6 - table["floors"]).tolist()
    path = f"{bench.pages}effects/{bench.feature('district')}/reversed/"
    assert "no single scale" in bench.client.get(path, follow=True).content.decode()
