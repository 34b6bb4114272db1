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
