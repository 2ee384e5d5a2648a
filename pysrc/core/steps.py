"""Long work is a generator, which yields the fraction that is done and returns its result."""

from collections.abc import Callable, Generator


def run_steps[T](steps: Generator[object, None, T]) -> T:
    """Run `steps` to completion, and return its result."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value


def map_steps[S, T, U](
    steps: Generator[S, None, T], function: Callable[[S], U]
) -> Generator[U, None, T]:
    """Yield `function(value)` for each value that `steps` yields, and return its result."""
    while True:
        try:
            value = next(steps)
        except StopIteration as stop:
            return stop.value
        yield function(value)


def scale_progress[T](
    steps: Generator[float, None, T], start: float, end: float
) -> Generator[float, None, T]:
    """Map the fractions that `steps` yields from [0, 1] to [`start`, `end`]."""
    return map_steps(steps, lambda fraction: start + (end - start) * fraction)
