"""A release's loss on unseen rows, beside that of stock tools.

    python -m benchmarks.quality DATA_FOLDER [FOLDER...] [--results DIR] [--peers-python PATH]
        [--tables NAME...] [--contenders NAME...]

Each table is shuffled. A contender learns from three quarters, on one thread, and is scored on
the rest by squared error or log loss. Its processor seconds include start-up, predicting and
child processes.

Eight tables come from DATA_FOLDER. Each further FOLDER holds NAME.csv files whose last column is
the target. That is read as classes if it is text or has two values.

`flockstep` runs create, release and predict, and `scout` adds `suggest --submit`.
`scout-features` gives Scout's accepted features to the stock LightGBM, as `openfe` does its own.
`autogluon` and `openfe` need an environment of their own:

    pip install autogluon.tabular==1.6.3 lightgbm catboost xgboost-cpu openfe==0.0.12

The peers' results are kept in --results and shown by every later run. Delete one to repeat it.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.quality.contenders import CONTENDERS, PEERS, measure
from benchmarks.quality.processes import Failed
from benchmarks.quality.report import print_report
from benchmarks.quality.results import Result, keep, kept
from benchmarks.quality.tables import PUBLIC, Table, own_table, public_table


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("folders", type=Path, nargs="*", help="folders of further tables")
    parser.add_argument("--results", type=Path, help="a folder that keeps the peers' results")
    parser.add_argument(
        "--peers-python", type=Path, default=sys.executable, help="has AutoGluon and OpenFE"
    )
    parser.add_argument("--tables", nargs="+", help="names of tables or of FOLDERs, or `public`")
    parser.add_argument(
        "--contenders",
        nargs="*",
        choices=CONTENDERS,
        default=["lightgbm", "flockstep"],
        help="default: lightgbm flockstep. With none, only kept results are shown",
    )
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}")
    if not options.peers_python.is_file():
        parser.error(f"there is no Python at {options.peers_python}")
    known = {"public", *PUBLIC}
    for folder in options.folders:
        if not (names := [path.stem for path in folder.glob("*.csv")]):
            parser.error(f"there are no CSV files in {folder}")
        known |= {folder.name, *names}
    if unknown := set(options.tables or []) - known:
        parser.error(f"no table is called {min(unknown)}")
    return options


def chosen_tables(options: argparse.Namespace) -> list[tuple[str, list[Table]]]:
    """The public tables and then each folder's, under their titles."""

    def chosen(group: str, name: str) -> bool:
        return not options.tables or group in options.tables or name in options.tables

    public = [public_table(options.data, name) for name in PUBLIC if chosen("public", name)]
    groups = [("public", public)]
    for folder in options.folders:
        paths = [path for path in sorted(folder.glob("*.csv")) if chosen(folder.name, path.stem)]
        groups.append((folder.name, [own_table(path) for path in paths]))
    return groups


def results_on(table: Table, options: argparse.Namespace) -> dict[str, Result]:
    """Kept results and new ones. A contender that fails has none."""
    found = {}
    for name in CONTENDERS:
        keeping = options.results and name in PEERS
        if keeping and (earlier := kept(options.results, name, table)):
            found[name] = earlier
        elif name in options.contenders:
            try:
                found[name] = measure(name, table, options.peers_python.absolute())
            except Failed as error:
                print(f"{name} on {table.name}: FAILED. {error}", file=sys.stderr)
                continue
            print(f"{name} on {table.name}: {found[name].seconds:.0f} s", file=sys.stderr)
            if keeping:
                keep(options.results, name, table, found[name])
    return found


def main() -> None:
    options = parse_options()
    failed = []
    for title, tables in chosen_tables(options):
        results = {table.name: results_on(table, options) for table in tables}
        print_report(title, results)
        for table, found in results.items():
            failed += [f"{name} on {table}" for name in options.contenders if name not in found]
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
