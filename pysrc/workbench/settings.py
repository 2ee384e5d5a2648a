"""How to train. Controls, flags and the keywords of `playgrad.fit` all derive from this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.errors import InputError
from ..core.i18n import tr
from ..train.layers import parse_layers
from ..train.settings import Settings, define_setting

AUTO = 0.0  # as a setting's value: let training choose
MODELS = {"linear": tr("Linear"), "mlp": tr("Neural network"), "svm": tr("Support vector machine")}


@dataclass(frozen=True)
class FitSettings(Settings):
    model: str = define_setting(tr("Model"), "linear", menu=tuple(MODELS))
    holdout: float = define_setting(
        tr("Share held out"), 0.2, (0.01, 0.9), menu=(0.1, 0.2, 0.3, 0.5)
    )
    C: float = define_setting(tr("C"), AUTO, (0, 10**6), menu=(AUTO, 0.01, 0.1, 1.0, 10.0, 100.0))
    gamma: float = define_setting(
        tr("Gamma"), AUTO, (0, 1000), menu=(AUTO, 0.001, 0.01, 0.1, 1.0, 10.0)
    )
    layers: str = define_setting(tr("Hidden layers"), "128,64")
    rate: float = define_setting(
        tr("Learning rate"), 0.003, (1e-7, 100), menu=(1e-4, 0.003, 0.03, 10.0)
    )
    decay: float = define_setting(
        tr("Weight decay"), 10.0, (0, 1000), menu=(0.0, 1.0, 3.0, 10.0, 30.0)
    )
    epochs: int = define_setting(tr("Epochs"), 0, (0, 10_000), menu=(0, 1, 10, 100, 1000))

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_layers(self.layers)

    @property
    def active_values(self) -> dict[str, Any]:
        """The settings that the chosen model uses. No other can change its result."""
        names = "model", *MODEL_SETTINGS[self.model], "holdout", "seed"
        return {name: getattr(self, name) for name in names}


# The settings that apply to each model.
MODEL_SETTINGS = {
    "linear": ("C",),
    "mlp": ("layers", "rate", "decay", "epochs"),
    "svm": ("C", "gamma"),
}


def create_settings(given: Mapping[str, object]) -> FitSettings:
    """From flags or keywords. One that the model does not have is refused."""
    settings = FitSettings().replace_from_text("model", str(given.get("model", "linear")))
    for name, value in given.items():
        if name not in settings.active_values:
            raise InputError(
                tr("The {model} model has no setting “{name}”.", model=settings.model, name=name)
            )
        text = str(value).strip("()[],")  # layers may be a tuple
        settings = settings.replace_from_text(name, text)
    return settings
