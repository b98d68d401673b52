"""The settings of the nets."""

from typing import Annotated, Literal

import msgspec

from mlrule_gui.engine.evaluation.catalogue import MEASURES, MeasureKey
from mlrule_gui.engine.settings import Settings, about

LOSSES = {"bpmll": "BP-MLL", "cart": "CART-M", "tcart": "TCART-M"}
SCALINGS = {"g": "Best on all measures"} | {key: f"Best on {measure.title}" for key, measure in MEASURES.items()}


class NeuralSettings(Settings, frozen=True, tag="neural"):
    """One hidden layer, trained on pairs of labels."""

    loss: Annotated[
        Literal["bpmll", "cart", "tcart"],
        about("Net", "The error that training lowers. CART-M is TCART-M with D = 1.", basic=True, words=LOSSES),
    ] = "tcart"
    scaling: Annotated[
        Annotated[float, msgspec.Meta(ge=0.01, le=1000)] | Literal["g"] | MeasureKey,
        about(
            "Scaling D",
            "TCART-M divides the thresholds' part of its error by D. Give a number, or let 3 inner folds choose.",
            basic=True,
            words=SCALINGS,
        ),
    ] = "g"
    hidden_units: Annotated[int, about("Hidden units", "The size of the hidden layer.", ge=1, le=512)] = 40
    epochs: Annotated[
        Annotated[int, msgspec.Meta(ge=1, le=10_000)] | None,
        about("Epochs", "Passes over the rows. By default 100, but more for tiny tables and fewer for huge ones."),
    ] = None
    learning_rate: Annotated[float, about("Learning rate", "The size of each step.", ge=0.0001, le=2)] = 0.15
    weight_decay: Annotated[
        float, about("Weight decay", "Pulls weights towards 0: raise it for noisy labels.", ge=0, le=10)
    ] = 1.5
    cooling: Annotated[bool, about("Learning-rate decay", "The rate falls linearly to 0 over the epochs.")] = True
    balance: Annotated[
        bool,
        about(
            "Balanced error", "Scale the error up when labels are many, and the weight decay down when rows are few."
        ),
    ] = True
    unstick: Annotated[
        bool, about("Flat-spot elimination", "A saturated output that is wrong keeps learning, which rare labels need.")
    ] = True
    input_scale: Annotated[
        Literal["deviation", "range"],
        about(
            "Scale inputs by",
            "The standard deviation suffers less from outliers than the range does.",
            words={"deviation": "Standard deviation", "range": "Range"},
        ),
    ] = "deviation"
    quick_search: Annotated[
        bool, about("Quick search", "Choose D with at most half the epochs, and on a sample of a large table.")
    ] = True
    random_state: Annotated[int, about("Seed", "The same seed gives the same net.", ge=0, le=2**32 - 1)] = 0

    def caution(self) -> str:
        if self.loss != "tcart" and self.scaling != "g":
            return f"Only TCART-M has a scaling D, so {LOSSES[self.loss]} ignores it."
        return ""


PAPER = NeuralSettings(
    epochs=100,
    learning_rate=0.05,
    weight_decay=0.5,
    cooling=False,
    balance=False,
    unstick=False,
    input_scale="range",
    quick_search=False,
)
PRESETS = {"Recommended": NeuralSettings(), "Quick (D = 4)": NeuralSettings(scaling=4.0), "As in the paper": PAPER}
