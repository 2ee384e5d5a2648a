"""Every model that was trained or opened on the page. A new one never replaces an earlier one."""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from ...core.i18n import join_phrases, tr
from ...files.models import Model
from ...files.table_model.model import TableModel
from ...files.tables.table import Table
from ...learn.arrays import Array
from ..choices import Choices
from ..settings import MODELS, FitSettings

METRICS = {"accuracy": tr("Accuracy"), "r2": "R²"}


class Origin(NamedTuple):
    """What a model was trained on. It holds no table, so that a replaced one is freed."""

    dataset_id: int
    dataset_label: str
    is_sample: bool
    choices: Choices


@dataclass(eq=False)
class Predictions:
    table: Table
    answers: Array
    notes: list[str]
    source_name: str
    is_unsaved: bool  # they came from a file, and have not been downloaded


@dataclass(eq=False)
class ModelEntry:
    """A model with everything that is shown beside it. An opened model has no `origin`."""

    model: Model
    origin: Origin | None = None
    file_name: str = ""
    is_unsaved: bool = False
    predictions: Predictions | None = None
    id: int = field(default_factory=count(1).__next__)

    @property
    def title(self) -> str:
        if not isinstance(self.model, TableModel):
            return tr("The {recipe} model", recipe=self.model.recipe)
        return format_title(str(self.model.settings.get("model")), self.model.schema.target.name)

    @property
    def provenance(self) -> str:
        if self.origin:
            return tr("Trained on: {table}", table=self.origin.dataset_label)
        return tr("Opened from: {name}", name=self.file_name)

    @property
    def changed_settings(self) -> str:
        """The settings that differ from their defaults, which tell similar entries apart."""
        specs = FitSettings.get_specs()
        values = FitSettings(**self.model.settings).active_values if self.origin else {}
        return join_phrases(
            tr("{name} = {value}", name=specs[name].label, value=value)
            for name, value in values.items()
            if name != "model" and value != specs[name].default
        )

    @property
    def metric(self) -> str | None:
        """The key in `model.scores` of its held-out score, if it has one."""
        scores = self.model.scores
        return next((key for key in METRICS if isinstance(scores.get(key), int | float)), None)


class ModelHistory:
    def __init__(self) -> None:
        self.entries: list[ModelEntry] = []
        self.selected: ModelEntry | None = None  # the one that predicts, and is saved
        self.is_awaiting_model = False  # a training began after the selection, and gave none yet

    def add_trained(self, model: Model, origin: Origin) -> ModelEntry:
        """Training is deterministic, so a repeated run shares the entry of the first."""
        for entry in self.entries:
            if entry.origin == origin and entry.model.settings == model.settings:
                entry.model.curve = model.curve or entry.model.curve
                return entry
        self.entries.append(entry := ModelEntry(model, origin, is_unsaved=True))
        return entry

    def find_entry(self, entry_id: str) -> ModelEntry | None:
        return next((entry for entry in self.entries if str(entry.id) == entry_id), None)

    def select_entry(self, entry: ModelEntry) -> None:
        if entry not in self.entries:
            self.entries.append(entry)
        self.selected, self.is_awaiting_model = entry, False

    def remove_entry(self, entry: ModelEntry) -> None:
        self.entries = [other for other in self.entries if other is not entry]
        if self.selected is entry:
            self.selected = None


def format_title(model_kind: str, target_name: str) -> str:
    return tr(
        "{model}, predicting “{target}”", model=MODELS.get(model_kind, ""), target=target_name
    )
