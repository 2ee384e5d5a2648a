"""A lab's state as the query of its address, and back. A link holds no code, and is not trusted.

v=1&weights=scratch&seed=0&rate=0.001&...&step=500&lesson=2&hide=tabs,seed&embed=1
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from ..core.errors import InputError
from ..core.i18n import join_phrases, tr
from ..train.settings import Settings, SettingSpec
from .course.lesson import Lesson
from .training import TrainingController

FORMAT = "1"
MAX_LENGTH = 20_000
WEIGHTS = SettingSpec("weights", "", menu=("trained", "scratch"))
STEP = SettingSpec("step", 0, (0, 10**9))
EMBED = SettingSpec("embed", 0, (0, 1))
PARTS = {  # that a link may hide, beside any one tab or setting
    "tabs": tr("All tabs"),
    "buttons": tr("Reset, Play and Step"),
    "settings": tr("All settings"),
    "lesson": tr("The lesson"),
}


def get_params(lab: TrainingController[Any]) -> dict[str, str]:
    """Every setting is included, so that a link survives a change of the defaults."""
    params = {"weights": "trained" if lab.is_pretrained else "scratch"} | lab.get_url_params()
    params |= {name: str(value) for name, value in asdict(lab.settings).items()}
    pending_count = lab.target_step - lab.step_count if lab.is_running else 0
    if lab.is_replayable and pending_count < math.inf:
        has_ended = lab.run is not None and lab.steps is None  # it took one more step to find out
        if count := int(lab.recorded_step_count + pending_count + has_ended):
            params["step"] = str(count)
    return params


def format_query(params: Mapping[str, str]) -> str:
    return "?" + urlencode({"v": FORMAT, **params}, safe=",/") if params else ""


def get_hideable_parts(lab: TrainingController[Any]) -> dict[str, dict[str, str]]:
    """The label of each name that `hide` accepts, in titled groups."""
    return {
        tr("Parts"): PARTS,
        tr("Tabs"): {tab.name: tab.title for tab in lab.tabs},
        tr("Settings"): {name: spec.label for name, spec in lab.settings.get_specs().items()},
    }


def apply_query(lab: TrainingController[Any], query: str) -> None:
    """Take `lab` from its initial state to the link's. Invalid values are skipped and reported."""
    if len(query) > MAX_LENGTH:
        raise InputError(tr("This link is too long, so the lab opens as usual."))
    spellings = {name.lower(): name for name in (*lab.get_url_params(), *lab.settings.get_specs())}
    pairs = ((name.strip().lower(), text.strip()) for name, text in parse_qsl(query, True))
    params = {spellings.get(name, name): text for name, text in pairs}
    if params.get("v", FORMAT) != FORMAT:
        raise InputError(tr("This link is from a newer Playgrad, so the lab opens as usual."))
    invalid_names = []

    def apply_param(name: str, handler: Callable[[str], object]) -> None:
        try:
            if name in params:
                handler(params[name])
        except InputError:
            invalid_names.append(name)

    for name in lab.get_url_params():
        if params.get(name) != lab.get_url_params()[name]:
            apply_param(name, partial(lab.apply_url_param, name))
    changes = {name: params[name] for name in lab.settings.get_specs() if name in params}
    settings = _parse_settings(lab.settings, changes, invalid_names)
    apply_param("weights", WEIGHTS.parse_text)
    if params.get("weights", "scratch" if changes else "trained") == "scratch":
        lab.start_run(**asdict(settings))
    else:
        for name, value in asdict(settings).items():
            if value != getattr(lab.settings, name):
                apply_param(name, partial(lab.change_setting, name))
    apply_param("lesson", partial(_open_lesson, lab))
    if not lab.get_panel(Lesson).step:  # a lesson's step has set the lab up itself
        apply_param("step", partial(_replay_steps, lab))
    apply_param("hide", partial(_hide_parts, lab))
    apply_param("embed", lambda text: lab.display_params.update(embed=str(EMBED.parse_text(text))))
    lab.notice = ""
    if invalid_names:
        names = join_phrases(invalid_names)
        raise InputError(
            tr("This link has a bad value for {names}, so the usual is used.", names=names)
        )


def _parse_settings(
    settings: Settings, changes: Mapping[str, str], invalid_names: list[str]
) -> Settings:
    with suppress(InputError):  # all at once, as some values are valid only together
        specs = settings.get_specs()
        values: dict[str, Any] = {name: specs[name].parse_text(changes[name]) for name in changes}
        return replace(settings, **values)
    for name, text in changes.items():
        try:
            settings = settings.replace_from_text(name, text)
        except InputError:
            invalid_names.append(name)
    return settings


def _open_lesson(lab: TrainingController[Any], number: str) -> None:
    SettingSpec("lesson", 1, (1, len(lab.lesson_steps))).parse_text(number)
    lab.get_panel(Lesson).on_lesson(number)


def _replay_steps(lab: TrainingController[Any], count: str) -> None:
    lab.take_steps(int(STEP.parse_text(count)), at_full_speed=True)


def _hide_parts(lab: TrainingController[Any], text: str) -> None:
    names, groups = text.replace(",", " ").split(), get_hideable_parts(lab).values()
    if valid_names := [name for name in names if any(name in group for group in groups)]:
        lab.display_params["hide"] = ",".join(valid_names)
    if len(valid_names) < len(names):
        raise InputError
