from argparse import ArgumentParser
from typing import Any

from flockstep.errors import InputError
from flockstep.tables.schema import ReadOptions
from flockstep_platform.command_line import add_read_options, existing_path
from flockstep_platform.management.base import FlockstepCommand


class Command(FlockstepCommand):
    help = "Cluster phrases by meaning. Prints the table with a cluster column (-1: unassigned)."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("phrases", type=existing_path, help="a table with a phrase in each row")
        parser.add_argument("--text", required=True, metavar="COL", help="the column of phrases")
        parser.add_argument("--by", metavar="COL", help="cluster each of its groups apart")
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        import numpy as np

        from flockstep.tables.reading import find_column, read_table
        from flockstep_crowd.methods.language.clustering import UNASSIGNED, cluster_phrases
        from flockstep_crowd.methods.language.embedding import embed_phrases

        reading = ReadOptions.among(options)
        table = read_table(options["phrases"], reading, as_text=True, expected=options["text"])
        if "cluster" in table.columns:
            raise InputError("The file already has a “cluster” column. Rename or remove it.")
        names = list(table.columns)
        texts = table[find_column(options["text"], names)].str.split().str.join(" ").to_numpy()
        groups = np.zeros(len(table), dtype=np.intp)
        if options["by"]:
            groups = table[find_column(options["by"], names)].str.strip().factorize()[0]

        written = np.flatnonzero(texts != "")
        self.note(f"Embedding {len(written):,} phrases…")
        vectors = embed_phrases(texts[written].tolist())
        clusters = np.full(len(table), UNASSIGNED)
        for group in np.unique(groups[written]):
            members = groups[written] == group
            clusters[written[members]] = cluster_phrases(vectors[members])
        self.stdout.write(table.assign(cluster=clusters).to_csv(index=False, lineterminator="\n"))
