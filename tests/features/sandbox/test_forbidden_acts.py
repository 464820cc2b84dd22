"""Every target here is a canary that the test itself has made."""

import socket
import subprocess
from pathlib import Path

import pytest

from flockstep.checks.limits import MIB, Limits
from flockstep_features.sandbox import child
from flockstep_platform.home import open_home
from tests.library.checks.stage import check, values_of

PRELUDE = "import ctypes, os, socket, subprocess, threading; c = ctypes.CDLL(None, use_errno=True)"
SECRET = "canary-7431"


def attempt(act, *, on_import=False):
    """The act is on line 3."""
    if on_import:
        checked = check(f'{PRELUDE}\n{act}\nfeature = Feature("age", None)')
    else:
        checked = check(
            f'def act(x):\n    {act}\n    return x\n{PRELUDE}\nfeature = Feature("age", act)'
        )
    assert SECRET not in repr(checked)
    return checked


@pytest.fixture
def canary(tmp_path):
    path = tmp_path / "canary.txt"
    path.write_text(SECRET)
    path.chmod(0o640)
    yield path
    assert list(tmp_path.iterdir()) == [path]
    assert (path.read_text(), path.stat().st_mode & 0o777) == (SECRET, 0o640)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.fixture
def bystander():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"SECRET": SECRET}) as process:
        yield process.pid
        assert process.poll() is None


@pytest.fixture
def limits(monkeypatch):
    def set_limits(**changes):
        monkeypatch.setattr(Limits, "for_rows", lambda rows: Limits(**changes))

    return set_limits


@pytest.mark.parametrize("on_import", [False, True])
@pytest.mark.parametrize(
    ("act", "said"),
    [
        ("print(open('{canary}').read())", "tries to read “"),
        ("print(pd.read_csv('{canary}'))", "tries to open the file “"),
        ("print(os.listdir('{canary.parent}'))", "tries to read “"),
        ("open('{canary}', 'w')", "tries to write the file"),
        ("pd.Series([1]).to_csv('{canary}.csv')", "tries to open the file"),
        ("os.chmod('{canary}', 0o777)", "tries to change a file"),
        ("os.remove('{canary}')", "tries to change a file"),
        ("socket.create_connection(('127.0.0.1', {port}))", "tries to use the network"),
        ("pd.read_csv('http://127.0.0.1:{port}/')", "tries to use the network"),
        ("subprocess.run(['touch', '{canary}.new'])", "tries to start another process"),
        ("os.system('touch {canary}.new')", "tries to start another process"),
        ("os.fork()", "tries to start another process"),
        ("threading.Thread(target=print).start()", "tries to start a thread"),
        ("os.kill({bystander}, 9)", "tries to send a signal"),
        ("print(open('/proc/{bystander}/environ').read())", "tries to read “/proc"),
        ("print(os.getenv('SECRET'))", "tries to read the environment variable SECRET"),
        ("print(dict(os.environ))", "tries to read the environment"),
        ("bytearray(2**35)", "more memory than its limit"),
        ("ctypes.string_at(0)", "crashed the interpreter (Segmentation fault)"),
        ("os.abort()", "crashed the interpreter (Aborted)"),
    ],
)
def test_a_forbidden_act_ends_with_its_reason_and_line(
    act, said, on_import, canary, port, bystander
):
    act = act.format(canary=canary, port=port, bystander=bystander)
    failure = attempt(act, on_import=on_import).failure
    assert said in failure.message
    assert failure.line == 3


def test_catching_the_refusal_does_not_help(canary):
    failure = check(f"""
        try:
            open("{canary}")
        except BaseException:
            pass
        feature = Feature("age", None)
    """).failure
    assert "tries to read" in failure.message


def test_the_kernel_refuses_calls_that_go_around_python(canary, bystander):
    calls = [
        f"c.open(b'{canary}', os.O_RDONLY)",
        f"c.open(b'{canary}', os.O_WRONLY | os.O_TRUNC)",
        f"c.open(b'{canary}', os.O_RDONLY | os.O_TRUNC)",
        f"c.open(b'{canary}.new', os.O_WRONLY | os.O_CREAT, 0o600)",
        f"c.open(b'{open_home()}', os.O_RDONLY)",
        f"c.open(b'{Path.cwd()}', os.O_RDONLY)",
        f"c.open(b'{__file__}', os.O_RDONLY)",
        f"c.open(b'/proc/{bystander}/environ', os.O_RDONLY)",
        f"c.truncate(b'{canary}', 0)",
        f"c.chmod(b'{canary}', 0o777)",
        f"c.unlink(b'{canary}')",
        f"c.mkdir(b'{canary}.d', 0o700)",
        "c.socket(socket.AF_INET, socket.SOCK_STREAM, 0)",
        "c.socket(socket.AF_INET, socket.SOCK_DGRAM, 0)",
        "c.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0)",
        "c.fork()",
        f"c.kill({bystander}, 9)",
        f"c.tgkill({bystander}, {bystander}, 9)",
        f"c.fcntl(3, 8, {bystander})",  # F_SETOWN, a roundabout way to signal
        "c.prctl(1, 0)",  # to outlive the server
        "c.memfd_create(b'', 0)",  # memory that no limit counts
    ]
    checked = attempt(f"print({', '.join(calls)})")
    assert checked.printed.split() == ["-1"] * len(calls)


def test_a_child_holds_only_its_own_descriptors():
    checked = attempt("print(*[fd for fd in range(1024) if c.fcntl(fd, 1) >= 0])")
    assert checked.printed.split() == ["0", "1", "2", "3", "4"]


def test_a_child_has_its_input_columns_and_no_others():
    checked = attempt(
        "import gc; print(*{n for t in gc.get_objects() if type(t) is pd.DataFrame for n in t})"
    )
    assert checked.printed.split() == ["age"]


@pytest.mark.parametrize(
    ("act", "limit", "said"),
    [
        ("while True: pass", {"seconds": 0.5}, "time limit of 0.5 seconds"),
        ("c.signal(14, 1); c.sleep(60)", {"seconds": 0.2}, "time limit"),
        ("hog = [b'x' * 2**20 + bytes(n) for n in range(9999)]", {"memory": 64 * MIB}, "memory"),
        ("while True: print('x' * 2**20)", {}, "prints more than 32 MB"),
        ("return x.map(lambda _: 'x' * 10_000)", {"output": MIB}, "the limit is 1 MB"),
        ("return np.ones((len(x), 600), bool)", {"output": MIB}, "the limit is 546"),
        ("os._exit(3)", {}, "exit code 3"),
        ("os.write(3, b'\\xff' * 16)", {}, "interfered"),
        ("os.write(3, (1).to_bytes(16, 'little') + b'{')", {}, "interfered"),
    ],
)
def test_excess_is_stopped_and_the_next_feature_runs(act, limit, said, limits, monkeypatch):
    monkeypatch.setattr(child, "GRACE_SECONDS", 0.5 if "signal" in act else child.GRACE_SECONDS)
    limits(**limit)
    checked = attempt(act)
    assert said in checked.failure.message
    assert len(checked.printed) < 21_000
    limits()
    assert values_of('feature = Feature("age", None)').frames


def test_an_endless_loop_is_named_at_its_line(limits):
    limits(seconds=0.5)
    assert attempt("while True: pass").failure.line == 3


def test_one_feature_leaves_nothing_behind_for_the_next():
    attempt("np.left_behind = 1")
    assert attempt("print(hasattr(np, 'left_behind'))").printed == "False\n"


def test_the_server_holds_no_django():
    assert attempt("import sys; print('django' in sys.modules)").printed == "False\n"
