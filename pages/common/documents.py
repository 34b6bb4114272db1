"""Choosing and adding documents and title models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import toc
from core.toc import METHODS, Node
from core.workspace import Item
from core.workspace.documents import add_document, load_document, load_title_model
from core.workspace.items import SOURCE
from core.workspace.samples import SAMPLE_DOCUMENTS, sample_document
from pages.common.choices import SHIPPED, add_once, choose, chosen_id, follow_link, pick, workspace
from pages.common.files import ask_for_file
from pages.common.messages import showing_errors

METHODS_HELP = "  \n".join(
    f"**{method.upper()}**: {name.lower()}" for method, name in METHODS.items() if len(method) == 2
)


@dataclass(frozen=True)
class OpenDocument:
    item: Item

    @property
    def document(self) -> Node:
        return load_document(self.item)

    @property
    def source(self) -> bytes | None:
        return self.item.read(SOURCE)

    @property
    def filename(self) -> str:
        return str(self.item.details["filename"])


@dataclass(frozen=True)
class OpenTitleModel:
    """`item` and `model` are None for the model that ships with Gistbench."""

    item: Item | None

    @property
    def model(self) -> "toc.TitleModel | None":
        return load_title_model(self.item) if self.item else None

    @property
    def key(self) -> str:
        return self.item.id if self.item else SHIPPED


def pick_document(header: DeltaGenerator) -> OpenDocument:
    """The current document. With none, the page offers to add one, and ends."""
    names = _document_names()
    item = workspace().get(pick(header, "document", names))
    with header.container(width="content", gap=None):
        st.space(26)  # a label's height, to line up with the picker
        if st.button("Add", key="add_document", icon=":material/add:"):
            _add_in_dialog(choose)
    return OpenDocument(item)


def pick_documents(label: str, key: str) -> list[OpenDocument]:
    """Several documents, at first the current one. With none, as `pick_document`."""
    for item_id in st.query_params.get_all(key):
        follow_link("document", item_id, key)
    names = _document_names()
    first = st.query_params.get_all(key) or [chosen_id("document") or next(iter(names))]
    wanted = [*st.session_state.get(key, first), *st.session_state.pop(f"{key}_added", [])]
    st.session_state[key] = [item_id for item_id in dict.fromkeys(wanted) if item_id in names]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect(
            label, list(names), format_func=names.__getitem__, key=key, persist_state="session"
        )
        if st.button("Add", key=f"{key}_add", icon=":material/add:"):
            _add_in_dialog(lambda item: st.session_state.update({f"{key}_added": [item.id]}))
    if st.query_params.get_all(key) != chosen:  # for a reload
        st.query_params[key] = chosen
    return [OpenDocument(workspace().get(item_id)) for item_id in chosen]


def pick_title_model(header: DeltaGenerator) -> OpenTitleModel:
    """The current title model. There is no picker while the shipped one is the only one."""
    names = {item.id: item.name for item in workspace().items("title_model")}
    if not names:
        return OpenTitleModel(None)
    chosen = pick(header, "title_model", {SHIPPED: "Shipped model", **names})
    return OpenTitleModel(workspace().find(chosen))


def ask_for_document(key: str) -> Item | None:
    """Read and save a file of the user's, on the one run in which it is given."""
    file = ask_for_file(key, "document")
    with st.popover("File layout", type="tertiary"):
        encoding = _ask_encoding(f"{key}_encoding")
    return _read(file.name, file.content, encoding) if file else None


def offer_reading_again(opened: OpenDocument) -> None:
    """The new reading is a document of its own, so the edits to this one stay as they are."""
    encoding = _ask_encoding(f"encoding_{opened.item.id}")
    if st.button(
        "Read it again", key="read_again", help="Makes a new document. This one stays."
    ) and (item := _read(opened.filename, opened.source or b"", encoding)):
        choose(item)
        st.rerun()


def _ask_encoding(key: str) -> str | None:
    typed = st.text_input("Encoding", key=key, placeholder="Automatic, or a name such as cp1251")
    return typed.strip() or None


def _read(name: str, content: bytes, encoding: str | None) -> Item | None:
    with showing_errors(), st.spinner("Reading the document"):
        document = toc.read(content, name=name, encoding=encoding)
        add = partial(add_document, workspace(), document, name, content)
        return add_once(("document", name, content, encoding), add)
    return None


def _document_names() -> dict[str, str]:
    names = {item.id: item.name for item in workspace().items("document")}
    if not names:
        with st.card("Start with a document"):
            _offer_documents(choose)
        st.stop()
    return names


@st.dialog("Add a document", width="medium")
def _add_in_dialog(added: Callable[[Item], None]) -> None:
    with showing_errors():
        _offer_documents(added)


def _offer_documents(added: Callable[[Item], None]) -> None:
    item = None
    with st.container(horizontal=True):
        for sample, (name, _) in SAMPLE_DOCUMENTS.items():
            if st.button(
                name, key=f"sample_{sample}", type="primary" if sample == "book" else "secondary"
            ):
                item = sample_document(workspace(), sample)
    if item := item or ask_for_document("document"):
        added(item)
        st.rerun()


def method_label(method: str) -> str:
    return method.upper() if len(method) == 2 else method.capitalize()
