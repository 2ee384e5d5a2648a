"""A network's hidden layers, as a user types them."""

import re

from ..core.errors import InputError
from ..core.i18n import tr

MAX_LAYERS, MAX_WIDTH = 4, 512


def parse_layers(text: str) -> list[int]:
    widths = [int(width) for width in re.findall("[0-9]{1,3}", text)]
    if not (
        re.fullmatch(r"[0-9]{1,3}([ ,，x-]+[0-9]{1,3})*", text.strip())
        and len(widths) <= MAX_LAYERS
        and all(1 <= width <= MAX_WIDTH for width in widths)
    ):
        raise InputError(
            tr(
                "Hidden layers must be 1 to {layers} widths of 1 to {width}, like 256,128.",
                layers=MAX_LAYERS,
                width=MAX_WIDTH,
            )
        )
    return widths
