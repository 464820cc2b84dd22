"""Painting a scene as a lakeside landscape, in the manner of a screen print."""

import math
import random
from dataclasses import dataclass

from PIL import Image, ImageColor, ImageDraw, ImageOps

from flockstep_crowd.demo.scenes import Scene

WIDTH, HEIGHT = 1200, 900  # drawn at twice its final size, which smooths the edges
Colour = tuple[int, int, int]
Point = tuple[float, float]

# The top of the sky, the horizon, the land and the light.
DAYS = [
    ("#4f9fc4", "#fbe9c6", "#1f5a57", "#fff7dc"),
    ("#e2795b", "#fde3a7", "#5a2f4b", "#fff3cf"),
    ("#7db9b3", "#f9efd2", "#2b4d6b", "#f6b04e"),
    ("#8d8fcf", "#fdd3bd", "#33406e", "#fff1e0"),
    ("#eab04f", "#fbf0d0", "#3f5f43", "#e0603a"),
]
NIGHTS = [
    ("#0d1838", "#4f74ad", "#0a1430", "#f8f1d3"),
    ("#1b1240", "#9a62a0", "#150f33", "#fde9c8"),
    ("#072633", "#3f9299", "#05202b", "#f3f5da"),
]


@dataclass(frozen=True)
class Easel:
    image: Image.Image
    draw: ImageDraw.ImageDraw
    rng: random.Random
    sky: Colour
    glow: Colour
    land: Colour
    light: Colour
    shore: int  # where the water begins
    night: bool


def paint(scene: Scene) -> Image.Image:
    rng = random.Random(f"brush {scene.number}")
    night = "night" in scene.things
    sky, glow, land, light = map(_rgb, rng.choice(NIGHTS if night else DAYS))
    image = Image.new("RGB", (WIDTH, HEIGHT))
    shore = rng.randint(540, 610)
    easel = Easel(image, ImageDraw.Draw(image, "RGBA"), rng, sky, glow, land, light, shore, night)
    light_x, trees_left = rng.uniform(0.2, 0.8) * WIDTH, rng.random() < 0.5

    _sky(easel, light_x)
    if "clouds" in scene.things:
        _clouds(easel)
    (_peaks if "peaks" in scene.things else _hills)(easel)
    _water(easel, light_x)
    if "birds" in scene.things:
        _birds(easel, trees_left)
    if "boat" in scene.things:
        _boat(easel, rng.uniform(0.52, 0.82) * WIDTH if trees_left else rng.uniform(220, 570))
    _bank(easel, trees_left, trees="trees" in scene.things)
    return image.reduce(2)


def _rgb(code: str) -> Colour:
    red, green, blue = ImageColor.getrgb(code)[:3]
    return red, green, blue


def _mix(a: Colour, b: Colour, share: float) -> Colour:
    red, green, blue = (round(x + (y - x) * share) for x, y in zip(a, b, strict=True))
    return red, green, blue


def _sky(e: Easel, light_x: float) -> None:
    ramp = ImageOps.colorize(Image.linear_gradient("L"), e.sky, e.glow).resize((1, e.shore))
    e.image.paste(ramp.resize((WIDTH, e.shore), Image.Resampling.NEAREST))
    for _ in range(90 if e.night else 0):
        star = e.rng.uniform(0, WIDTH), e.rng.uniform(0, e.shore * 0.7)
        e.draw.circle(star, e.rng.uniform(1.2, 3.2), (*e.light, e.rng.randint(110, 255)))
    centre, radius = (light_x, e.rng.uniform(130, 250)), e.rng.uniform(48, 80)
    for halo, opacity in ((2.1, 18), (1.5, 30), (1, 255)):
        e.draw.circle(centre, radius * halo, (*e.light, opacity))


def _clouds(e: Easel) -> None:
    colour = _mix(e.glow, (255, 255, 255), 0.35 if e.night else 0.8)
    for third in range(3):
        x = (third + e.rng.uniform(0.05, 0.45)) * WIDTH / 3
        y, size = e.rng.uniform(100, 230), e.rng.uniform(26, 42)
        e.draw.rounded_rectangle((x, y - size, x + 6 * size, y), size / 2, colour)
        for along, radius in ((1.7, 0.9), (3, 1.3), (4.3, 0.8)):
            e.draw.circle((x + along * size, y - radius * size), radius * size, colour)


def _hills(e: Easel) -> None:
    for layer in range(3):
        phase, length = e.rng.uniform(0, 7), e.rng.uniform(130, 220)
        top, swell = e.shore - 175 + 62 * layer, 46 - 9 * layer
        ridge = [(x, top + swell * math.sin(phase + x / length)) for x in range(0, WIDTH + 9, 8)]
        colour = _mix(e.glow, e.land, 0.3 + 0.22 * layer)
        e.draw.polygon([*ridge, (WIDTH, e.shore), (0, e.shore)], colour)


