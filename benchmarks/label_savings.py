"""How many labels a study takes with people alone, and with a stand-in and early stopping.

DATA holds crowd/reviews.csv and crowd/review_votes.csv: CEBaB's restaurant reviews and people's
real votes on them (Abraham et al., 2022). The study's own services and jobs run in this process,
and whenever they want a label, it is the item's next recorded vote. A useless question has a
useful one's votes, shuffled among the reviews, so no model can learn it. The owner drops a
question as soon as that is proposed.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from benchmarks.timing import print_table
from benchmarks.wide_projects import temporary_site

PEOPLE = 8
# Each with its aspect, and the vote that means yes. The rules were developed on the first four.
USEFUL = {
    "Was the food good?": ("food", "pos"),
    "Was the food bad?": ("food", "neg"),
    "Was the atmosphere pleasant?": ("ambiance", "pos"),
    "Was the atmosphere unpleasant?": ("ambiance", "neg"),
    "Was the service good?": ("service", "pos"),
    "Was the service bad?": ("service", "neg"),
}
Votes = dict[str, list[list[bool]]]  # by question, then by row of the table


@dataclass(frozen=True)
class Outcome:
    labels: "pd.Series[int]"  # by question
    answers: pd.DataFrame  # 1, 0 or NaN, by row and question
    chances: pd.DataFrame  # from the question's words alone
    dropped: list[str]


def recorded_votes(items: list[str], votes: pd.DataFrame) -> Votes:
    cast = votes.groupby(["aspect", "item"])["vote"].agg(list)
    found = {
        question: [[vote == yes for vote in cast[aspect, item]] for item in items]
        for question, (aspect, yes) in USEFUL.items()
    }
    rng = np.random.default_rng(0)
    for number, question in enumerate(USEFUL, 1):
        shuffled = rng.permutation(len(items))
        found[f"Is it of kind {number}?"] = [found[question][row] for row in shuffled]
    return found


def replay(project, votes: Votes, **settings: bool) -> Outcome:
    from flockstep_crowd.labelling.model_votes import stored_reading
    from flockstep_crowd.labelling.questions import ask_questions, change_question
    from flockstep_crowd.models import Label, Question
    from flockstep_crowd.participants.answering import answer
    from flockstep_crowd.participants.handout import work_for
    from flockstep_crowd.people.joining import join
    from flockstep_crowd.studies.lifecycle import create_study
    from flockstep_crowd.studies.reply import Reply
    from flockstep_crowd.studies.slots import request_tally
    from flockstep_platform.jobs.runner import finish
    from flockstep_platform.projects.store import load_column

    study = create_study(
        project=project, owner=None, name="Replay", columns=["text"], max_votes=5, **settings
    )
    ask_questions(study=study, questions=[(text, None) for text in votes])
    for _ in range(PEOPLE):
        join(study=study, consents=True, parameters={})
    unused = {text: [list(cast) for cast in rows] for text, rows in votes.items()}
    jobs = project.jobs.filter(kind__in=["tally", "read-items"])

    def everyone_answers() -> bool:
        finish(jobs)
        for question in study.questions.filter(unlikely=True, status=Question.Status.ASKED):
            change_question(question=question, dropped=True, use_stand_in=None)
        busy = False
        for person in study.participants.select_related("study__project"):
            for task in work_for(participant=person).tasks:
                left = unused[task.question.text][task.rows[0]]
                reply = (
                    Reply(answers=["yes" if left.pop(0) else "no"]) if left else Reply(skip=True)
                )
                answer(participant=person, key=task.key, reply=reply)
                busy = True
        return busy

    while everyone_answers() or everyone_answers():  # the last tally may reopen some items
        pass
    request_tally(study)
    finish(jobs)
    questions = {question.text: question for question in study.questions.all()}
    given = Label.objects.given().filter(slot__study=study)
    return Outcome(
        pd.Series({text: given.filter(slot__question=q).count() for text, q in questions.items()}),
        pd.DataFrame(
            {
                t: load_column(project, q.column).astype(float)
                for t, q in questions.items()
                if q.column
            }
        ),
        pd.DataFrame({text: stored_reading(questions[text])["yes"] for text in USEFUL}),
        [text for text, q in questions.items() if q.status == Question.Status.DROPPED],
    )


def report(outcomes: dict[str, Outcome], votes: Votes, rows: list[int], y: np.ndarray) -> None:
    majority = pd.DataFrame({q: [np.mean(cast) > 0.5 for cast in votes[q]] for q in USEFUL}).loc[
        rows
    ]

    def equal(outcome: Outcome) -> "pd.Series[float]":
        """An item that is left unknown counts as wrong."""
        return (outcome.answers.loc[rows, list(USEFUL)] == majority).mean()

    def accuracy(outcome: Outcome) -> float:
        x = outcome.answers.loc[rows].drop(columns=outcome.dropped, errors="ignore")
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0)
        return cross_val_score(LogisticRegression(), x.fillna(x.mean()), y, cv=folds).mean()

    print(f"{len(rows):,} development rows.\n")
    print_table(
        [
            *("Voters", "Labels an item, useful questions", "Equal to the majority of five"),
            *("Model's accuracy", "Labels in all", "Dropped: useless; useful"),
        ],
        [
            [
                name,
                f"{outcome.labels[list(USEFUL)].mean() / len(rows):.2f}",
                f"{equal(outcome).mean():.1%}",
                f"{accuracy(outcome):.1%}",
                f"{outcome.labels.sum():,}",
                f"{len({*outcome.dropped} - {*USEFUL})}; {len({*outcome.dropped} & {*USEFUL})}",
            ]
            for name, outcome in outcomes.items()
        ],
    )
    *_, last = outcomes.values()
    chances = last.chances.reindex(rows)
    print_table(
        ["Question", "Labels an item", "Equal to the majority", "AUC with no labels"],
        [
            [
                text,
                f"{last.labels[text] / len(rows):.2f}",
                f"{equal(last)[text]:.1%}",
                f"{roc_auc_score(majority[text], chances[text]):.3f}"
                if chances[text].notna().all()
                else "no model",
            ]
            for text in USEFUL
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data / "crowd"
    reviews, cast = pd.read_csv(data / "reviews.csv"), pd.read_csv(data / "review_votes.csv")
    aspects = cast.groupby("item")["aspect"].nunique()
    reviews = reviews[reviews["item"].map(aspects) == aspects.max()]  # with votes on every aspect
    with temporary_site() as site:
        from flockstep.tables.schema import Setup
        from flockstep_platform.projects.creation import create_project
        from flockstep_platform.projects.store import load_column, load_problem

        reviews[["item", "text", "sentiment"]].to_csv(path := Path(site.home, "t.csv"), index=False)
        project = create_project(name="Reviews", path=path, setup=Setup("sentiment", id="item"))
        votes = recorded_votes(
            load_column(project, project.columns.get(name="item")).tolist(), cast
        )
        outcomes = {
            "People alone": replay(project, votes, machine_votes=False, stop_early=False),
            "With the stand-in, stopping early": replay(project, votes),
        }
        problem = load_problem(project)
        report(outcomes, votes, problem.rows.tolist(), problem.y)


if __name__ == "__main__":
    main()
