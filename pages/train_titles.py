"""Train a title model on the user's books, step through the beam, and see the weights."""

from core import toc
from pages.common import how_it_works, open_tab, pick_document, pick_title_model, start_page
from pages.parts.train_titles import (
    adopt_finished_model,
    offer_training,
    show_weights,
    step_through_beam,
)

header = start_page(__file__)
adopt_finished_model()
chosen = pick_title_model(header)
model = chosen.model or toc.load()

views = ["Train", "Step through the beam", "Weights"]
with open_tab(views, "explain_view") as view:
    if view == "Train":
        offer_training(model, chosen.item.name if chosen.item else "the shipped model")
    elif view == "Weights":
        show_weights(model)
    else:
        step_through_beam(pick_document(header), chosen)

how_it_works(
    r"""
    The **local model** scores a title $z$ for a section $s$ as a weighted sum of features,
    $\Phi_{loc}(s, z) \cdot \alpha_{loc}$. There are too many titles to score them all, so it grows
    them: it adds each word of the section to each title in a *beam* $Q$, and keeps the best 20.

    The weights are learned by the *incremental perceptron*. Whenever the first $j$ words of the
    author's title $y$ fall out of the beam, it moves the weights towards them, and goes on from
    there:

    $$
    \alpha_{loc} \leftarrow \alpha_{loc} + \Phi_{loc}(s, y_{1..j})
    - \frac{1}{|Q|} \sum_{z \in Q} \Phi_{loc}(s, z)
    $$

    Many titles can never be reached, so the updates never cease. The model is the *average* of the
    weights over all of training, and that does settle.

    The **global model** walks the tree in reading order, and picks one of each section's best five
    titles, knowing the parent's title and the siblings'. It learns in the same way. Its *target* is
    the candidate nearest to the author's title, $z^* = \arg\min_i L_1(z_i, y)$.
    """,
    """
    from gistbench import charts, samples, toc

    book = samples.book()
    model = toc.train(book, method="hd", iterations=10)
    charts.learning_curve(model.learning_curve())
    charts.feature_bars(model.weights())

    contents = toc.generate(book, model=model)
    contents.beam((0, 1))  # the first chapter's second section
    charts.feature_bars(contents.explain((0, 1)))
    """,
)
