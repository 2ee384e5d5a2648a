"""The tab that predicts new rows, and saves or opens a model."""

from collections.abc import Generator
from functools import partial
from typing import Any

from ...core.errors import InputError
from ...core.i18n import tr
from ...core.steps import scale_progress
from ...files.table_model.model import TableModel
from ...files.table_model.script import write_script
from ...files.tables.cells import format_list
from ...files.tables.reader import is_model_file
from ...files.tables.table import Table
from ...files.tables.writer import write_csv, write_workbook
from ...ui.panel import Panel
from ..predict import convert_to_table_model, predict_table, read_new_rows
from .controller import WorkbenchController
from .history import METRICS, ModelEntry, Predictions
from .scheduler import Confirmation

PREVIEW_ROWS, PREVIEW_COLUMNS = 10, 8
WRITERS = {"csv": write_csv, "xlsx": write_workbook}


class PredictPanel(Panel[WorkbenchController]):
    name, title, is_wide = "take", tr("Predict and save"), True

    @property
    def entry(self) -> ModelEntry:
        if self.lab.history.selected is None:
            raise InputError(tr("Train a model first, or open one."))
        return self.lab.history.selected

    def load_rows(self, data: bytes, encoding: str | None = None) -> None:
        if is_model_file(data):
            self.lab.open_model(data, "rows")
        else:
            self._start_prediction(data, self.lab.get_file_name("rows"), "rows", encoding)

    def read_typed(self, text: str) -> None:
        self.lab.cancel_field("typed")
        if text.strip() and self.lab.model:
            self._start_prediction(text, tr("typed rows"), "typed")

    def on_predict_table(self) -> None:
        self._start_prediction(self.lab.table, self.lab.dataset.source.name, "rows")

    def on_save_model(self) -> None:
        self.lab.download = "model.npz", self.entry.model.to_bytes()
        self.entry.is_unsaved = False

    def on_save_script(self) -> None:
        source = write_script(convert_to_table_model(self.entry.model))
        self.lab.download = "predict.py", source.encode()
        self.entry.is_unsaved = False

    def on_save_predictions(self, suffix: str = "csv") -> None:
        if self.entry.predictions:
            steps = self._write_predictions(self.entry, self.entry.predictions, suffix)
            self.lab.start_file_task(tr("Writing the file"), steps, "rows")

    def on_remove_model(self, entry_id: str) -> None:
        history = self.lab.history
        if not (entry := history.find_entry(entry_id)):
            return

        def list_losses() -> list[str]:
            losses = [tr("The model is not saved.")] if entry.is_unsaved else []
            return losses + _list_lost_predictions(entry)

        question = tr("Remove this model: {model}?", model=entry.title)
        action = partial(history.remove_entry, entry)
        self.lab.request_action(Confirmation("remove", question, tr("Remove"), list_losses, action))

    def _start_prediction(
        self, source: bytes | str | Table, name: str, field: str, encoding: str | None = None
    ) -> None:
        """The present predictions stay until the new ones are complete, and confirmed."""
        entry = self.entry

        def predict_and_request() -> Generator[float]:
            table = source
            if not isinstance(table, Table):
                steps = read_new_rows(entry.model, table, {"encoding": encoding})
                table = yield from scale_progress(steps, 0, 0.5)
            notes = list(table.notes)
            answers = yield from scale_progress(predict_table(entry.model, table, notes), 0.5, 1)

            def set_predictions() -> None:
                is_file = isinstance(source, bytes)
                entry.predictions = Predictions(table, answers, notes, name, is_unsaved=is_file)
                self.lab.errors.pop("rows", None)

            question = tr("Replace the predictions with those for {name}?", name=name)
            list_losses = partial(_list_lost_predictions, entry)
            self.lab.request_action(
                Confirmation(field, question, tr("Replace"), list_losses, set_predictions)
            )

        self.lab.start_file_task(tr("Predicting"), predict_and_request(), field)

    def _write_predictions(
        self, entry: ModelEntry, predictions: Predictions, suffix: str
    ) -> Generator[float]:
        target = convert_to_table_model(entry.model).schema.target
        texts = target.format_answers(predictions.answers)
        data = yield from WRITERS[suffix](predictions.table, f"predicted {target.name}", texts)
        self.lab.download, predictions.is_unsaved = (f"predictions.{suffix}", data), False

    def get_context(self) -> dict[str, Any]:
        entry, model = self.lab.history.selected, self.lab.model
        predictions = entry.predictions if entry else None
        values: dict[str, Any] = {
            "entry": entry,
            "model": model,
            "metrics": METRICS,
            "schema": None,
            "predictions": predictions,
            "warnings": self._list_warnings(entry) if entry else [],
        }
        if isinstance(model, TableModel):
            inputs = model.schema.inputs
            values |= {
                "schema": model.schema,
                "inputs": format_list(inputs, 30),
                "header": ",".join(inputs[:30]),
            }
        if model and predictions:
            target = convert_to_table_model(model).schema.target
            cells = [
                row[:PREVIEW_COLUMNS] for row in predictions.table.get_rows(slice(PREVIEW_ROWS))
            ]
            values["names"] = predictions.table.names[:PREVIEW_COLUMNS]
            texts = target.format_answers(predictions.answers[:PREVIEW_ROWS], 6)
            values["rows"] = list(zip(texts, cells, strict=True))
        return values

    def _list_warnings(self, entry: ModelEntry) -> list[str]:
        """Why `entry` may not be the model that the user expects."""
        warnings, current = [], self.lab.origin
        if self.lab.history.is_awaiting_model:
            warnings.append(tr("This is an earlier model: the latest training has not given one."))
        if entry.origin and entry.origin.dataset_id != current.dataset_id:
            warnings.append(tr("It was trained on another table than the one now in Data."))
        elif entry.origin and entry.origin != current:
            warnings.append(tr("It was trained before your last change of target or columns."))
        return warnings


def _list_lost_predictions(entry: ModelEntry) -> list[str]:
    if not (entry.predictions and entry.predictions.is_unsaved):
        return []
    return [tr("The predictions for {name} are not saved.", name=entry.predictions.source_name)]
