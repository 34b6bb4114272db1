"""Jupyter notebooks, as the Markdown of their cells with the code between."""

import json
from dataclasses import replace

from core._errors import InputError
from core.toc._reading.blocks import Draft, File
from core.toc._reading.formats import markdown


def read(file: File) -> Draft:
    try:
        cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(file.text)["cells"]]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{file.name} is damaged, or a notebook from before 2015. Save it again in Jupyter."
        ) from error
    # Quarto has its front matter in a raw cell, which is the first.
    parts = (
        source
        if kind == "markdown" or (kind == "raw" and not place)
        else f"{markdown.FENCE}\n{source}\n{markdown.FENCE}"
        for place, (kind, source) in enumerate(cells)
    )
    return markdown.read(replace(file, text="\n\n".join(parts).replace("\r\n", "\n")))
