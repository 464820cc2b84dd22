"""Runs a submitted feature, and checks it. Start reading at `run`.

In the calling process:      run, confined, folds, later_rows, freezing
In the sandboxed child:      inside, behaviour, same_everywhere, elsewhere, blame, labels, watch
In both:                     output, wording

A *runner* executes feature code. The server's runner gives each run a sandboxed child process.
`in_process` is the runner for a user's own code, and has no sandbox.
"""
