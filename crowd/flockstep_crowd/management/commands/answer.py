import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from flockstep.errors import InputError
from flockstep.tables.schema import ReadOptions
from flockstep_platform.command_line import add_read_options, existing_path
from flockstep_platform.management.base import FlockstepCommand

SECONDS_BETWEEN_NOTES = 10


class Command(FlockstepCommand):
    help = (
        "Have a model answer a yes/no question about each text or picture, with no labels. Prints "
        "the table with a chance column: the probability of yes, or empty where there is no item."
    )
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "data", type=existing_path, help="a table, or a ZIP or folder of pictures"
        )
        parser.add_argument(
            "--column", required=True, metavar="COL", help="the texts, or the pictures' names"
        )
        parser.add_argument("--question", required=True, metavar="TEXT", help="in English")
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        import pandas as pd

        from flockstep.predicting.pictures import load_pictures, naming_column
        from flockstep.tables.archives import find_table, is_archive, open_archive
        from flockstep.tables.image_names import images_among
        from flockstep.tables.reading import find_column, read_table
        from flockstep.zero_shot import picture_bias, with_bias
        from flockstep_crowd.labelling.questions import clean_question
        from flockstep_crowd.methods.stand_ins.readers import check_language, local_reader

        data, column = options["data"], options["column"]
        question = clean_question(options["question"])
        with ExitStack() as stack:
            members = stack.enter_context(open_archive(data)) if is_archive(data) else []
            files = images_among(members)
            if files and not find_table(members):
                table = pd.DataFrame({column: [str(file.path) for file in files]})
            else:
                table = read_table(data, ReadOptions.among(options), as_text=True, expected=column)
            if "chance" in table.columns:
                raise InputError("The table already has a “chance” column. Rename or remove it.")
            cells = table[find_column(column, list(table.columns))]
            items = cells = cells[cells.str.strip() != ""]
            pictures = bool(naming_column(cells.to_frame("cells"), files))
            if pictures and not members:
                files = images_among(stack.enter_context(open_archive(data.parent)))
            if pictures:
                items = load_pictures(column, cells.tolist(), files)
        reader = local_reader(pictures=pictures)
        if reader is None:
            raise InputError("The model for such items is turned off: its variable says “none”.")
        check_language(reader, question)
        table["chance"] = float("nan")
        if len(items):
            self.note(f"Asking {reader.name} about {len(items):,} items. They are model-labelled.")
            yes = reader.chances(question, items.tolist(), self._reporter())["yes"]
            yes = with_bias(yes, picture_bias(yes)) if pictures else yes
            table.loc[cells.index, "chance"] = yes.round(6).to_numpy()
        self.stdout.write(table.to_csv(index=False, lineterminator="\n"))

    def _reporter(self) -> Callable[[float], None]:
        last = time.monotonic()

        def report(done: float) -> None:
            nonlocal last
            if time.monotonic() - last > SECONDS_BETWEEN_NOTES:
                last = time.monotonic()
                self.note(f"{done:.0%} done")

        return report
