"""Fifteen scripted people take photos of ants and bees through a whole study, all at once.

Scripts can't see insects. They download each photo and measure its colours, so the true answer
to every question is known, and no script is ever told a class. Three of them are careless, and
one taps through the real pages in a phone-sized Chromium. They take half a second a task.
"""

import argparse
import io
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.crowd_client import Json, Owner, project_of, waiting_times
from benchmarks.timing import print_table
from tests.support.browser import PHONE, find_chromium
from tests.support.caller import Caller
from tests.support.participants import ScriptedParticipant

HABITS = ["careful"] * 11 + ["always no", "always yes", "speeder"]  # and the one with the browser
SLIPS = 0.08
SECONDS = {"compare": 40, "write": 30, "vote": 10, "label": 3}  # that a person is taken to need
PAUSE = 0.5  # that a script takes
GOLD_ITEMS = 3

# By the word that marks a topic: its question, and how people mention it.
TOPICS = {
    "green": ("Is there a lot of green?", ["lots of green", "a green background", "mostly green"]),
    "yellow": ("Is anything bright yellow?", ["bright yellow", "yellow parts", "a yellow patch"]),
    "pink": ("Is anything pink or purple?", ["pink or purple", "a pink area", "something pink"]),
    "dull": ("Are the colours dull?", ["dull colours", "looks dull", "dull tones"]),
    "dark": ("Is the photo dark?", ["quite dark", "dark shadows", "a dark photo"]),
}


@cache
def traits(jpeg: bytes) -> frozenset[str]:
    pixels = Image.open(io.BytesIO(jpeg)).resize((48, 48)).convert("HSV")
    hue, saturation, value = np.asarray(pixels).reshape(-1, 3).T / 255
    vivid = (saturation > 0.3) & (value > 0.25)
    found = {
        "green": np.mean(vivid & (hue > 0.19) & (hue < 0.45)) > 0.25,
        "yellow": np.mean((saturation > 0.6) & (value > 0.6) & (abs(hue - 0.14) < 0.04)) > 0.02,
        "pink": np.mean(vivid & (hue > 0.7) & (hue < 0.96)) > 0.03,
        "dull": saturation.mean() < 0.3,
        "dark": value.mean() < 0.45,
    }
    return frozenset(topic for topic, present in found.items() if present)


def topic_of(text: str) -> str:
    return next((topic for topic in TOPICS if topic in text.lower()), "")


def reply_to(task: Json, client: Caller, habit: str, rng: random.Random) -> Json:
    seen = [traits(client.fetch("GET", item["picture"])) for item in task["items"]]
    if task["kind"] == "label":
        yes = (topic_of(task["prompt"]) in seen[0]) != (rng.random() < SLIPS)
        yes = {"careful": yes, "speeder": rng.random() < 0.5}.get(habit, habit == "always yes")
        return {"answers": ["yes" if yes else "no"]}
    if task["kind"] == "compare":  # a hunch that bees come with flowers
        floral = [len(own & {"yellow", "pink"}) - ("dull" in own) + rng.random() for own in seen]
        differences = [rng.choice(TOPICS[topic][1]) for topic in sorted(seen[0] ^ seen[1])]
        text = ", ".join(differences) if habit == "careful" else "idk"
        return {"choice": int(np.argmax(floral)), "text": text or "just a guess"}
    topic = topic_of(task["phrases"][0])
    if not topic:
        return {"skip": True}
    question = TOPICS[topic][0]
    if task["kind"] == "write":
        return {"text": question}
    return {"choice": task["options"].index(question) if question in task["options"] else 0}


def take_part(person: ScriptedParticipant, habit: str, seed: int, over: threading.Event) -> None:
    rng = random.Random(seed)

    def reply(task: Json) -> Json:
        seconds = PAUSE * rng.uniform(0.7, 1.3) / (5 if habit == "speeder" else 1)
        time.sleep(seconds)
        return reply_to(task, person, habit, rng) | {"seconds": seconds}

    while not over.wait(1):
        person.work(reply)


def take_part_by_phone(owner: Owner, joined: threading.Event, over: threading.Event) -> int:
    """Returns the number of labels tapped."""
    rng, eyes, labels = random.Random(0), Caller(owner.server), 0
    read_screen = """screen => ({
        kind: screen.dataset.kind,
        prompt: screen.querySelector("h1").textContent,
        items: [...screen.querySelectorAll("img")].map(img => ({picture: img.getAttribute("src")})),
        phrases: [...screen.querySelectorAll("li")].map(li => li.textContent),
        options: [...screen.querySelectorAll(".option span")].map(span => span.textContent),
    })"""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        page = browser.new_context(**PHONE).new_page()
        page.goto(f"http://{owner.server.address}/s/{owner.key}/")
        page.get_by_role("button", name="Start").tap()
        joined.set()
        while (task := page.locator(".task").evaluate(read_screen)) and not (
            over.is_set() and task["kind"] not in (*SECONDS, "loading")
        ):
            if task["kind"] not in SECONDS:
                page.wait_for_timeout(200)
                continue
            page.wait_for_timeout(1000 * PAUSE)
            reply = reply_to(task, eyes, "careful", rng)
            if task["kind"] == "compare":
                page.get_by_role("radio").nth(reply["choice"]).tap()
            if "text" in reply:
                page.get_by_role("textbox").fill(reply["text"])
                page.get_by_role("button", name="Next").tap()
            elif "choice" in reply:
                page.locator("button.option").nth(reply["choice"]).tap()
            elif "answers" in reply:
                page.locator(f"[data-answer={reply['answers'][0]}]").tap()
                labels += 1
            else:
                page.get_by_role("button", name="Skip").tap()
    return labels


