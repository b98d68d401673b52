"""Damage to texts and JSON files. MLRULE_TEST_DEPTH multiplies the number of random cases."""

import json
import os

DEPTH = int(os.environ.get("MLRULE_TEST_DEPTH", 1))
ODD_VALUES = [None, True, 0, 1, -1, 2, 7, 0.5, 1e308, 2**70, "", "\0", "*", "<", [], {}, [[]], [0, 1], {"kind": "net"}]
ODD_VALUES += ["date", "nominal", "words", "list", "time", "duration", "hour"]


def damaged(text, pieces, rng):
    """The text or the bytes, with some pieces put in or over it, and parts removed or doubled."""
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, piece = rng.randrange(len(text) + 1), rng.choice(pieces)
        start, rest = text[:at], text[at:]
        edits = [piece + rest, piece + rest[len(piece) :], rest[rng.randrange(1, 9) :], rest[:20] + rest, rest[:0]]
        text = start + rng.choices(edits, [4, 6, 3, 1, 0.5])[0]
    return text


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def mutants(content, count, rng):
    """JSON with one value removed, doubled, or replaced by an odd one or by another of its type in the file."""
    for _ in range(count * DEPTH):
        tree = json.loads(content)
        node, key = rng.choice(everywhere := list(places(tree)))
        if (draw := rng.random()) < 0.2:
            del node[key]
        elif draw < 0.3 and isinstance(node, list):
            node.append(node[key])
        elif draw < 0.6:
            alike = [parent[other] for parent, other in everywhere if type(parent[other]) is type(node[key])]
            node[key] = json.loads(json.dumps(rng.choice(alike)))
        else:
            node[key] = rng.choice(ODD_VALUES)
        yield json.dumps(tree).encode()
