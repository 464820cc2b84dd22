"""The `flockstep` program."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module

from flockstep.errors import InputError

USAGE = """\
usage: flockstep COMMAND [--help]

Projects
  create         Create a project from a table or a ZIP of images
  projects       Print the projects
  append         Add rows, as a new version of the table
  relate         Add a related table: events, undated rows or a lookup
  unrelate       Remove a related table
  positive       Choose the positive class
  versions       Print the versions of the data
  suggest        Have Scout search for features, and submit them
  submit         Submit feature files, and print their verdicts
  leaderboard    Print every feature's scores
  review         Print the features that wait for a reviewer
  decide         Accept, decline, keep, retire or restore a feature
  release        Freeze the accepted set and its model
  delete         Delete a project

Tools that need no project
  predict        Predict new rows with a release
  values         Compute feature files' values, and save them as CSV
  answer         Answer a yes/no question about texts or pictures, with no labels
  cluster        Cluster phrases by meaning
  aggregate      Turn people's votes into answers

The server
  serve          Run the web server and a worker
  worker         Run background jobs
  jobs           Print the jobs
  cancel         Cancel a job
  backup         Save the database and the files
  restore        Restore a backup
  resetpassword  Print a password reset link

Everything is stored in FLOCKSTEP_HOME (default: your data folder)."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    if sys.argv[1:] == ["--version"]:
        from importlib.metadata import version

        print(version("flockstep"))
        return

    command, *arguments = sys.argv[1:]
    if command == "help":
        command, arguments = arguments[0], ["--help"]

    # Collect garbage rarely. Otherwise a short command spends a third of its time scanning the
    # objects that imports create.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        if command == "predict":
            # Idle OpenBLAS threads busy-wait at start-up.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            import_module("flockstep_explain.releases.predict_command").main(arguments)
        else:
            _run_in_django(command, arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The pipe's reader, such as `head`, has quit; a normal exit would flush again.
        os._exit(141)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _run_in_django(command: str, arguments: list[str]) -> None:
    # Use Flockstep's settings even in a shell that is set up for another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "flockstep_platform.settings"
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    _stop_as_on_ctrl_c()
    try:
        execute_from_command_line(["flockstep", command, *arguments])
    except OperationalError as error:
        raise InputError(f"the database can't be used: {error}") from None


def _stop_as_on_ctrl_c() -> None:
    """Treat SIGTERM and SIGHUP as Ctrl-C, so that a command cleans up after those too."""
    for number in signal.Signals:
        is_ignored = signal.getsignal(number) == signal.SIG_IGN  # as `nohup` arranges
        if number.name in ("SIGTERM", "SIGHUP") and not is_ignored:
            signal.signal(number, signal.default_int_handler)