def steer(owner: Owner, truth: dict[int, frozenset[str]]) -> list[Json]:
    """Do what the dashboard advises, and return the people who were flagged."""
    owner.wait_until(lambda progress: progress["reasons"] == 6 * (len(HABITS) + 1))
    owner.see_done(owner.do("POST", "rounds/1/sorting/"))
    owner.do("POST", "rounds/1/naming/")
    owner.wait_until(lambda progress: progress["ballots"] >= 2 * len(HABITS))
    leading = {topic_of(cluster["proposal"]): cluster for cluster in reversed(owner.clusters())}
    chosen = [{"text": c["proposal"], "cluster": c["id"]} for t, c in leading.items() if t]
    for question in owner.do("POST", "questions/", questions=chosen):
        for row in range(GOLD_ITEMS):
            answer = "yes" if topic_of(question["text"]) in truth[row] else "no"
            owner.do("PUT", f"questions/{question['id']}/gold/{row}/", answer=answer)
    owner.wait_until(lambda progress: progress["covered"] == progress["items"])
    flagged = [person for person in owner.do("GET", "people/") if person["flags"]]
    for person in flagged:
        owner.do("PUT", f"people/{person['number']}/", excluded=True)
    owner.wait_until(lambda progress: progress["settled"] == progress["items"])
    return flagged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds images/ants_bees.zip")
    args = parser.parse_args()
    photos = args.data / "images" / "ants_bees.zip"
    with project_of(photos, "--target", "insect") as owner:
        owner.start_study()
        rows = range(owner.call("GET", "/api/projects/crowd/")["n_rows"])
        truth = {r: traits(owner.fetch("GET", f"{owner.study}items/{r}/picture/")) for r in rows}
        people = [owner.invite() for _ in HABITS]
        joined, over = threading.Event(), threading.Event()
        with ThreadPoolExecutor(len(people) + 1) as pool:
            phone = pool.submit(take_part_by_phone, owner, joined, over)
            joined.wait(60)
            start = time.perf_counter()
            scripts = [
                pool.submit(take_part, person, HABITS[n], n, over)
                for n, person in enumerate(people)
            ]
            try:
                flagged = steer(owner, truth)
            finally:
                over.set()
                for script in (*scripts, phone):
                    script.result()
        elapsed = time.perf_counter() - start
        owner.finish()
        report(owner, people, truth, flagged, tapped=phone.result(), elapsed=elapsed)


def report(
    owner: Owner,
    people: list[ScriptedParticipant],
    truth: dict[int, frozenset[str]],
    flagged: list[Json],
    *,
    tapped: int,
    elapsed: float,
) -> None:
    labels, answers = owner.export("labels"), owner.export("answers").query("source != 'gold'")
    answers["right"] = [
        answer == ("yes" if topic_of(question) in truth[row] else "no")
        for question, row, answer in answers[["question", "row", "answer"]].to_numpy()
    ]
    progress = owner.do("GET")["progress"]
    counts = [progress["reasons"], progress["wordings"], progress["ballots"], len(labels)]
    minutes = np.dot(counts, list(SECONDS.values())) / 60 / (len(people) + 1)
    sent = tapped + sum(len(person.labels) for person in people)
    habits = [[*HABITS, "careful"][person["number"] - 1] for person in flagged]
    careless = sum(habit != "careful" for habit in habits)
    print_table(
        ["Measure", "Result"],
        [
            ["Photos; reasons; clusters", f"{len(truth)}; {counts[0]}; {progress['clusters']}"],
            ["Labels sent (by the browser); stored", f"{sent:,} ({tapped}); {len(labels):,}"],
            ["Labels stored twice", labels.duplicated(["person", "question", "row"]).sum()],
            ["Labels per item and question", f"{len(labels) / progress['items']:.2f}"],
            ["Aggregated answers that are right", f"{answers['right'].mean():.1%}"],
            ["Flagged: careless; careful", f"{careless} of 3; {len(habits) - careless} of 12"],
            ["Answer to next task: median; 95th percentile", waiting_times(people)],
            ["Time for the study", f"{elapsed:.0f} s"],
            ["The same work at people's pace", f"{minutes:.0f} min each"],
        ],
    )
    questions = [entry["question"] for entry in owner.do("GET", "questions/")]
    print_table(["Question", "Verdict"], [[q["text"], owner.verdict(q)] for q in questions])
    owner.print_comparison()


if __name__ == "__main__":
    main()
