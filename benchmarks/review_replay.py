"""Restaurant reviews through all four steps, labelled by replaying people's real votes over HTTP.

The reviews and votes are CEBaB's (Abraham et al., 2022). A vote of pos, neg or na on an aspect is
sent as yes, no or can't tell to "Was the ... good?". The server decides which item needs another
vote, and gets that item's next recorded one; an item with none left is skipped. So the five
participants here are not the original voters. CEBaB has no reasons or guesses: those are
scripted from the majority of the votes, never from the target.
"""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.crowd_client import Json, project_of, waiting_times
from benchmarks.timing import print_table

PEOPLE = 5
ANSWERS = {"pos": "yes", "neg": "no", "na": "unsure"}
# By aspect: the word that marks it, its question, and how it is praised and blamed.
ASPECTS = {
    "food": (
        "food",
        "Was the food good?",
        ["tasty food", "great food"],
        ["bland food", "poor food"],
    ),
    "service": (
        "service",
        "Was the service good?",
        ["friendly service", "quick service"],
        ["rude service", "slow service"],
    ),
    "ambiance": (
        "atmosphere",
        "Was the atmosphere pleasant?",
        ["a lovely atmosphere", "a cosy atmosphere"],
        ["a dreary atmosphere", "a cold atmosphere"],
    ),
    "noise": (
        "noise",
        "Was the noise level comfortable?",
        ["little noise", "a low noise level"],
        ["too much noise", "loud noise"],
    ),
}


def aspect_of(text: str) -> str:
    return next((aspect for aspect, (word, *_) in ASPECTS.items() if word in text.lower()), "")


class Replay:
    def __init__(self, reviews: pd.DataFrame, votes: pd.DataFrame) -> None:
        votes = votes.merge(reviews[["item", "text"]], on="item")
        votes["text"] = votes["text"].str.split().str.join(" ")
        self.unused = votes.groupby(["text", "aspect"])["vote"].agg(list).to_dict()
        self.majority = {key: max(cast, key=cast.count) for key, cast in self.unused.items()}
        self.rng = random.Random(0)

    def reply_to(self, task: Json) -> Json:
        texts = [" ".join(item["text"].split()) for item in task["items"]]
        if task["kind"] == "label":
            cast = self.unused.get((texts[0], aspect_of(task["prompt"])))
            return {"answers": [ANSWERS[cast.pop(0)]]} if cast else {"skip": True}
        if task["kind"] == "compare":
            return self._compare(texts)
        if not (aspect := aspect_of(task["phrases"][0])):
            return {"skip": True}
        question = ASPECTS[aspect][1]
        if task["kind"] == "write":
            return {"text": question}
        return {"choice": task["options"].index(question) if question in task["options"] else 0}

    def _compare(self, texts: list[str]) -> Json:
        opinions = [[self.majority.get((text, a), "na") for a in ASPECTS] for text in texts]
        warmth = [own.count("pos") - own.count("neg") + self.rng.random() for own in opinions]
        choice = warmth.index(max(warmth))
        remarks = [
            self.rng.choice(praise if opinion == "pos" else blame)
            for own in opinions
            for opinion, (*_, praise, blame) in zip(own, ASPECTS.values(), strict=True)
            if opinion != "na"
        ]
        return {"choice": choice, "text": ", ".join(remarks) or "just a guess"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds crowd/reviews.csv")
    parser.add_argument("--items", type=int, default=2000, help="label at most this many reviews")
    args = parser.parse_args()
    reviews = args.data / "crowd" / "reviews.csv"
    replay = Replay(pd.read_csv(reviews), pd.read_csv(args.data / "crowd" / "review_votes.csv"))
    majority, options = replay.majority, ("--target", "sentiment", "--id", "item")
    with project_of(reviews, *options) as owner:
        owner.start_study(pairs_each=40, max_votes=5, max_items=args.items)
        people = [owner.invite() for _ in range(PEOPLE)]

        def everyone_works() -> set[str]:
            with ThreadPoolExecutor(PEOPLE) as pool:
                return set(pool.map(lambda person: person.work(replay.reply_to), people))

        everyone_works()
        owner.see_done(owner.do("POST", "rounds/1/sorting/"))
        owner.do("POST", "rounds/1/naming/")
        for _ in range(2):  # the first to finish writing had little to vote on
            everyone_works()
        leading = {aspect_of(c["proposal"]): c for c in reversed(owner.clusters())}
        chosen = [{"text": ASPECTS[a][1], "cluster": leading[a]["id"]} for a in ASPECTS]
        owner.do("POST", "questions/", questions=chosen)
        start = time.perf_counter()
        while everyone_works() != {"done"}:
            pass
        elapsed = time.perf_counter() - start
        owner.finish()

        answers, labels = owner.export("answers"), owner.export("labels")
        sent = sum(len(person.labels) for person in people)
        texts = pd.read_csv(reviews).set_index("item")["text"].str.split().str.join(" ")
        same = [
            answer == ANSWERS[majority[texts[item], aspect_of(question)]]
            for question, item, answer in answers[["question", "id", "answer"]].to_numpy()
        ]
        print_table(
            ["Measure", "Result"],
            [
                ["Votes sent; stored", f"{sent:,}; {len(labels):,}"],
                ["Votes per answered item, of five recorded", f"{len(labels) / len(answers):.2f}"],
                ["Answers equal to the majority of all five", f"{sum(same) / len(same):.1%}"],
                ["Answer to next task: median; 95th percentile", waiting_times(people)],
                ["Time for labelling", f"{elapsed:.0f} s"],
            ],
        )
        print_table(
            ["Question", "Alpha", "Pilot", "Stand-in AUC", "Verdict"],
            [
                [
                    question["text"],
                    f"{question['summary']['agreement']['alpha']:.2f}",
                    question["summary"]["pilot"]["outcome"],
                    f"{question['stand_in']['auc']:.2f}" if question["stand_in"]["auc"] else "none",
                    owner.verdict(question),
                ]
                for question in (entry["question"] for entry in owner.do("GET", "questions/"))
            ],
        )
        owner.print_comparison()


if __name__ == "__main__":
    main()
