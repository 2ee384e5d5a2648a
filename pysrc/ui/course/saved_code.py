"""The stored form of a learner's edits: a table of them by name, in one field of a JSON object.

Format 1 has each edit as its source. Format 2 also allows {"source": ..., "fingerprint": ...}.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...core.errors import InputError
from ..storage import UNREADABLE_MESSAGE
from .fingerprint import create_fingerprint, matches_fingerprint
from .live import EditableCode

FORMAT = 2
# Format 1 has no fingerprints. These are the interfaces that its edits are compatible with, each
# with the globals that its module had. An entry can be deleted when its interface has changed.
FORMAT_1_GLOBALS: dict[str, str] = {
    # fizzbuzz: activations
    "91d29a05": "ABC abstractmethod np Array column_sums matmul Parameter Layer Dense "
    "SkippingDense Conv1D ReLU Tanh Sine ACTIVATIONS random_weights",
    # endgame: vote
    "e4985b46": "Callable Iterator np ArrayLike Array matmul blocks tr translated SVC "
    "KernelOn kernel decision likeness decisions _checked AnyKernel PlainSVC",
    # endgame: update
    "11842ee4": "Callable Generator Iterator cached_property np HAS_BLAS Array matmul "
    "take_columns NystromPreconditioner DIRECT_SINGLE DIRECT_DOUBLE SLOW "
    "MOST_DIRECT BURST MOST_STEPS PLAIN_STEPS LARGE_SYSTEM STRONG_COUPLING "
    "ROUGHLY times gain pair_step newton_step balanced eliminate "
    "ConjugateGradients",
    # endgame: features
    "b8aa86ca": "np Array FEATURES describe coordinates distances pawn_distances _steps",
}


class SavedCode(NamedTuple):
    source: str
    fingerprint: str | None  # None if it was saved in format 1

    @classmethod
    def from_source(cls, source: str, code: EditableCode) -> SavedCode:
        return cls(source, create_fingerprint(code.interface, source, code.namespace))

    def is_compatible(self, code: EditableCode | None) -> bool:
        """Whether it was written against the interface that `code` has now."""
        if code is None or not (self.fingerprint or code.interface in FORMAT_1_GLOBALS):
            return False
        fingerprint = self.fingerprint or create_fingerprint(
            code.interface, self.source, FORMAT_1_GLOBALS[code.interface].split()
        )
        return matches_fingerprint(fingerprint, code.interface, code.namespace)


def serialize_edits(field: str, edits: Mapping[str, SavedCode], **other_fields: str) -> str:
    table = {
        name: edit._asdict() if edit.fingerprint else edit.source for name, edit in edits.items()
    }
    return json.dumps({"format": FORMAT, field: table, **other_fields})


def parse_edits(text: str, field: str) -> tuple[dict[str, SavedCode], dict[str, Any]]:
    """Return the edits in `field` of the JSON object `text`, and that object."""
    try:
        work = json.loads(text)
        edits = {
            name: SavedCode(value, None) if isinstance(value, str) else SavedCode(**value)
            for name, value in work[field].items()
        }
        values = [
            value for source, fingerprint in edits.values() for value in (source, fingerprint or "")
        ]
        if work["format"] in (1, FORMAT) and all(isinstance(value, str) for value in values):
            return edits, work
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        pass
    raise InputError(UNREADABLE_MESSAGE)
