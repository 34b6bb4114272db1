"""Finding things on an AppTest page."""


def labelled(widgets, label):
    [widget] = [widget for widget in widgets if widget.label == label]
    return widget


def figures(app):
    """Each metric's value, by its label."""
    return {metric.label: metric.value for metric in app.metric}


def text_of(block):
    """The Markdown and the captions of a page or a container."""
    return "\n".join(element.value for element in [*block.markdown, *block.caption])
