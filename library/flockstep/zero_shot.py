"""Answer a yes/no question with a zero-shot model, for studies and for releases.

Each function returns a row for each item, and a column of probabilities for each answer.
"""

import hashlib
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.errors import ModelUnavailable
from flockstep.pretrained import load_model, model_thread, upright, whole, without_chance
from flockstep.statements import statement_of

Picture = bytes | Path
Progress = Callable[[float], None]

ANSWERS = {"entailment": "yes", "contradiction": "no", "neutral": "unsure"}
NEUTRAL_WEIGHT = 0.05  # these models answer "neutral" for much that people take as implied
TEXTS_AT_ONCE = 16
MOST_TOKENS = 512
# Added to SigLIP's log-odds. In its training, one caption in tens of thousands matched a picture,
# whereas a question's statement is true far more often.
CAPTION_LOG_ODDS = 7
FEWEST_FOR_A_BIAS = 20
CLEARLY = 0.9
MOST_REMEMBERED = 20_000
_seen: dict[tuple[str, bytes], NDArray[np.float32]] = {}  # by model and digest of the picture


def ask_texts(
    question: str, texts: Sequence[str], name: str, progress: Progress = lambda _: None
) -> pd.DataFrame:
    """Whether each text entails the question's statement, contradicts it, or does neither."""
    tokenizer, model, answers = load_model(_open_entailment_model, name)
    statement = statement_of(question)

    def read(batch: list[str]) -> NDArray[np.float32]:
        pairs = tokenizer(
            batch,
            [statement] * len(batch),
            padding=True,
            truncation=True,
            max_length=MOST_TOKENS,
            return_tensors="pt",
        )
        return np.asarray(model(**pairs).logits.float().softmax(dim=1))

    distinct = sorted(set(texts), key=lambda text: (len(text), text))  # batches are padded
    chances = np.zeros((len(distinct), len(answers)), np.float32)
    for start in range(0, len(distinct), TEXTS_AT_ONCE):
        progress(start / len(distinct))
        some = slice(start, start + TEXTS_AT_ONCE)
        chances[some] = _run(read, distinct[some])
    found = pd.DataFrame(whole(chances, name), distinct, answers, dtype="float64")
    found *= [NEUTRAL_WEIGHT if answer == "unsure" else 1 for answer in answers]
    return found.div(found.sum(axis=1), axis=0).loc[list(texts)].reset_index(drop=True)


def ask_pictures(
    question: str, pictures: Sequence[Picture], name: str, progress: Progress = lambda _: None
) -> pd.DataFrame:
    """Whether the question's statement fits each picture, as its caption.

    Embedding a picture is the slow part, so its vector is cached for other questions.
    """
    tokenizer, processor, model = load_model(_open_caption_model, name)

    def read(captions: list[str]) -> NDArray[np.float32]:
        # SigLIP was trained on captions in lower case, padded to full length.
        tokens = tokenizer(captions, padding="max_length", truncation=True, return_tensors="pt")
        vectors = model.get_text_features(**tokens).pooler_output
        return np.asarray(
            (vectors / vectors.norm(dim=1, keepdim=True) * model.logit_scale.exp()).float()
        )

    def look(data: bytes) -> NDArray[np.float32]:
        pixels = processor(upright(data), return_tensors="pt")
        vector = model.get_image_features(**pixels).pooler_output[0]
        return np.asarray((vector / vector.norm()).float())

    [claim] = _run(read, [statement_of(question).lower()])
    log_odds = np.zeros(len(pictures), np.float32)
    for done, picture in enumerate(pictures):
        progress(done / len(pictures))
        data = picture if isinstance(picture, bytes) else Path(picture).read_bytes()
        key = (name, hashlib.sha256(data).digest())
        if (vector := _seen.get(key)) is None:
            if len(_seen) >= MOST_REMEMBERED:
                _seen.clear()
            vector = _seen[key] = _run(look, data)
        log_odds[done] = vector @ claim + model.logit_bias.item() + CAPTION_LOG_ODDS
    yes = 1 / (1 + np.exp(-whole(log_odds, name).astype(np.float64)))
    return pd.DataFrame({"yes": yes, "no": 1 - yes})


def picture_bias(chances: "pd.Series[float]") -> float:
    """What to add to the log-odds of one question's pictures, so that 0.5 separates yes from no.

    A caption model ranks pictures well, but its scores have another level for each wording. So the
    threshold is put where it splits the log-odds into the two tightest groups (Otsu's method).
    Pictures are not split if nearly all are clearly no, or clearly yes.
    """
    scores = np.sort(_log_odds(np.asarray(chances.dropna(), np.float64)))
    if len(scores) < FEWEST_FOR_A_BIAS or scores[0] == scores[-1]:
        return 0.0
    if chances.quantile(0.98) < 1 - CLEARLY or chances.quantile(0.02) > CLEARLY:
        return 0.0
    below = np.arange(1, len(scores))
    between_groups = np.cumsum(scores - scores.mean())[:-1] ** 2 / (below * (len(scores) - below))
    last = between_groups.argmax()
    return -float(scores[last : last + 2].mean())


def with_bias(chances: "pd.Series[float]", bias: float) -> "pd.Series[float]":
    """The probabilities of yes, with `bias` added to their log-odds."""
    raised = chances * float(np.exp(bias))
    return raised / (raised + (1 - chances)) if bias else chances


def _log_odds(chances: NDArray[Any]) -> NDArray[np.float64]:
    bounded = chances.clip(1e-12, 1 - 1e-12)
    return np.asarray(np.log(bounded / (1 - bounded)))


def _run(step: Callable[[Any], NDArray[np.float32]], given: Any) -> NDArray[np.float32]:
    without_gradients = import_module("torch").inference_mode()(step)
    return np.asarray(model_thread.submit(without_gradients, given).result())


def _open_entailment_model(name: str, local_only: bool) -> tuple[Any, Any, list[str]]:
    library = import_module("transformers")
    config = library.AutoConfig.from_pretrained(name, local_files_only=local_only)
    labels = [config.id2label[number].lower() for number in range(config.num_labels)]
    if "entailment" not in labels:
        raise ModelUnavailable("it is not an entailment model")
    load = library.AutoModelForSequenceClassification.from_pretrained
    return (
        library.AutoTokenizer.from_pretrained(name, local_files_only=local_only),
        without_chance(lambda: load(name, local_files_only=local_only)).eval(),
        [ANSWERS.get(label, "no") for label in labels],
    )


def _open_caption_model(name: str, local_only: bool) -> tuple[Any, Any, Any]:
    library = import_module("transformers")
    processors = import_module("transformers.models.auto.image_processing_auto").AutoImageProcessor
    load = library.AutoModel.from_pretrained
    model = without_chance(lambda: load(name, local_files_only=local_only)).eval()
    if not hasattr(model, "logit_bias"):
        raise ModelUnavailable("it is not a SigLIP model")
    return (
        library.AutoTokenizer.from_pretrained(name, local_files_only=local_only),
        processors.from_pretrained(name, local_files_only=local_only, backend="pil"),
        model,
    )
