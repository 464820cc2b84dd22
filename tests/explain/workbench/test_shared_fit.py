"""The workbench reads the one stored fit that verdicts and the leaderboard use."""

from concurrent.futures import ThreadPoolExecutor

from flockstep.model import quick
from flockstep.model.quick import fit_design
from flockstep_explain.workbench import bench
from flockstep_features.stored import fits
from flockstep_features.stored.designs import design_of
from flockstep_features.stored.values import load_accepted
from flockstep_platform.projects.store import load_problem
from flockstep_platform.storage.files import delete_folder
from tests.support.tables import houses


def forget_fits(project):
    for folder in ("scores", "baseline-fit"):
        delete_folder(f"{project.folder}/{folder}")
    bench._load.cache_clear()


def test_the_fit_outlives_another_set_s_and_is_made_again_if_lost(make_project, workbench_of):
    project = make_project(houses(200))
    before = workbench_of(project).json("effects/")
    others = load_accepted(project)[1][1:]
    fits.reference_of(project, others, design_of(project, others))
    bench._load.cache_clear()
    assert bench.open_bench(project) is not None

    forget_fits(project)
    assert bench.open_bench(project) is None
    assert workbench_of(project).json("effects/") == before


def test_jobs_that_want_one_fit_at_once_make_it_once(make_project, monkeypatch):
    project, made = make_project(houses(200)), []
    accepted, problem = load_accepted(project)[1], load_problem(project)
    design = design_of(project, accepted)
    forget_fits(project)
    # Other threads can't see into the test's transaction.
    monkeypatch.setattr(fits, "_accepted_stem", lambda _: "none")
    monkeypatch.setattr(fits, "load_problem", lambda _: problem)
    monkeypatch.setattr(quick, "fit_design", lambda *a: made.append(1) or fit_design(*a))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: fits.reference_of(project, accepted, design), range(3)))
    assert len(made) == 1
