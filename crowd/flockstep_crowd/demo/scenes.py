"""Two invented painters. Their habits differ but overlap, so no one detail gives a picture away."""

import random
from dataclasses import dataclass

PAINTERS = ("Ada Marsh", "Bruno Kell")
PICTURES = 160

# How often each painter includes a thing. They are equally fond of clouds.
HABITS = {
    "boat": (0.76, 0.20),
    "peaks": (0.22, 0.78),
    "birds": (0.70, 0.24),
    "trees": (0.25, 0.72),
    "night": (0.18, 0.55),
    "clouds": (0.50, 0.50),
}


@dataclass(frozen=True)
class Scene:
    number: int
    painter: str
    things: frozenset[str]


def scene(number: int) -> Scene:
    rng = random.Random(f"scene {number}")
    painter = rng.randrange(len(PAINTERS))
    things = frozenset(thing for thing, rates in HABITS.items() if rng.random() < rates[painter])
    return Scene(number, PAINTERS[painter], things)
