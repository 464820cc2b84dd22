import ctypes
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest

from flockstep.compute.openmp import needing_openmp
from flockstep.eng import make_multi_lagger
from flockstep.errors import InputError
from flockstep.packages import importable_versions, imported_versions


def test_what_features_import_is_pinned_by_the_name_that_pip_knows():
    sources = [
        "import re, numpy, ballet.eng\ndef parse(text):\n    from dateutil.parser import parse",
        "import importlib\nimportlib.import_module('PIL.Image')",
        "try:\n    import not_installed\nexcept ImportError:\n    'import segno'",
    ]
    assert imported_versions(sources) == {n: version(n) for n in ("pillow", "python-dateutil")}


def test_packages_are_listed_by_the_name_to_import():
    listed = importable_versions()
    assert listed["sklearn"] == version("scikit-learn")
    assert "flockstep_platform" not in listed


@pytest.mark.parametrize(
    ("library", "cure"), [("libgomp.so.1", "apt install libgomp1"), ("libomp.dylib", "brew")]
)
def test_a_missing_openmp_names_its_cure(library, cure, tmp_path):
    with pytest.raises(InputError, match=cure), needing_openmp():
        ctypes.CDLL(str(tmp_path / library))


def test_another_missing_library_keeps_its_own_error(tmp_path):
    with pytest.raises(OSError, match="libother"), needing_openmp():
        ctypes.CDLL(str(tmp_path / "libother.so"))


def test_lags_of_a_series_lie_side_by_side():
    lags = make_multi_lagger([1, 2]).fit_transform(pd.Series([10, 20, 30, 40]))
    np.testing.assert_array_equal(lags, [[np.nan, np.nan], [10, np.nan], [20, 10], [30, 20]])
