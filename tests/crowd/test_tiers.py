"""A tally orders the whole queue at once, and each vote moves one slot. Both follow one rule."""

import json

import numpy as np
import pandas as pd
import pytest

from flockstep_crowd.labelling.counting import count_votes
from flockstep_crowd.labelling.tiers import tiers_of
from flockstep_crowd.models import Question, Slot, Study
from flockstep_crowd.studies.slots import tier_of

RELIABILITY = dict(enumerate([None, 0.3, 0.55, 0.8, 0.87, 0.93, 0.99]))


@pytest.mark.parametrize("seed", range(12))
def test_every_slot_gets_the_tier_that_its_own_votes_would_give_it(seed):
    rng = np.random.default_rng(seed)
    study = Study(max_items=280, max_votes=[1, 2, 4, 7][seed % 4], hidden_rows=[5, 50])
    question = Question(study=study, options=list("abcd") if seed % 3 else [], unlikely=seed == 7)
    question.status = "dropped" if seed == 11 else "asked"
    answers, slots, labels, expected = question.answers, [], [], []
    for n in range(300):
        slot = Slot(id=n, row=n, order=n, skips=int(rng.choice([0] * 9 + [3])))
        slot.gold = answers[0] if rng.random() < 0.05 else ""
        leaning = rng.dirichlet([0.3] * len(answers))
        if rng.random() < 0.6:
            slot.model_chances = dict(zip(answers, leaning.tolist(), strict=True))
            slot.model_answer = answers[leaning.argmax()] if leaning.max() > 0.9 else ""
        people = rng.permutation(len(RELIABILITY))[: rng.integers(6)].tolist()
        said = rng.choice(answers, len(people), p=leaning).tolist()
        slots.append(vars(slot) | {"chances": json.dumps(slot.model_chances)})
        labels += [(n, *vote) for vote in zip(people, said, strict=True)]
        expected.append(tier_of(study, question, slot, said, [RELIABILITY[p] for p in people]))
    labels = pd.DataFrame(labels, columns=["slot", "person", "answer"])
    count = count_votes(question, pd.DataFrame(slots), labels)
    assert tiers_of(count, RELIABILITY).tolist() == expected
