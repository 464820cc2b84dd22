"""Confine this process irreversibly: rlimits, Landlock for files, and seccomp for system calls."""

import errno
import fcntl
import os
import resource
import termios
from pathlib import Path

import nono_py
import pyseccomp

# Every other system call fails with EPERM. There is no way here to make a socket, a process
# or a thread, to signal another process, or to change a file's metadata. libseccomp knows each
# architecture's numbers, skips the names that one lacks, and kills on a foreign ABI.
ALLOWED = (
    # Descriptors that are already open
    *("read", "readv", "pread64", "write", "writev", "lseek", "close", "dup", "dup2", "dup3"),
    *("pipe", "pipe2", "poll", "ppoll", "select", "pselect6"),
    # Files, as far as Landlock lets them be opened
    *("stat", "lstat", "fstat", "newfstatat", "statx", "access", "faccessat", "faccessat2"),
    *("readlink", "readlinkat", "getdents64", "getcwd"),
    # Memory
    *("brk", "mmap", "munmap", "mremap", "mprotect", "madvise", "futex"),
    # Its own signals
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("alarm", "setitimer", "getitimer"),
    # Time and randomness
    *("clock_gettime", "clock_getres", "gettimeofday", "time", "times", "getrusage"),
    *("nanosleep", "clock_nanosleep", "sched_yield", "getrandom"),
    # Information about itself
    *("getpid", "gettid", "getppid", "getuid", "geteuid", "getgid", "getegid", "getrlimit"),
    *("uname", "sysinfo", "sched_getaffinity", "getcpu", "exit", "exit_group"),
)
# Landlock checks O_TRUNC only from Linux 6.2, so the filter refuses it too.
OPEN_FLAGS_ARGUMENT = {"open": 1, "openat": 2}
FCNTL_COMMANDS = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC)
IOCTL_REQUESTS = (termios.FIOCLEX, termios.FIONCLEX)


def confine(readable: list[str], memory: int) -> None:
    """Call this in a fresh child, while it has one thread."""
    Path("/proc/self/oom_score_adj").write_text("1000")  # killed first if memory runs out
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    _limit(resource.RLIMIT_AS, pages * resource.getpagesize() + memory)
    _limit(resource.RLIMIT_NOFILE, 64)
    _limit(resource.RLIMIT_FSIZE, 0)
    _limit(resource.RLIMIT_CORE, 0)
    _restrict_files(readable)
    _restrict_system_calls()


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _restrict_files(readable: list[str]) -> None:
    allowed = nono_py.CapabilitySet()
    for path in (*readable, "/proc/self/maps"):
        allow = allowed.allow_path if Path(path).is_dir() else allowed.allow_file
        allow(path, nono_py.AccessMode.READ)
    allowed.allow_file(os.devnull, nono_py.AccessMode.READ_WRITE)
    nono_py.apply_landlock(allowed)


def _restrict_system_calls() -> None:
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))

    def allow_when(name: str, position: int, value: int) -> None:
        rules.add_rule(pyseccomp.ALLOW, name, pyseccomp.Arg(position, pyseccomp.EQ, value))

    for name in ALLOWED:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(pyseccomp.ALLOW, name)
    for name, position in OPEN_FLAGS_ARGUMENT.items():
        keeps_contents = pyseccomp.Arg(position, pyseccomp.MASKED_EQ, os.O_TRUNC, 0)
        writes = pyseccomp.Arg(position, pyseccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)
        rules.add_rule(pyseccomp.ALLOW, name, keeps_contents)
        rules.add_rule(pyseccomp.ALLOW, name, writes)  # Landlock allows that for /dev/null alone
    for command in FCNTL_COMMANDS:
        allow_when("fcntl", 1, command)
    for request in IOCTL_REQUESTS:
        allow_when("ioctl", 1, request)
    allow_when("prlimit64", 2, 0)  # reading limits, never setting them
    allow_when("tgkill", 0, os.getpid())  # abort() and raise()
    rules.load()
