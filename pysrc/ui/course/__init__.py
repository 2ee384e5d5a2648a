"""What makes a lab a course: its lesson, its code to edit, and its exercises."""

from .checking import AnswerError, Exercise
from .live import EditableCode
from .step import Experiment, Step, StepResult

__all__ = ["AnswerError", "EditableCode", "Exercise", "Experiment", "Step", "StepResult"]
