"""A document in, a table of contents out, to read, correct and export."""

import streamlit as st

from pages.common import how_it_works, pick_document, pick_title_model, show_warnings, start_page
from pages.parts.generate.editing import open_contents
from pages.parts.generate.outline import pick_section
from pages.parts.generate.quality import pick_quality
from pages.parts.generate.section import show_section
from pages.parts.generate.toolbar import show_toolbar

header = start_page(__file__)
opened = pick_document(header)
chosen = pick_title_model(header)
current = open_contents(opened, chosen, pick_quality(header, chosen))
if current is not None:
    show_toolbar(current, opened)
    outline, section = st.columns([5, 6], gap="medium")
    with outline:
        path = pick_section(current)
    with section:
        show_section(current, path)
    show_warnings(current.contents.warnings)

how_it_works(
    r"""
    A document keeps its own sections. One that has none is cut where its words and their meaning
    change most. The author's headings are never read: each title comes from the text below it.

    1. **Words.** Each word $w$ of a section gets a chance $p_w$ of being in the title, from where
       and how often it occurs there, and how little the neighbouring sections use it.
    2. **Candidates.** Phrases that hold likely words are quoted, put in the plural, or joined with
       "and" and "of". A small network $f$ judges how like a title each candidate $z$ is:

       $$
       s(z) = f(z) + 0.8 \log \frac{2 \sum_{w \in z} p_w}{|z| + 3.3}
       $$

       The fraction is the share of words that $z$ should have in common with an author's title.
       A candidate with no subject, a filler, an address or a lost negation is dropped. With
       **Best**, a language model reads a digest of each section and writes three more. Those that
       pass the same checks, and add no name or number, go first.
    3. **The whole tree.** A search picks one candidate for each section, so that no title repeats
       its parent or a sibling. Pinned titles stay, and the others are chosen around them.
    """,
    """
    from gistbench import samples, toc

    contents = toc.generate(samples.lecture(), segments=6, depth=1)
    contents.alternatives((1,))  # the second section's
    contents.explain((1,))
    contents = contents.pin((1,), "Why food browns")
    toc.export(contents, "youtube", out="chapters.txt")
    """,
)
