import csv
from argparse import ArgumentParser
from typing import Any

from flockstep.tables.schema import ReadOptions
from flockstep_platform.command_line import add_read_options, existing_path
from flockstep_platform.management.base import FlockstepCommand


class Command(FlockstepCommand):
    help = (
        "Turn votes into answers, weighing people by their reliability. Prints "
        "item,answer,confidence; the answer is empty where votes are tied."
    )
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "votes", type=existing_path, help="a table of item,worker,vote or task,worker,label"
        )
        parser.add_argument("--item", default="", metavar="COL", help="what was voted on")
        parser.add_argument("--worker", default="", metavar="COL", help="who voted")
        parser.add_argument("--vote", default="", metavar="COL", help="what they said")
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from flockstep.tables.reading import read_table
        from flockstep_crowd.methods.votes.aggregation import aggregate
        from flockstep_crowd.methods.votes.vote_table import read_votes

        table = read_table(options["votes"], ReadOptions.among(options), as_text=True)
        votes = read_votes(table, options["item"], options["worker"], options["vote"])
        for note in votes.notes:
            self.note(note)
        consensus = aggregate(votes.items, votes.people, votes.answers)
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["item", "answer", "confidence"])
        writer.writerows(
            (item, consensus.answers[item], round(consensus.confidence[item], 4))
            if item in consensus.answers
            else (item, "", "")
            for item in votes.all_items
        )
