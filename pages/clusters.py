"""The properties under their themes, as the boxes of the thesis's Appendix C, and as figures."""

import streamlit as st

from pages.common import how_it_works, open_tab, pick_run, plain, show_warnings, start_page
from pages.parts.clusters import (
    search_clusters,
    show_boxes,
    show_correlations,
    show_heat_map,
    show_map,
)

header = start_page(__file__)
run = pick_run(header)
show_warnings(run.model.warnings)
found = search_clusters(run)

if found.clusters.empty and found.phrases.empty:
    st.info("No phrase or cluster matches that. Try a shorter word.")
else:
    views = {"Boxes": show_boxes, "Similarity": show_heat_map, "Map": show_map}
    if run.model.correlations() is not None:
        views["Correlations"] = show_correlations
    with open_tab(views, "clusters_view") as view:
        views[view](run, found)
if note := run.current.note:
    st.caption(plain(note))

how_it_works(
    r"""
    Each cluster of phrases is a *property*, and those of one *theme* stand together. A *request*
    asks for something new. *General* praise or criticism names no subject, so it is not a property.

    In the default model a cluster is a *finding*: clauses that say the same thing, as judged by a
    trained *matcher*. Its label is the statement of up to ten words that best says it, and
    a group with no such statement is left out. A box shows the pros and cons that authors listed
    for it, or else its clauses, and the heat map shows how alike the matcher finds them.

    In the thesis's model, each keyphrase $\ell$ belongs to one cluster $x_\ell$. Two
    things pull a phrase towards a cluster: its similarity $s$ to the phrases already there, and
    the words of the reviews that list it, since cluster $k$ is also topic $k$ of the text.

    $$
    p(x_\ell \mid \dots) \propto \psi_{x_\ell}
    \prod_{\ell' \ne \ell} \mathrm{Beta}(s_{\ell,\ell'};\ \alpha_{x_\ell, x_{\ell'}})
    \prod_{d} \prod_{n:\ c_{d,n} = 1} \eta_{d, z_{d,n}}
    $$

    There the *top words* of a box are the likeliest in its topic, $\theta_k$, and the heat map
    shows $s$. In either model, good clusters are bright blocks on the diagonal. *Confidence* runs
    from 0 to 1, and the Annotate page starts with the phrases where it is lowest.
    """,
    """
    from gistbench import charts, reviews, samples

    model = reviews.fit(samples.restaurants())
    model.clusters()
    phrases = model.phrases()
    charts.similarity_heat_map(model.similarity(phrases["id"].head(30)))
    charts.phrase_map(model.phrase_map(), model.clusters())
    """,
)
