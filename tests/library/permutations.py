import numpy as np


def sklearn_permutations(n_rows, repeats, *, seed):
    """(rows, repeats): whose value each row gets in `permutation_importance(random_state=seed)`.

    It draws one seed for all columns, and applies each shuffle on top of the last.
    """
    rng = np.random.RandomState(np.random.RandomState(seed).randint(np.iinfo(np.int32).max + 1))
    shuffle, donors = np.arange(n_rows), [np.arange(n_rows)]
    for _ in range(repeats):
        rng.shuffle(shuffle)
        donors.append(donors[-1][shuffle])
    return np.stack(donors[1:], axis=1)
