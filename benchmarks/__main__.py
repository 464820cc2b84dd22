"""Run the benchmarks behind docs/, each in a process of its own, and print their tables.

python -m benchmarks DATA_FOLDER [PAGE...]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

# By the page of docs/ that holds their figures.
BENCHMARKS = {
    "speed": [
        "interfaces --shapes small usual wide classes texts large",
        "studies",
        "busy_project",
        "busy_project tally --rows 10000",
    ],
    "measures": ["measures DATA", "refresh DATA", "gain DATA"],
    "verdicts": [
        "verdicts DATA",
        "verdicts DATA --part false-accepts --seed 1",
        "verdicts DATA --part formulas --trials 300 --seed 1",
        "verdicts DATA --part found --rows 3000 30000",
        "verdicts --part speed --rows 1000 30000",
        "verdicts --part memory --rows 250000 500000 1000000",
    ],
    "scout": ["scout", "quality DATA --contenders lightgbm scout-features"],
    "quality": ["quality DATA --contenders lightgbm flockstep scout"],
    "confinement": ["confinement"],
    "data": ["reading DATA"],
    "related-tables": ["aggregates DATA"],
    "workbench": ["workbench DATA"],
    "relations": ["relations DATA"],
    "releases": ["releases"],
    "crowd-methods": ["clustering DATA", "votes DATA", "stand_in DATA"],
    "crowd": ["crowd_hour DATA", "review_replay DATA"],
    "model-votes": ["label_savings DATA", "readers DATA"],
    "deployment": ["load", "faults", "faults --postgresql"],
}


def run(line: str, data: Path) -> bool:
    name, *arguments = [str(data) if word == "DATA" else word for word in line.split()]
    print(f"## python -m benchmarks.{line}\n", flush=True)
    start = time.perf_counter()
    status = subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode
    print(f"{'FAILED after' if status else 'Took'} {time.perf_counter() - start:.0f} s.\n")
    return not status


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("pages", nargs="*", help=f"default: all of {', '.join(BENCHMARKS)}")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}")
    if unknown := set(options.pages) - set(BENCHMARKS):
        parser.error(f"no page is called {min(unknown)}")
    failed = []
    for page in options.pages or BENCHMARKS:
        print(f"# docs/{page}.md\n")
        failed += [line for line in BENCHMARKS[page] if not run(line, options.data.resolve())]
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
