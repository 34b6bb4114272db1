"""What the pages call the title methods."""

from core.toc import METHODS

METHODS_HELP = "  \n".join(
    f"**{method.upper()}**: {name.lower()}" for method, name in METHODS.items() if len(method) == 2
)


def method_label(method: str) -> str:
    return method.upper() if len(method) == 2 else method.capitalize()
