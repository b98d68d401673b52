"""Writes the made-up samples beside this file. Run `python resources/samples/make.py`."""

import csv
import re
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


REQUESTS = {
    "invoice": (
        "{the last|our|the March} invoice {shows the wrong address|has no VAT number|lists too many seats}.",
        "could you {send|resend|correct} {the invoice for April|our invoices for last year|my latest invoice}?",
        "we were invoiced {twice|for a plan that we left|before the trial ended}.",
        "{accounting|my manager|our auditor} needs {an extra copy of the invoice|all invoices as PDF}.",
        "why is the invoice {higher than usual|in dollars|still marked as open}?",
    ),
    "payment": (
        "{my card was|we were|I have been} charged {twice|after cancelling|the old price}.",
        "{I would like|we are waiting for|please arrange} a refund {for the unused seats|for last month|in full}.",
        "{the|our|my} payment {was declined|went through twice|does not show up}.",
        "there is a charge {that I don't recognise|of {49|120|15} euros that nobody here approved}.",
        "can we {be refunded for the unused days|switch to yearly payments|make the payment by transfer}?",
    ),
    "outage": (
        "{the whole site|the dashboard|everything|our workspace} {is down|has been down since noon|went down again}.",
        "nobody {here|in our office|on my team} can {get in|open anything}. {Is it an outage|Is the service down}?",
        "{is there an outage|are your servers down}? {Nothing loads|All we get is a blank page}.",
    ),
    "fault": (
        "the {app|editor|calendar} {crashes|crashed|keeps crashing} {on start|when I attach a file|since the update}.",
        "I get {an|the same|a strange} error {when I save|on the reports page|each time I upload a photo}.",
        "{my|the new} password {is not accepted|stopped working|has to be reset every day}.",
        "the link to reset my password {never arrives|has expired|leads nowhere}.",
        "{the export|the search|syncing} {ends with an error|shows errors|made the app crash}.",
    ),
    "how to": (
        "how {do I|can we} {add an admin|rename an old project|export a report|change the language}?",
        "is there a way to {work offline|archive old projects|get a weekly summary|use our own logo}?",
        "where can I find {the keyboard shortcuts|last year's reports|the settings for my team}?",
        "we would like {a short training|to move to a larger plan|to hear about the new app}.",
    ),
    "spam": (
        "{boost your sales|double your traffic|grow your audience} {overnight|in one week|with one simple trick}!",
        "you have {won|been chosen for} {a voucher|a cruise|an exclusive prize}. {Claim it|Click} {now|below}!",
        "{cheap watches|designer bags|crypto tips|followers} {at half price|for you only|while stocks last}!",
    ),
}
"""What a ticket may say, by its cause. One choice is drawn from each pair of braces."""
GREETING = "{|||Hi, |Hello, |Hi team, |Good morning, |Sorry to bother you, but }"
CLOSING = "{||| Thanks!| Thank you.| Any ideas?| Please have a look.| Can you help?| Best regards.}"


def message(random: Random, cause: str) -> str:
    text = GREETING + random.choice(REQUESTS[cause]) + CLOSING * (cause != "spam")
    while "{" in text:
        text = re.sub(r"\{([^{}]*)\}", lambda choices: random.choice(choices[1].split("|")), text)
    return text[0].upper() + text[1:]


def ticket(random: Random, number: int) -> Row:
    """Spam ends the matter. An outage is urgent and technical. What is urgent for a large customer is escalated.

    Only the message tells a question of money from a fault.
    """
    cause = pick(random, invoice=22, payment=16, outage=14, fault=20, how_to=28)
    plan = pick(random, free=35, team=30, enterprise=35)
    links = random.randint(5, 12) if random.random() < 0.14 else random.choice((0, 0, 0, 1, 1, 2, 3, 4))
    waiting = random.randint(49, 120) if random.random() < 0.16 else random.randint(0, 48)
    users = random.randint(51, 400) if random.random() < 0.14 else random.randint(1, 50)
    amount = round(random.uniform(5, 400), 2) if random.random() < 0.9 else None
    spam = links > 4
    urgent = not spam and (cause == "outage" or waiting > 48 or users > 50)
    labels = {
        "urgent": urgent,
        "billing": not spam and cause in ("invoice", "payment"),
        "technical": not spam and (cause in ("outage", "fault") or users > 50),
        "escalate": urgent and plan == "enterprise",
        "spam": spam,
    }
    writer = Random(1001 + number)
    return {
        "ticket id": f"T-{1001 + number}",
        "opened": date(2024, 1, 8) + timedelta(days=number * 3 // 10),
        "message": message(writer, "spam" if spam else cause),
        "topic": "outage" if cause == "outage" else pick(writer, account=3, product=3, other=2),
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


def subscriber(random: Random, number: int) -> Row:
    """Whether one cancels is a matter of chance. The first risk that applies sets that chance."""
    contract = pick(random, monthly=55, yearly=45)
    months = round(random.triangular(1, 60, 1))
    logins = round(random.expovariate(1 / 14))
    complaints = random.choices(range(5), (62, 20, 9, 6, 3))[0]
    payment = pick(random, card=50, direct_debit=30, invoice=20)
    risks = (
        (contract == "monthly" and logins <= 2, 0.82),
        (complaints >= 3, 0.6),
        (contract == "monthly" and months <= 8, 0.42),
        (payment == "invoice" and months <= 18, 0.26),
        (True, 0.02),
    )
    chance = next(chance for applies, chance in risks if applies)
    return {
        "customer id": f"C-{10001 + number}",
        "contract": contract,
        "months as customer": months,
        "logins last month": logins,
        "complaints": complaints,
        "payment": payment,
        "monthly fee": random.choice((9, 15, 24, 39)),
        "region": pick(random, north=1, east=1, south=1, west=1),
        "cancelled": "yes" if random.random() < chance else "no",
    }


SAMPLES: dict[str, tuple[Callable[[Random, int], Row], int]] = {
    "support_tickets.csv": (ticket, 800),
    "parcels.csv": (parcel, 600),
    "machine_checks.csv": (machine, 700),
    "subscriptions.csv": (subscriber, 2400),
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
