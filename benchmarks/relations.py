"""How long each view of how features relate takes to compute, and then to open, in wall time.

    python -m benchmarks.relations [DATA_FOLDER] [--rows 3000 300000]

Of the 50 columns, 10 are yes or no. A small table is run first, which pays for the imports.
"""

from argparse import ArgumentParser

from benchmarks.timing import print_table, seconds
from benchmarks.wide_projects import temporary_site
from benchmarks.wide_tables import parse_arguments, wide_table


def measure(site, n_rows, data):
    """Each view's label, with the time of its job and of its page."""
    from django.urls import reverse

    from flockstep_explain.structure.job_kinds import RELATE
    from flockstep_explain.structure.models import View
    from flockstep_explain.structure.pages import url_name
    from flockstep_platform.jobs.runner import finish

    table = wide_table(n_rows, data)
    flags = {name: table[name] + 2 * table["target"] > 1 for name in table.columns[-10:]}
    project = site.fitted_project(table.assign(**flags))
    jobs = project.jobs.filter(kind=RELATE.name)

    def times(name):
        url = reverse(name, args=[project.slug])
        assert site.client.get(url).status_code == 200
        waiting = jobs.filter(status="queued").exists()
        job = f"{seconds(lambda: finish(jobs), repeats=1):.2f} s" if waiting else "none"
        assert not jobs.filter(status="failed").exists()
        return job, f"{1000 * seconds(lambda: site.client.get(url), repeats=7):.0f} ms"

    names = {view.label: url_name(view) for view in View} | {"Vocabulary": "vocabulary"}
    return {label: times(name) for label, name in names.items()}


def main():
    arguments = parse_arguments(ArgumentParser(description=__doc__), rows=(3_000, 300_000))
    with temporary_site() as site:
        views = measure(site, 101, arguments.data)
        sizes = [measure(site, n_rows, arguments.data) for n_rows in arguments.rows]
    header = [f"{what}, {n_rows:,} rows" for what in ("Job", "Page") for n_rows in arguments.rows]
    rows = ([view, *(size[view][i] for i in (0, 1) for size in sizes)] for view in views)
    print_table(["View", *header], rows)


if __name__ == "__main__":
    main()
