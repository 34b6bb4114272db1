"""The choice between the quick titles and the best."""

from streamlit.delta_generator import DeltaGenerator

from pages.common import OpenTitleModel


def wants_best(header: DeltaGenerator, chosen: OpenTitleModel) -> bool:
    if chosen.model is not None and chosen.model.methods[0] != "default":
        return False
    choice = header.segmented_control(
        "Titles",
        ["Quick", "Best"],
        default="Quick",
        required=True,
        key="quality",
        bind="query-params",
        help="**Best** adds a small pretrained model that writes and judges English titles, on "
        "this computer. It is downloaded once. The quick titles stay until it has finished.",
    )
    return choice == "Best"
