"""How often a model that answers alone is right, at a threshold of 0.5 and with Flockstep's bias.

python -m benchmarks.readers DATA [paintings photos reviews]

DATA holds images/ants_bees.zip, and CEBaB's crowd/reviews.csv and crowd/review_votes.csv (Abraham
et al., 2022). The paintings are the demo's. Otsu's method was chosen on other pictures and
wordings, but the limit of 10% for splitting at all was set with these paintings in view too.
"""

import argparse
import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.timing import print_table
from flockstep.zero_shot import picture_bias, with_bias
from flockstep_crowd.demo.painting import paint
from flockstep_crowd.demo.scenes import scene
from flockstep_crowd.methods.stand_ins.readers import local_reader

THINGS = {
    "Is there a boat on the water?": "boat",
    "Are the mountains pointed?": "peaks",
    "Are birds flying?": "birds",
    "Does this picture show trees?": "trees",
    "Is it a night scene?": "night",
    "Is the sky cloudy?": "clouds",
    "Is there a horse?": "horse",  # in none of them
    "Does this picture show a house?": "house",  # nor this
}
ASPECTS = {
    "Was the food good?": ("food", "pos"),
    "Was the food bad?": ("food", "neg"),
    "Was the atmosphere pleasant?": ("ambiance", "pos"),
    "Was the atmosphere unpleasant?": ("ambiance", "neg"),
    "Was the service good?": ("service", "pos"),
    "Was the service bad?": ("service", "neg"),
    "Was it noisy?": ("noise", "neg"),
    "Was it quiet?": ("noise", "pos"),
}


def paintings(data):
    scenes, pictures = [scene(number) for number in range(80, 140)], []
    for one in scenes:
        paint(one).convert("RGB").save(file := io.BytesIO(), "JPEG")
        pictures.append(file.getvalue())
    return pictures, {q: [thing in one.things for one in scenes] for q, thing in THINGS.items()}


def photos(data):
    with zipfile.ZipFile(data / "images" / "ants_bees.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".jpg")]
        random.Random(1).shuffle(names)
        pictures = [archive.read(name) for name in names[70:120]]
    bee = np.array(["bees/" in name for name in names[70:120]])
    return pictures, {"Is it a bee?": bee, "Does this picture show an ant?": ~bee}


def reviews(data):
    """The truth is the majority of people's votes."""
    texts = pd.read_csv(data / "crowd" / "reviews.csv", index_col="item")["text"]
    votes = pd.read_csv(data / "crowd" / "review_votes.csv")
    aspects = votes.groupby("item")["aspect"].nunique()
    items = aspects[aspects == aspects.max()].sample(130, random_state=0).index
    cast = votes.set_index(["aspect", "item"])["vote"]
    shares = {
        q: (cast[aspect] == yes).groupby("item").mean() for q, (aspect, yes) in ASPECTS.items()
    }
    return texts[items].tolist(), {q: share[items] > 0.5 for q, share in shares.items()}


def scores(items, truths):
    reader = local_reader(pictures=isinstance(items[0], bytes))
    for question, truth in truths.items():
        yes, truth = reader.chances(question, items, lambda _: None)["yes"], np.array(truth)
        auc = f"{roc_auc_score(truth, yes):.2f}" if truth.any() else ""
        right = [((p > 0.5) == truth).mean() for p in (yes, with_bias(yes, picture_bias(yes)))]
        yield [question, f"{truth.mean():.0%}", auc, *(f"{share:.0%}" for share in right)]


def main():
    sets = {make.__name__: make for make in (paintings, photos, reviews)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=list(sets))
    options = parser.parse_args()
    for name in options.sets:
        header = [name.capitalize(), "Truly yes", "AUC", "Right at 0.5", "Right with the bias"]
        print_table(header, scores(*sets[name](options.data)))


if __name__ == "__main__":
    main()
