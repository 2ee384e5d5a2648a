"""playgrad train"""

import argparse
import json
from pathlib import Path
from typing import Any

from ..core.discovery import import_lab_module, list_games
from ..core.errors import InputError
from ..train.run import Run
from ..train.settings import Settings
from ..ui.commands import Subparsers, add_command, check_output_path

RECIPES: dict[str, type[Run[Any]]] = {
    name: module.RECIPE
    for name in list_games()
    if (module := import_lab_module(name, "recipe")) and module.RECIPE.presets
}


def register_commands(commands: Subparsers) -> None:
    parser = add_command(commands, "train", run_train)
    parser.add_argument(
        "labs", nargs="*", metavar="LAB", help=f"{', '.join(RECIPES)} (default: all)"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("models"), help="directory (default: models)"
    )
    parser.add_argument(
        "--preset", type=str.lower, help="only this one, such as classic (default: all)"
    )
    for name, defaults in _describe_setting_defaults().items():
        parser.add_argument(_format_flag(name), metavar="X", help=f"default: {defaults}")


def _format_flag(setting_name: str) -> str:
    return "--" + setting_name.replace("_", "-")


def _describe_setting_defaults() -> dict[str, str]:
    """For each setting of any recipe, its default in each lab."""
    defaults: dict[str, list[str]] = {}
    for lab, recipe in RECIPES.items():
        for name, spec in recipe.settings_type.get_specs().items():
            defaults.setdefault(name, []).append(f"{lab} {spec.default}")
    return {name: ", ".join(values) for name, values in defaults.items()}


def _plan_runs(args: argparse.Namespace) -> dict[str, tuple[type[Run[Any]], Settings]]:
    """The recipe and settings behind each file to write."""
    labs = [lab.lower() for lab in args.labs] or list(RECIPES)
    if unknown := set(labs) - RECIPES.keys():
        raise InputError(f"There is no lab {min(unknown)!r}. Choose from {', '.join(RECIPES)}.")
    flags = {
        name: text
        for name in _describe_setting_defaults()
        if (text := getattr(args, name)) is not None
    }
    unused, runs = set(flags), {}
    for recipe in map(RECIPES.__getitem__, labs):
        for preset, values in recipe.presets.items():
            if args.preset in (None, preset):
                settings = recipe.settings_type(**values)
                for name in flags.keys() & settings.get_specs().keys():
                    settings = settings.replace_from_text(name, flags[name])
                    unused.discard(name)
                runs[recipe.get_weights_name(preset)] = recipe, settings
    if not runs:
        presets = ", ".join(dict.fromkeys(p for lab in labs for p in RECIPES[lab].presets))
        raise InputError(f"{args.preset!r} is not a preset. Choose from {presets}.")
    if unused:
        raise InputError(f"{_format_flag(min(unused))} is not a setting of {' or '.join(labs)}.")
    return runs


def run_train(args: argparse.Namespace) -> None:
    """Train the labs' weights again."""
    from rich.console import Console
    from rich.progress import Progress

    runs, report = _plan_runs(args), {}
    args.out.mkdir(parents=True, exist_ok=True)
    paths = {name: args.out / f"{name}.npz" for name in runs}
    for path in paths.values():
        check_output_path(path)
    for name, (recipe, settings) in runs.items():
        run, path = recipe(settings), paths[name]
        with Progress(console=Console(stderr=True)) as progress:
            task = progress.add_task(name, total=run.max_step_count)
            for _ in run.steps():
                progress.update(task, completed=run.step_count)
            progress.update(task, total=1, completed=1)
        model = run.model
        model.save(path)
        report[name] = {"file": str(path), "settings": model.settings, "scores": model.scores}
        if not args.json:
            scores = ", ".join(f"{name} {value:.6g}" for name, value in model.scores.items())
            print(f"{path}: held-out {scores}", flush=True)
    if args.json:
        print(json.dumps(report))
