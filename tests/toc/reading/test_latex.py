import pytest

from tests.toc.documents import outline, read

TEXT = r"""\documentclass{book}
\newcommand{\river}{Nile}
\title{The \river{}}
\begin{document}
\maketitle \tableofcontents
\chapter[Short]{Rain \& \emph{Snow}\footnote{Both.}}\label{ch:rain}
Caf\'e roofs shed 50\% of it.\index{roof} % \section{Commented}
\begin{equation} x = y \end{equation}
\begin{verbatim}
\section{Listed} % kept
\end{verbatim}
\subsection*{\texorpdfstring{Gauges}{G}}
\begin{itemize}\setlength{\itemsep}{0pt}
\item \hyperlink{target}{Tall} \textgreater{} wide
\end{itemize}
\chapter{Flood}
It rose.
\end{document}
\section{After the end}
"""


def test_sections_and_their_prose():
    document = read(TEXT, ".tex")
    assert (document.title, outline(document)) == ("The Nile", ["Rain & Snow", ">Gauges", "Flood"])
    rain = document.children[0]
    assert rain.text == "Café roofs shed 50% of it.\n\n    \\section{Listed} % kept"
    assert rain.children[0].text == "Tall > wide"


def test_slides_are_sections():
    text = r"\section{A}\begin{frame}[t]{One}x\end{frame}\section{B}\frametitle{Two} y"
    assert outline(read(text, ".tex")) == ["A", ">One", "B", ">Two"]


@pytest.mark.parametrize(
    ("definitions", "use", "expected"),
    [
        (r"\newcommand{\on}[2]{#2 on #1}", r"\on{hills}{Rain}", "Rain on hills"),
        (
            r"\newcommand\on[2][hills]{#2 on #1}",
            r"\on{Rain}, \on[it]{ice}",
            "Rain on hills, ice on it",
        ),
        (r"\def\twice#1{#1 #1}", r"\twice{\twice a}", "a a a a"),
        (r"\newcommand{\x}{\y{} Nile\xspace}\newcommand{\y}{Blue}", r"\x rises", "Blue Nile rises"),
        (r"\DeclareRobustCommand{\x}{A}\renewcommand{\x}{B}", r"\x", "B"),
        (r"\newcommand{\again}{on \again}", r"\again", "on"),
    ],
)
def test_simple_macros(definitions, use, expected):
    text = (
        rf"{definitions}\newcommand{{\topic}}[1]{{\section{{#1}}}}\topic{{{use}}}{use}\topic{{B}}b"
    )
    document = read(text, ".tex")
    assert (outline(document), document.children[0].text) == ([expected, "B"], expected)


def test_macros_cannot_multiply_without_end():
    text = r"\def\x#1{#1#1#1#1#1#1#1#1#1}" + r"\x{" * 20 + "word " + "}" * 20
    assert 0 < len(read(text, ".tex").text) < 100 * len(text)
