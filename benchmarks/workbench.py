"""ICE against scikit-learn's brute method, and the workbench's pages as the table grows.

    python -m benchmarks.workbench [DATA_FOLDER] [--rows 3000 300000] [--ice-rows 30000]

ICE: the same model, rows and 50-point grid, in CPU time on one thread. Ours includes reading the
model and encoding the rows. Pages: the server's wall time for a request, once the model is loaded.
"""

import itertools
import time
import timeit
import warnings
from argparse import ArgumentParser

import lightgbm as lgb
import numpy as np
from sklearn.inspection import partial_dependence
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table, seconds
from benchmarks.wide_projects import temporary_site
from benchmarks.wide_tables import as_matrix, parse_arguments, wide_table
from flockstep.model.forest.explainer import explainer_for

POINTS = 50


def compare_ice(n_rows, data):
    """On the number that the model splits most, which is the hardest for the kernel."""
    matrix, y, categories = as_matrix(wide_table(n_rows, data))
    model = lgb.LGBMRegressor(n_estimators=100, max_depth=6, n_jobs=1, verbose=-1)
    model.fit(matrix, y, categorical_feature=categories)
    column = next(j for j in np.argsort(-model.feature_importances_) if j not in categories)
    start = time.process_time()
    brute = partial_dependence(
        model, matrix, [column], kind="both", method="brute", grid_resolution=POINTS
    )
    theirs = time.process_time() - start

    def ours():
        explainer = explainer_for(model.booster_.model_to_string())
        curves = explainer.ice_curves(matrix, [column], brute["grid_values"][0][:, None])[0]
        return curves.T, curves.mean(axis=1)

    curves, mean = ours()
    gap = max(np.abs(curves - brute["individual"]).max(), np.abs(mean - brute["average"]).max())
    taken = np.median(timeit.repeat(ours, timer=time.process_time, repeat=5, number=1))
    times = f"{theirs:.2f} s", f"{1000 * taken:.0f} ms", f"{theirs / taken:.0f}x"
    return f"{n_rows:,}", len(mean), *times, f"{gap:.0e}"


def prepare(site, n_rows, data):
    """A project's pages by name, each as a function of a number that defeats any cache."""
    from flockstep_explain.workbench.bench import open_bench
    from flockstep_explain.workbench.services import request_snapshot
    from flockstep_platform.jobs.runner import run_job

    project, owner = site.fitted_project(wide_table(n_rows, data)), site.owner
    job = seconds(lambda: run_job(request_snapshot(project=project, user=owner).pk), repeats=1)
    loading = seconds(lambda: open_bench(project), repeats=1)
    bench, root = open_bench(project), f"/p/{project.slug}/workbench"
    rows, column = bench.numbers(bench.fitted.sample), bench.columns["extra 0"].pk
    turns = np.linspace(0, 2 * np.pi, 40)

    def lasso(i):
        corners = np.column_stack([0.5 + (0.3 + i / 1000) * np.cos(turns), 0.5 + np.sin(turns)])
        return f"{root}/examples/?lasso={','.join(f'{number:.4f}' for number in corners.flat)}"

    pages = {
        "Effects": lambda i: f"{root}/",
        "One feature": lambda i: f"{root}/effects/{bench.features[i % 10].pk}/",
        "Examples": lambda i: f"{root}/examples/",
        "Lasso": lasso,
        "Filter": lambda i: f"{root}/examples/?where={column}:ge:{i / 100}",
        "One row": lambda i: f"{root}/examples/{rows[i]}/",
        "Quality": lambda i: f"{root}/quality/?threshold={i / 100}",
    }
    return pages, {"The job, once": job, "Loading its result, once": loading}


def compare_pages(site, sizes, data):
    projects, numbers = [prepare(site, n_rows, data) for n_rows in sizes], itertools.count()

    def request(address):
        start = time.perf_counter()
        response = site.client.get(address)
        assert b'class="chart"' in response.content, address
        return time.perf_counter() - start, len(response.content)

    for name in projects[0][0]:
        turns = [
            [request(pages[name](i)) for pages, _ in projects] for i in itertools.islice(numbers, 9)
        ]
        times, lengths = np.median(turns, axis=0).T
        cells = (
            f"{1000 * t:.0f} ms, {n / 1000:.0f} kB" for t, n in zip(times, lengths, strict=True)
        )
        yield name, *cells, f"{times[-1] / times[0]:.1f}"
    for name in projects[0][1]:
        yield name, *(f"{once[name]:.2f} s" for _, once in projects), ""


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--ice-rows", type=int, nargs="*", default=[3_000, 30_000])
    arguments = parse_arguments(parser, rows=(3_000, 300_000))
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        header = ["Rows", "Points", "scikit-learn", "Flockstep", "Ratio", "Largest difference"]
        print_table(header, (compare_ice(n, arguments.data) for n in arguments.ice_rows))
    with temporary_site() as site:
        header = ["View", *(f"{n:,} rows" for n in arguments.rows), "Ratio"]
        print_table(header, compare_pages(site, arguments.rows, arguments.data))


if __name__ == "__main__":
    main()
