"""An exercise, whose answers are checked by their return values on random inputs."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...core.i18n import tr
from ...learn.arrays import Array
from .diagnosis import are_close, describe_difference, suggest_hint
from .live import EditableCode
from .running import Failure, Output, compile_source

Function = Callable[..., Any]
CASE_COUNT = 30


@dataclass
class AnswerError(Exception):
    """Why an answer is incorrect."""

    message: str
    hint: str = ""
    given: str = ""  # the inputs that reproduce it
    line: int = 0


@dataclass(frozen=True)
class Exercise:
    """The solution may use `np` and `math` alone. Its name is the one that work is saved under.

    `arguments` draws small inputs, whose sizes vary and differ from each other.
    `common_errors` are wrong solutions, each with the hint for an answer that behaves like it.
    To judge in another way, such as by play, override `judge_answer`.
    """

    solution: Function
    arguments: Callable[[np.random.Generator], Sequence[Any]]
    returns: Sequence[str]  # a name for each value
    common_errors: Mapping[Function, str] = field(default_factory=dict)
    replaces: EditableCode | None = None  # the lab's code that a correct answer replaces

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    @property
    def starter(self) -> str:
        returned = ", ".join("..." for _ in self.returns)
        return f"def {self.name}({', '.join(self.parameters)}):\n    return {returned}\n"

    @cached_property
    def solution_source(self) -> str:
        return EditableCode(self.name, "", self.solution).source

    def check_answer(self, source: str, seed: int, output: Output) -> Iterator[float | str]:
        """Yield the progress from 0 to 1, and any success message. Raise AnswerError if wrong."""
        namespace: dict[str, Any] = {"np": np, "math": math}
        try:
            with output.capture_streams():
                exec(compile_source(source, self.name), namespace)
            if not callable(answer := namespace.get(self.name)):
                raise AnswerError(tr("Keep the function’s name: {name}.", name=self.name))
            yield from self.judge_answer(answer, np.random.default_rng(seed), output)
        except AnswerError, GeneratorExit:
            raise
        except BaseException as error:
            raise self._describe_exception(error) from None

    def judge_answer(
        self, answer: Function, rng: np.random.Generator, output: Output
    ) -> Iterator[float | str]:
        cases = [self.arguments(rng) for _ in range(CASE_COUNT)]
        actual, printed, initial_output = [], [], output.text
        for case in cases:
            output.text = initial_output  # show what one call prints, not all of them
            try:
                with output.capture_streams():
                    actual.append(self._compute_values(answer, case))
            except AnswerError:
                raise
            except BaseException as error:
                raise self._describe_exception(error, case) from None
            printed.append(output.text)
            yield len(actual) / CASE_COUNT
        expected = [self._compute_values(self.solution, case) for case in cases]
        for case_index, case in enumerate(cases):
            for index, name in enumerate(self.returns):
                if not are_close(actual[case_index][index], expected[case_index][index]):
                    output.text = printed[case_index]
                    hint = self._match_common_error(cases, actual) or suggest_hint(
                        [values[index] for values in actual],
                        [values[index] for values in expected],
                        cases,
                    )
                    message = describe_difference(
                        name, actual[case_index][index], expected[case_index][index]
                    )
                    raise AnswerError(message, hint, self._format_inputs(case))
        yield tr("It agrees with the solution on {cases} random inputs.", cases=CASE_COUNT)

    def _compute_values(self, function: Function, case: Sequence[Any]) -> list[Array]:
        result = function(*deepcopy(case))
        values = result if len(self.returns) > 1 and isinstance(result, tuple | list) else [result]
        if any(value is ... for value in values):
            raise AnswerError(tr("Replace each ... after “return” with your answer."))
        if len(values) == len(self.returns) and all(value is not None for value in values):
            try:
                return [np.array(value, float) for value in values]
            except TypeError, ValueError:
                pass
        names = ", ".join(self.returns)
        raise AnswerError(tr("The function must end by returning numbers: {names}.", names=names))

    def _match_common_error(
        self, cases: Sequence[Sequence[Any]], actual: Sequence[list[Array]]
    ) -> str:
        for function, hint in self.common_errors.items():
            pairs = zip(
                actual, (self._compute_values(function, case) for case in cases), strict=True
            )
            with np.errstate(all="ignore"):
                if all(
                    all(map(are_close, values, erroneous, strict=False))
                    for values, erroneous in pairs
                ):
                    return hint
        return ""

    def _describe_exception(self, error: BaseException, case: Sequence[Any] = ()) -> AnswerError:
        failure, hint = Failure.from_error(error), ""
        if any(word in failure.cause for word in ("broadcast", "mismatch in", "not aligned")):
            hint = tr(
                "Two shapes do not fit. Print each array’s .shape: a product may need a transpose."
            )
        return AnswerError(failure.message, hint, self._format_inputs(case), failure.line)

    def _format_inputs(self, case: Sequence[Any]) -> str:
        lines = []
        for name, value in zip(self.parameters, case, strict=False):
            if isinstance(value, np.ndarray):
                text = np.array2string(value, precision=3, threshold=60, prefix=f"{name} = ")
                lines.append(f"{name} = {text}  # {value.shape}")
            else:
                lines.append(
                    f"{name} = {value:.4g}" if isinstance(value, float) else f"{name} = {value!r}"
                )
        return "\n".join(lines)
