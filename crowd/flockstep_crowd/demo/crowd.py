"""A scripted crowd. It is handed real tasks, and answers them from what each scene holds."""

import random
from dataclasses import dataclass

from flockstep_crowd.demo.scenes import HABITS, Scene
from flockstep_crowd.models import Answer, Task
from flockstep_crowd.naming.tasks import example_phrases, option_texts
from flockstep_crowd.studies.reply import Reply

SLIPS = 0.04  # the share of labels that a careful person gets wrong


@dataclass(frozen=True)
class Topic:
    word: str  # by which a phrase or a question is recognised
    phrases: tuple[str, ...]
    questions: tuple[str, ...]


TOPICS = {
    "boat": Topic(
        "boat",
        ("a sailing boat", "a boat on the lake", "a little sailboat", "a boat with white sails"),
        ("Is there a sailing boat?", "Is there a boat on the water?"),
    ),
    "peaks": Topic(
        "mountain",
        ("snowy mountains", "sharp mountain peaks", "high mountains", "snow on the mountains"),
        ("Are there snowy mountains?", "Does it show sharp mountain peaks?"),
    ),
    "birds": Topic(
        "bird",
        ("a flock of birds", "birds flying past", "a few birds", "birds overhead"),
        ("Are any birds flying?", "Can you see birds?"),
    ),
    "trees": Topic(
        "tree",
        ("pine trees", "tall trees at the side", "some fir trees", "trees in the foreground"),
        ("Are there pine trees?", "Are there trees in the foreground?"),
    ),
    "night": Topic(
        "night",
        ("a night scene", "a starry night", "moonlight at night", "the dark of night"),
        ("Is it night?", "Is it a night scene?"),
    ),
    "clouds": Topic(
        "cloud",
        ("puffy clouds", "white clouds", "a few clouds", "round clouds"),
        ("Are there clouds?", "Can you see any clouds?"),
    ),
}
_OPENINGS = ("", "it has ", "I think it's this one because it has ")


def topic_of(text: str) -> str | None:
    return next((thing for thing, topic in TOPICS.items() if topic.word in text.lower()), None)


def reply_to(task: Task, scenes: list[Scene], rng: random.Random, *, careless: bool) -> Reply:
    """`scenes` are the task's items, in the order shown."""
    if task.question:
        thing = topic_of(task.question.text)
        seen = [(thing in scene.things) != (rng.random() < SLIPS) for scene in scenes]
        return Reply(answers=[Answer.YES if yes and not careless else Answer.NO for yes in seen])
    if task.kind == Task.Kind.COMPARE:
        return _compare(scenes[0], scenes[1], rng)
    thing = topic_of(" ".join(example_phrases(task)[:1]))
    if thing is None:
        return Reply(skip=True)
    favourite, other = TOPICS[thing].questions
    if task.kind == Task.Kind.WRITE:
        return Reply(text=rng.choice([favourite, favourite, other]))
    options = option_texts(task)
    appeal = [{favourite: 8, other: 3}.get(option, 1) for option in options]
    return Reply(choice=rng.choices(range(len(options)), appeal)[0])


def _compare(first: Scene, second: Scene, rng: random.Random) -> Reply:
    """Guess from two of the differences, with a noisy sense of the second painter's habits."""
    differences = sorted(first.things ^ second.things)
    noticed = rng.sample(differences, min(2, len(differences)))
    if not noticed:
        return Reply(choice=rng.randrange(2), text="Just a guess")
    hunch = rng.gauss(0, 0.3) + sum(
        (HABITS[thing][1] - HABITS[thing][0]) * (1 if thing in second.things else -1)
        for thing in noticed
    )
    chosen = second if hunch > 0 else first
    own, others = (
        " and ".join(rng.choice(TOPICS[t].phrases) for t in noticed if (t in chosen.things) == has)
        for has in (True, False)
    )
    parts = [own and rng.choice(_OPENINGS) + own, others and f"the other one has {others}"]
    text = ", but ".join(filter(None, parts))
    return Reply(choice=int(hunch > 0), text=text[0].upper() + text[1:])
