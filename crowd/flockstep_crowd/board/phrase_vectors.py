"""The embeddings of a round's phrases. Each is stored, so that it is computed only once."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from flockstep.embedding_models import RECIPE
from flockstep_crowd.methods.language.embedding import embed_phrases
from flockstep_crowd.methods.language.vectors import Vectors, unit
from flockstep_crowd.models import Phrase, PhraseVector, Round

_STORED = "<f2"


class RoundVectors:
    """A round's stored embeddings, and those that one job computes."""

    def __init__(self, round: Round) -> None:
        self.model = round.study.embedding_model
        stored = list(PhraseVector.objects.filter(phrase__round=round))
        self.saved = {one.phrase_id: one.key for one in stored}
        self.known = {one.key: bytes(one.vector) for one in stored}

    def of(
        self, texts: Sequence[str], progress: Callable[[float], None] = lambda _: None
    ) -> Vectors:
        keys = [self._key(text) for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self.known}
        if new:
            vectors = embed_phrases(list(new.values()), progress, model=self.model)
            self.known.update(zip(new, (v.astype(_STORED).tobytes() for v in vectors), strict=True))
        return unit(np.array([np.frombuffer(self.known[key], _STORED) for key in keys], np.float32))

    def save(self, phrases: Sequence[Phrase], texts: Sequence[str]) -> None:
        """`texts` are what was embedded for each phrase. Needs a transaction."""
        keys = zip(phrases, map(self._key, texts), strict=True)
        PhraseVector.objects.bulk_create(
            [
                PhraseVector(phrase=phrase, key=key, vector=self.known[key])
                for phrase, key in keys
                if self.saved.get(phrase.pk) != key
            ],
            update_conflicts=True,
            unique_fields=["phrase"],
            update_fields=["key", "vector"],
            batch_size=1000,
        )

    def _key(self, text: str) -> str:
        return hashlib.sha256(repr((RECIPE, self.model, text)).encode()).hexdigest()[:32]
