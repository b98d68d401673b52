"""Who can take part in a comparison: our learners with any settings, and the peers. Importing this is cheap."""

from typing import NamedTuple

from mlrule_gui.engine.settings import Settings

Contender = Settings | str
"""A learner's settings, or a key of `PEERS`."""


class Peer(NamedTuple):
    title: str
    summary: str


PEERS = {
    "tree": Peer("Decision tree", "One fully grown tree for all labels, from scikit-learn."),
    "forest": Peer("Random forest", "100 trees, from scikit-learn."),
    "knn": Peer("Nearest neighbours", "The vote of the 5 nearest training rows, from scikit-learn."),
    "logistic": Peer("Logistic regression", "One linear model per label, from scikit-learn."),
    "chain": Peer("Classifier chain", "Logistic regressions that also see the labels before them, from scikit-learn."),
    "trivial": Peer("No features", "The same answer for every row: what any learner should beat."),
}
DEFAULT_CONTENDERS = ("compact", "neural", "tree", "forest", "logistic")
