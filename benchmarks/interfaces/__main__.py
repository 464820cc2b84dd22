"""python -m benchmarks.interfaces [--shapes small usual wide classes texts large]

For each shape of table, a project goes from its upload to its predictions three times: by cold
commands, on a real server with its worker, and in `Local`. docs/speed.md explains the rows.
"""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor

from benchmarks.interfaces.measuring import PARTS, measure
from benchmarks.interfaces.shapes import SHAPES
from benchmarks.timing import print_table


def main() -> None:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("data", nargs="?", help="not read: every input is generated")
    usual = [name for name in SHAPES if name != "large"]
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=usual)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    args = parser.parse_args()
    columns: dict[str, dict[str, str]] = {shape: {} for shape in args.shapes}
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # so `Local` always starts cold
        for shape, times in columns.items():
            for part in args.only:
                times |= fresh.submit(measure, shape, part, cpu=args.cpu).result()
    steps = columns[args.shapes[0]]
    rows = ([step, *(times[step] for times in columns.values())] for step in steps)
    print_table(["Seconds", *columns], rows)


main()
