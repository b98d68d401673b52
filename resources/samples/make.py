"""Writes the three made-up samples beside this file. Run `python resources/samples/make.py`."""

import csv
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from random import Random

Row = dict[str, object]


def pick(random: Random, **weights: int) -> str:
    return random.choices(list(weights), list(weights.values()))[0].replace("_", " ")


def noisy(random: Random, labels: dict[str, bool], share: float) -> dict[str, bool]:
    """In a share of the rows, one label is wrong."""
    if random.random() < share:
        name = random.choice(list(labels))
        return labels | {name: not labels[name]}
    return labels


def ticket(random: Random, number: int) -> Row:
    """Spam ends the matter. An outage is urgent and technical. What is urgent for a large customer is escalated."""
    topic = pick(random, invoice=22, payment=16, outage=14, login=20, how_to=28)
    plan = pick(random, free=35, team=30, enterprise=35)
    links = random.randint(5, 12) if random.random() < 0.14 else random.choice((0, 0, 0, 1, 1, 2, 3, 4))
    waiting = random.randint(49, 120) if random.random() < 0.16 else random.randint(0, 48)
    users = random.randint(51, 400) if random.random() < 0.14 else random.randint(1, 50)
    amount = round(random.uniform(5, 400), 2) if random.random() < 0.9 else None
    spam = links > 4
    urgent = not spam and (topic == "outage" or waiting > 48 or users > 50)
    labels = {
        "urgent": urgent,
        "billing": not spam and topic in ("invoice", "payment"),
        "technical": not spam and (topic == "outage" or users > 50),
        "escalate": urgent and plan == "enterprise",
        "spam": spam,
    }
    return {
        "ticket id": f"T-{1001 + number}",
        "opened": date(2024, 1, 8) + timedelta(days=number * 3 // 10),
        "topic": topic,
        "plan": plan,
        "channel": pick(random, email=5, chat=3, phone=2) if random.random() < 0.95 else None,
        "hours waiting": waiting,
        "users affected": users,
        "links": links,
        "last invoice": amount,
    } | {name: int(value) for name, value in noisy(random, labels, 0.02).items()}


def parcel(random: Random, number: int) -> Row:
    """Documents need an envelope and nothing else. What is insured and goes overseas needs a signature."""
    contents = pick(random, documents=18, food=18, glassware=16, electronics=22, clothes=26)
    destination = pick(random, domestic=55, overseas=45)
    weight = round(random.triangular(0.2, 12 if contents == "documents" else 42, 3), 1)
    value = random.randint(501, 2000) if random.random() < 0.25 else random.randint(10, 500)
    goods = contents != "documents"
    insured = goods and (contents == "glassware" or value > 500 or weight > 25)
    tags = {
        "envelope": not goods,
        "chilled": contents == "food",
        "express": contents == "food",
        "fragile": contents in ("glassware", "electronics"),
        "insured": insured,
        "signature": insured and destination == "overseas",
    }
    return {
        "parcel id": f"P{24001 + number}",
        "contents": contents,
        "destination": destination,
        "weight kg": weight,
        "value": value,
        "longest side cm": random.randint(15, 120) if random.random() < 0.92 else None,
        "sender": pick(random, shop=6, private=3, warehouse=2),
        "handling": "; ".join(tag for tag, present in noisy(random, tags, 0.02).items() if present),
    }


def machine(random: Random, number: int) -> Row:
    """An idle one is only checked later. Heat calls for two jobs at once. A new bearing on a press means a shutdown."""
    kind = pick(random, pump=35, press=40, fan=25)
    state = pick(random, running=82, idle=18)
    temperature, vibration = round(random.gauss(68, 13)), round(random.lognormvariate(1.2, 0.55), 1)
    hours = random.randint(0, 2500)
    noise = pick(random, normal=72, grinding=14, hissing=14)
    running = state == "running"
    bearing = running and (vibration > 7 or noise == "grinding" or hours > 2200)
    labels = {
        "change oil": running and temperature > 80,
        "clean cooler": running and temperature > 80,
        "fix leak": running and noise == "hissing",
        "new bearing": bearing,
        "shut down": bearing and kind == "press",
        "check later": not running,
    }
    return {
        "check id": 5001 + number,
        "checked": date(2024, 3, 1) + timedelta(days=number // 4),
        "machine": kind,
        "state": state,
        "temperature": temperature,
        "vibration": vibration,
        "noise": noise,
        "hours since service": hours,
        "pressure": round(random.gauss(5, 0.8), 1) if kind != "fan" else None,
    } | {name: "yes" if value else "no" for name, value in noisy(random, labels, 0.02).items()}


SAMPLES: dict[str, tuple[Callable[[Random, int], Row], int]] = {
    "support_tickets.csv": (ticket, 800),
    "parcels.csv": (parcel, 600),
    "machine_checks.csv": (machine, 700),
}


def write_all(folder: Path) -> None:
    for name, (make_row, count) in SAMPLES.items():
        random = Random(4)
        rows = [make_row(random, number) for number in range(count)]
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    write_all(Path(__file__).parent)
