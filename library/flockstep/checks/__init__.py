"""Runs a submitted feature confined, and checks it. Start reading at `run`.

This process:      run, confined, folds, freezing
A confined child:  inside, behaviour, blame, labels
Both:              output, wording
"""
