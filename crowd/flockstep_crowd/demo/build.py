"""The job that makes the picture demo. It skips finished steps, so it can resume after a stop."""

import random
import tempfile
import zipfile
from pathlib import Path

from flockstep.embedding_models import ENGLISH_MODEL
from flockstep.tables.schema import Setup
from flockstep_crowd.board.edits import request_sorting
from flockstep_crowd.board.reading import read_board
from flockstep_crowd.demo.crowd import TOPICS, reply_to, topic_of
from flockstep_crowd.demo.painting import paint
from flockstep_crowd.demo.scenes import PAINTERS, PICTURES, Scene, scene
from flockstep_crowd.job_kinds import READ, TALLY
from flockstep_crowd.labelling.questions import ask_questions
from flockstep_crowd.models import Stage, Study
from flockstep_crowd.naming.tasks import start_naming
from flockstep_crowd.participants.answering import answer
from flockstep_crowd.participants.handout import work_for
from flockstep_crowd.people.joining import join
from flockstep_crowd.studies.lifecycle import create_study, set_status
from flockstep_platform.jobs.run import Run
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job, Project
from flockstep_platform.projects.creation import create_project
from flockstep_platform.projects.store import load_column

NAME = "Two painters"
DESCRIPTION = (
    f"Who painted it: {PAINTERS[0]} or {PAINTERS[1]}? Both are invented, and Flockstep drew their "
    "pictures. The table has nothing else, so every feature that you can read comes from looking "
    "at them. A simulated crowd did one study, with a model voting beside it; the other is open "
    "for you to join."
)
INSTRUCTIONS = (
    "Two painters made these landscapes, and each has their habits. You will have to guess at "
    "first. Say what you notice, and you will soon learn to tell them apart."
)
PEOPLE = 8
CARELESS = 5  # the number of the one who always answers no


def build(run: Run) -> None:
    project = Project.objects.filter(is_demo=True, name=NAME).first() or _paint_project(run)
    if not project.studies.filter(simulated=False).exists():
        create_study(project=project, owner=None, name="Try it yourself", instructions=INSTRUCTIONS)
    study = project.studies.filter(simulated=True).first() or create_study(
        project=project,
        owner=None,
        name="The painters' habits",
        instructions=INSTRUCTIONS,
        simulated=True,
        grid=True,
        text_model=ENGLISH_MODEL,  # the script writes English, and the demo starts sooner
    )
    if study.status != Study.Status.FINISHED:
        _simulate(run, study)


def _paint_project(run: Run) -> Project:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paintings.zip")
        with zipfile.ZipFile(path, "w") as archive:
            table = ["number,painting,painter"]
            for painted in map(scene, range(PICTURES)):
                run.progress(0.2 * painted.number / PICTURES, "Painting")
                name = f"painting-{painted.number}.jpg"
                with archive.open(name, "w") as file:
                    paint(painted).save(file, "JPEG", quality=95)
                table.append(f"{painted.number},{name},{painted.painter}")
            archive.writestr("paintings.csv", "\n".join(table))
        setup = Setup(target="painter", id="number", positive=PAINTERS[1])
        return create_project(
            name=NAME, path=path, setup=setup, description=DESCRIPTION, is_demo=True
        )


def _simulate(run: Run, study: Study) -> None:
    project, round = study.project, study.current_round()
    numbers = load_column(project, project.columns.get(name="number"))
    scenes = [scene(int(number)) for number in numbers]
    for _ in range(PEOPLE - study.joined):
        join(study=study, consents=True, parameters={})

    if study.stage == Stage.COMPARE:
        _work(run, study, scenes, 0.25, "A simulated crowd is comparing the pictures")
        run.progress(0.3, "Grouping the simulated crowd's reasons")
        finish(Job.objects.filter(pk=request_sorting(round=round).pk))
        if round.clusters.exists():
            start_naming(round=round)
    if study.stage == Stage.NAME:
        _work(run, study, scenes, 0.55, "The simulated crowd is writing questions")
    if study.stage != Stage.LABEL:
        # Without the embedding model there are no clusters; the board says why.
        questions: dict[str | None, tuple[str, int | None]] = {
            thing: (topic.questions[0], None) for thing, topic in TOPICS.items()
        }
        for pile in reversed(read_board(round).clusters):
            questions[topic_of(pile.proposal)] = (pile.proposal, pile.id)
        ask_questions(study=study, questions=[questions[thing] for thing in TOPICS])
    _work(run, study, scenes, 0.7, "The simulated crowd is answering its questions")
    set_status(study=study, status=Study.Status.FINISHED)


def _work(run: Run, study: Study, scenes: list[Scene], fraction: float, message: str) -> None:
    """Everyone takes turns until nobody has a task left.

    Each turn waits for the stand-ins to learn, and a last one catches any items that they reopen.
    """
    rng = random.Random(study.stage)
    idle_turns = 0
    while idle_turns < 2:
        idle_turns += 1
        finish(study.project.jobs.filter(kind__in=[TALLY.name, READ.name]))
        for person in study.participants.filter(preview=False).select_related("study__project"):
            run.progress(fraction, message)
            for task in work_for(participant=person).tasks:
                shown = [scenes[row] for row in task.rows]
                reply = reply_to(task, shown, rng, careless=person.number == CARELESS)
                answer(participant=person, key=task.key, reply=reply)
                idle_turns = 0
