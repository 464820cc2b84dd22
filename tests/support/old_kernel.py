"""`python -m tests.support.old_kernel ARGUMENTS` is `flockstep ARGUMENTS` where the kernel has no
Landlock, seccomp, pidfd or fork. So are the processes that it starts. Spawning still works."""

import errno
import os
import sys

import pyseccomp as seccomp

CLONE_VM, PR_SET_SECCOMP = 0x100, 22
MISSING = ("landlock_create_ruleset", "landlock_restrict_self", "seccomp", "pidfd_open", "clone3")

if __name__ == "__main__":
    rules, absent = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.ENOSYS)
    for name in (*MISSING, "fork"):
        rules.add_rule(absent, name)
    rules.add_rule(absent, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_VM, 0))
    rules.add_rule(absent, "prctl", seccomp.Arg(0, seccomp.EQ, PR_SET_SECCOMP))
    rules.load()
    os.execv(sys.executable, [sys.executable, "-P", "-m", "flockstep_platform", *sys.argv[1:]])
