"""The Checkpoints tab: save and restore the weights of a run."""

from typing import Any

from ....core.i18n import tr
from ....ui.panel import Panel
from ....ui.tasks import Task
from .lab import FizzBuzzLab


class Checkpoints(Panel[FizzBuzzLab]):
    name, title = "checkpoints", tr("Checkpoints")

    def on_save_checkpoint(self) -> None:
        if (run := self.lab.run) and run.step_count in run.stopping.checkpoints:
            self.lab.notice = tr("This step has a checkpoint already.")
        elif run:
            self.lab.task = Task(tr("Judging the checkpoint"), run.save_checkpoint(run.step_count))
            self.lab.has_manual_changes = True  # the run may end on it

    def on_restore_checkpoint(self, step: str) -> None:
        lab, run = self.lab, self.lab.run
        if run and (checkpoint := run.stopping.checkpoints.get(int(step))):
            lab.on_pause()
            if lab.steps is None:
                run.update_settings(lab.settings)
                run.extend_training()
                lab.steps = run.steps()
            run.restore_checkpoint(checkpoint)
            lab.has_manual_changes = True
            lab.task = lab.offered_rate = None
            epoch = checkpoint.step / run.steps_per_epoch
            lab.notice = tr(
                "These are the weights of epoch {epoch:.2f}. Play trains on.", epoch=epoch
            )

    def get_context(self) -> dict[str, Any]:
        run = self.lab.run
        checkpoints = list(run.stopping.checkpoints.values())[::-1] if run else []
        best = run.stopping.best if run and checkpoints else None
        return {"run": run, "checkpoints": checkpoints, "best": best}
