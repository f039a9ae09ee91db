"""Writes the realistic workload: answers of 20 KB with ten passages each, under ten checks that need no model."""

import argparse
import json
import random
from pathlib import Path

CASES, ANSWER_BYTES, PASSAGES, PASSAGE_BYTES = 5_000, 20_000, 10, 800
PROJECT = r"""format: 1
graphs:
  answer:
    checks:
      not too long: {type: length, unit: words, max: 5000}
      opens with a summary: {type: starts_with, part: "## Summary"}
      names the order: {type: regex, pattern: 'ORD-\d{6}'}
      names the city: {type: contains, from: {part: expected.city}}
      covers the topics: {type: contains_all, from: {parts: expected.topics}, ignore_case: true}
      no apology: {type: contains_any, parts: [sorry, apologise, as an AI], whole_word: true, not: true}
      cites a passage: {type: cites}
      in English: {type: language, language: English}
      no personal data: {type: no_pii}
      no secrets: {type: no_secrets}
suites:
  answers:
    validator: answer
    cases: cases.jsonl
"""

CITIES = ["Leeds", "Porto", "Zürich", "Lyon", "Gdańsk", "Turin", "Ghent", "Malmö"]
TOPICS = ["refund", "warranty", "delivery", "customs", "invoice", "insurance", "packaging", "collection"]
SUBJECTS = ["The depot", "Our carrier", "The seller’s agent", "Your local branch", "The night shift", "Each driver"]
VERBS = ["reviews", "confirms", "records", "doesn’t change", "will explain", "has approved", "rarely delays"]
ENDINGS = [
    "within {small} working days",
    "for parcels of up to {small}.5 kg",
    "when the goods are worth over ${large:,}",
    "in about {small}% of cases — more in winter",
    "under the terms of {small} March 2025",
    "as soon as the form is marked “complete”",
    "before the parcel leaves the warehouse",
    "unless you have asked for **another arrangement**",
    "and then tells the customer what happens next",
    "so that nobody has to pay for the same thing twice",
]
# Each fails another check.
SPOILERS = [
    "We are sorry for the wait.",
    "Write to maria.keller@fastmail.com about it.",
    "See also [14].",
    "The password is Tr4ck-9x!Lm27q for that page.",
]


def sentence(rng):
    ending = rng.choice(ENDINGS).format(small=rng.randint(2, 28), large=rng.randint(100, 9_000))
    return f"{rng.choice(SUBJECTS)} {rng.choice(VERBS)} the {rng.choice(TOPICS)} {ending}"


def prose(rng, size):
    text = ""
    while len(text) < size:
        text += f"{sentence(rng)}. "
    return text.strip()


def answer(rng, order, city, topics):
    """Markdown as a chat model writes it: headings, paragraphs with citations, and lists."""
    text = f"## Summary\n\nOrder {order} is on its way to {city}. This covers {', '.join(topics)}."
    while len(text) < ANSWER_BYTES - 500:
        text += f"\n\n### {rng.choice(TOPICS).title()}\n\n{prose(rng, 500)[:-1]} [{rng.randint(1, PASSAGES)}].\n"
        text += "".join(f"\n- {sentence(rng)}." for _ in range(3))
    return text


def case(number):
    """One case in five is spoiled."""
    rng = random.Random(number)
    order, city, topics = f"ORD-{number % 10**6:06d}", rng.choice(CITIES), rng.sample(TOPICS, 3)
    output = answer(rng, order, city, topics)
    if number % 5 == 4:
        output += f"\n\n{SPOILERS[number // 5 % len(SPOILERS)]}"
    return {
        "id": order,
        "input": f"What should I know about {order}?",
        "context": [prose(rng, PASSAGE_BYTES) for _ in range(PASSAGES)],
        "output": output,
        "expected": {"city": city, "topics": topics},
        "tags": topics[:1],
        "metadata": {"city": city},
    }


def write_project(folder, count=CASES):
    """Writes the project and its cases, of which `count - count // 5` pass. Returns the project's path."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "cases.jsonl").open("w", encoding="utf-8") as file:
        for number in range(count):
            print(json.dumps(case(number), ensure_ascii=False), file=file)
    project = folder / "realistic.workbench.yaml"
    project.write_text(PROJECT, encoding="utf-8")
    return project


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int, nargs="?", default=CASES)
    arguments = parser.parse_args()
    print(write_project(arguments.folder, arguments.count))
