"""The settings of the nets."""

from typing import Annotated, Literal

from mlrule_gui.engine.settings import Settings, about


class NeuralSettings(Settings, frozen=True, tag="neural"):
    loss: Annotated[
        Literal["bpmll", "cart", "tcart"],
        about(
            "Net",
            "The error that training lowers.",
            basic=True,
            words={"bpmll": "BP-MLL", "cart": "CART-M", "tcart": "TCART-M"},
        ),
    ] = "tcart"
    random_state: Annotated[int, about("Seed", "The same seed gives the same net.", ge=0, le=2**32 - 1)] = 0


PRESETS = {"Recommended": NeuralSettings()}
