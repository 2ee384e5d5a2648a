"""The Jinja environment, which is the same at build time and in the browser."""

import math
from collections.abc import Sequence
from typing import Any

from jinja2 import BaseLoader, Environment, StrictUndefined
from markupsafe import Markup, escape

from ..core.i18n import join_phrases, tr, translate


def create_environment(loader: BaseLoader) -> Environment:
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "number": format,
        "percent": _format_percent,
        "setting": _format_setting,
        "menu": _label_menu,
    }
    templates.filters |= {"figure": _format_figure, "term": _format_term}
    templates.filters["english"] = "".join  # a phrase as plain text, for a value or a class
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.globals |= {"tr": _translate_markup, "join_phrases": join_phrases}
    return templates


def _translate_markup(message: str, /, **values: Any) -> Markup:
    """`tr` in a template, where a value may be markup, such as a button inside a sentence."""
    text = escape(translate(tr(message)))
    return text.format(**values) if values else text


def _format_percent(fraction: float) -> str:
    """A fraction below 1 is never rounded up to 100%."""
    return f"{min(fraction, 0.9999):.2%}" if fraction < 1 else "100%"


def _format_figure(value: float, digits: int = 3) -> str:
    """A number for a text or a formula: 1,234 or −0.0123, with at least `digits` digits."""
    if not 1e-6 <= abs(value) < 1e9:
        return f"{value + 0:.{digits}g}".replace("-", "−")
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    return f"{value:,.{decimals}f}".replace("-", "−")


def _format_term(value: float, digits: int = 3) -> str:
    """A figure that can follow an operator: a negative one is in brackets."""
    return f"({_format_figure(value, digits)})" if value < 0 else _format_figure(value, digits)


def _label_menu(values: Sequence[float | str], selected: float | str) -> dict[float | str, str]:
    """Each value's label. The selected one is always among them."""
    return {
        value: _format_setting(value)
        for value in (values if selected in values else [selected, *values])
    }


def _format_setting(value: float | str) -> str:
    """A menu's entry, with no exponent: 0.00001, 0.0825, 65,535."""
    if isinstance(value, str):
        return tr(value)
    rounded = round(value) if value >= 1000 else float(f"{value:.4g}")
    return f"{rounded:,.7f}".rstrip("0").rstrip(".")
