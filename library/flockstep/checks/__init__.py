"""Runs a submitted feature, and checks it. Start reading at `run`.

This process:      run, confined, folds, freezing
A confined child:  inside, behaviour, blame, labels
Both:              output, wording

A server's runner gives each run a child process. `in_process` is the runner for one's own code.
"""
