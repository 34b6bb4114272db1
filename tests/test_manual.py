"""The manual's examples run, in order, in a folder that holds only the samples."""

import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt().parse(page.read_text(encoding="utf-8"))


def examples(page):
    """Python blocks, and the `gistbench reviews` and `gistbench toc` lines of shell blocks."""
    for token in tokens(page):
        if token.info == "python":
            yield token.content
        elif token.info == "sh":
            for line in token.content.replace("\\\n", " ").splitlines():
                if line.startswith(("gistbench reviews", "gistbench toc")):
                    yield shlex.split(line, comments=True)[1:]


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_examples_run(page, gistbench, tmp_path, monkeypatch, remember_fits):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
        else:
            outcome = gistbench(*example)
            assert outcome.code == 0, f"{example}: {outcome.err}"


def headings(page):
    """As a code host makes them into anchors."""
    found = (title for opening, title in pairwise(tokens(page)) if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.content).lower().replace(" ", "-") for title in found}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in headings(target))


def test_links_and_named_files_exist():
    missing = []
    for page in PAGES:
        for token in (child for block in tokens(page) for child in block.children or ()):
            target = token.attrs.get("href") or token.attrs.get("src") or "none:"
            if ":" not in target and not leads_somewhere(page, target):
                missing.append((page.name, target))
            is_path = re.fullmatch(r"(core|pages|tests|benchmarks)/[\w./]+", token.content)
            if token.type == "code_inline" and is_path and not (ROOT / token.content).exists():
                missing.append((page.name, token.content))
    assert missing == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