def _peaks(e: Easel) -> None:
    for layer, count in enumerate((3, 4)):
        colour = _mix(e.glow, e.land, 0.42 + 0.28 * layer)
        for n in e.rng.sample(range(count), count):
            x = (n + e.rng.uniform(0.2, 0.8)) * WIDTH / count
            rise = e.rng.uniform(250, 350) if layer == 0 else e.rng.uniform(110, 190)
            spread, top = rise * e.rng.uniform(0.95, 1.25), e.shore - rise
            e.draw.polygon([(x - spread, e.shore), (x, top), (x + spread, e.shore)], colour)
            if layer == 0:
                edge = [(0, 0), (-0.3, 0.3), (-0.13, 0.24), (0, 0.35), (0.14, 0.25), (0.3, 0.3)]
                snow = [(x + across * spread, top + down * rise) for across, down in edge]
                e.draw.polygon(snow, _mix(e.glow, (255, 255, 255), 0.75))
            e.draw.polygon(
                [(x, top), (x + spread, e.shore), (x + spread / 5, e.shore)], (*e.land, 50)
            )


def _water(e: Easel, light_x: float) -> None:
    mirrored = ImageOps.flip(e.image.crop((0, 2 * e.shore - HEIGHT, WIDTH, e.shore)))
    e.image.paste(mirrored, (0, e.shore))
    e.draw.rectangle((0, e.shore, WIDTH, HEIGHT), (*_mix(e.sky, e.glow, 0.3), 175))
    e.draw.line((0, e.shore, WIDTH, e.shore), (*e.light, 120), 3)
    for y in range(e.shore + 16, HEIGHT, 20):
        for x, opacity in ((e.rng.gauss(light_x, 22), 150), (e.rng.uniform(0, WIDTH), 45)):
            half = e.rng.uniform(18, 80)
            e.draw.rounded_rectangle((x - half, y, x + half, y + 5), 3, (*e.light, opacity))


def _birds(e: Easel, trees_left: bool) -> None:
    x, y = e.rng.uniform(*((480, 760) if trees_left else (90, 340))), e.rng.uniform(70, 170)
    for n in range(e.rng.randint(3, 5)):
        cx, cy, span = x + 88 * n, y + e.rng.uniform(-38, 60), e.rng.uniform(28, 42)
        along = [step / 8 for step in range(-8, 9)]
        wings = [(cx + t * span, cy - 0.42 * span * math.sin(abs(t) * 2.3)) for t in along]
        e.draw.line(wings, e.light if e.night else e.land, 7, joint="curve")


def _boat(e: Easel, x: float) -> None:
    y, size = e.shore + e.rng.uniform(130, 200), e.rng.uniform(80, 110)
    facing = e.rng.choice((-1, 1))

    def shape(*points: Point) -> list[Point]:
        return [(x + facing * across * size, y - up * size) for across, up in points]

    e.draw.polygon(shape((-0.7, 0), (0.7, 0), (0.45, -0.3), (-0.5, -0.3)), (*e.land, 60))
    e.draw.line(shape((0, 0.2), (0, 2.05)), e.land, 5)
    e.draw.polygon(shape((-0.06, 0.36), (-0.06, 2), (-0.88, 0.36)), "#fffaf0")
    e.draw.polygon(
        shape((0.07, 0.36), (0.07, 1.7), (0.8, 0.36)), e.rng.choice(("#f2b544", "#e8674a"))
    )
    e.draw.polygon(shape((-0.92, 0.26), (1, 0.26), (0.68, 0), (-0.72, 0)), "#8c2f2b")


def _bank(e: Easel, left: bool, *, trees: bool) -> None:
    colour, reach = _mix(e.land, (0, 0, 0), 0.25), e.rng.uniform(440, 540)

    def ground(inland: float) -> Point:
        height = 70 * (1 + math.cos(math.pi * min(inland / reach, 1)))
        return inland if left else WIDTH - inland, HEIGHT - height

    e.draw.polygon([*map(ground, range(0, 560, 8)), (ground(0)[0], HEIGHT)], colour)
    for n in range(e.rng.randint(3, 4) if trees else 0):
        x, y = ground(50 + 92 * n + e.rng.uniform(-14, 14))
        height = e.rng.uniform(330, 420) - 45 * n
        needles = _mix(colour, (40, 125, 95), e.rng.uniform(0.25, 0.55))
        e.draw.line((x, y + 12, x, y - height / 2), colour, 12)
        for tier in range(5):
            foot, half = y - height * (0.1 + 0.155 * tier), height * (0.19 - 0.029 * tier)
            e.draw.polygon([(x - half, foot), (x, foot - 0.3 * height), (x + half, foot)], needles)
