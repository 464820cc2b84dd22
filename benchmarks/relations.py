"""How long each view of how features relate takes to compute, and then to open.

    python -m benchmarks.relations [DATA_FOLDER] [--rows 3000 300000]

Of the 50 columns, 10 are yes or no. Jobs run in this process, and pages are fetched with
Django's test client.
"""

import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.timing import print_table, seconds
from benchmarks.wide_tables import parse_arguments, wide_table


def measure(n_rows, data, home, client, owner):
    from django.urls import reverse

    from flockstep_explain.relations.job_kinds import RELATE
    from flockstep_explain.relations.models import View
    from flockstep_explain.relations.pages import url_name
    from flockstep_platform.jobs.runner import finish
    from flockstep_platform.projects.creation import create_project
    from flockstep_platform.tables.schema import Setup

    path = home / f"{n_rows}.parquet"
    table = wide_table(n_rows, data)
    flags = {name: table[name] + 2 * table["target"] > 1 for name in table.columns[-10:]}
    table.assign(**flags).to_parquet(path)
    project = create_project(name=f"rows-{n_rows}", path=path, setup=Setup("target"), owner=owner)
    for label, name in [
        *((view.label, url_name(view)) for view in View),
        ("Vocabulary", "vocabulary"),
    ]:
        url = reverse(name, args=[project.slug])
        assert client.get(url).status_code == 200
        jobs = project.jobs.filter(kind=RELATE.name, status="queued")
        job = "none"
        if jobs.exists():
            job = f"{seconds(lambda jobs=jobs: finish(jobs), repeats=1):.2f} s"
        page = seconds(lambda url=url: client.get(url), repeats=7)
        size = len(client.get(url).content)
        yield label, f"{n_rows:,}", job, f"{1000 * page:.0f} ms", f"{size / 1000:.0f} kB"
    assert not project.jobs.filter(status="failed").exists()


def main():
    arguments = parse_arguments(ArgumentParser(description=__doc__))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FLOCKSTEP_HOME"] = folder
        os.environ["DJANGO_SETTINGS_MODULE"] = "flockstep_platform.settings"
        import django
        from django.core.management import call_command
        from django.test import Client

        django.setup()
        call_command("migrate", verbosity=0)
        from flockstep_platform.models import User

        owner, client = User.objects.create_user("owner"), Client(SERVER_NAME="localhost")
        client.force_login(owner)
        rows = (
            row
            for n_rows in arguments.rows
            for row in measure(n_rows, arguments.data, Path(folder), client, owner)
        )
        print_table(["View", "Rows", "Job", "Page", "Page size"], rows)


if __name__ == "__main__":
    main()
