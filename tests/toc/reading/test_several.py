from pathlib import Path

import pytest

from core import InputError, toc
from tests.toc.documents import outline


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_a_folder_is_a_book_in_natural_order(tmp_path):
    files = {
        "ch10.md": "# Ten\n\nj",
        "ch2.md": "# Two\n\nb\n\n## Inner\n\nc",
        "README.md": "# Start\n\na",
        "part/x.txt": "x",
        "part/y.html": "<h1>Why</h1><p>y",
        ".hidden.md": "# No\n\nno",
        "package.json": '{"name": "stray"}',
    }
    document = toc.read(fill(tmp_path, files))
    assert outline(document) == ["Start", "Two", ">Inner", "Ten", "part", ">x", ">Why"]
    [warning] = document.warnings
    assert warning.startswith("Left out: package.json")


def test_the_folders_own_index_sets_the_order(tmp_path):
    files = {f"{name}.md": f"# {name}\n\ntext" for name in ("alpha", "beta", "gamma")}
    files["SUMMARY.md"] = "- [G](gamma.md)\n- [A](./alpha.md)\n- [B](beta.md)"
    assert outline(toc.read(fill(tmp_path, files))) == ["gamma", "alpha", "beta"]


def test_a_link_does_not_lead_out_of_the_folder(tmp_path):
    fill(tmp_path, {"outside.md": "private", "book/a.md": "inside"})
    (tmp_path / "book" / "b.md").symlink_to(tmp_path / "outside.md")
    assert toc.read(tmp_path / "book").full_text() == "inside"


def test_files_that_are_named_keep_their_order_and_none_is_passed_over():
    files = [("b.md", b"# Second\n\nb"), ("a.txt", b"a")]
    assert outline(toc.read(files)) == ["Second", "a"]
    assert toc.read(files, headings=False).text == "Second\n\nb\n\na"
    with pytest.raises(InputError, match=r"c\.md is empty"):
        toc.read([*files, ("c.md", b"")])


def test_a_folder_with_no_documents_says_so(tmp_path):
    with pytest.raises(InputError, match="holds no documents"):
        toc.read(fill(tmp_path, {"a.py": "pass"}))


def test_an_mdbook_nests_as_its_summary_does(tmp_path):
    files = {
        f"{name}.md": f"# {name[-1]}\n\ntext" for name in ("p", "a", "x/b", "c", "d", "z", "e")
    }
    files["a.md"] += "\n\n## Inner\n\ntext"
    files["c.md"] = "No heading."
    files["SUMMARY.md"] = (
        "# Summary\n\n[Preface](p.md)\n\n# Part one\n\n- [A](./a.md)\n  - [B](x/b.md#top)\n"
        "    - [The `c` file](c.md)\n- [Draft]()\n- Group\n  - [D](d.md)\n- [Out](../out.md)\n\n"
        "---\n\n[End](z.md)"
    )
    assert outline(toc.read(fill(tmp_path, files))) == [
        *("p", "Part one", ">a", ">>Inner", ">>b", ">>>The c file", ">Group", ">>d", "z", "e")
    ]


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        (
            "_quarto.yml",
            "book:\n  title: Rivers\n  chapters:\n  - z.qmd\n  - part: Floods\n    chapters:\n"
            "    - href: x/c.md\n    - ./b.ipynb\n  appendices: [a.Rmd]\ntoc: true",
        ),
        (
            "_toc.yml",
            "format: jb-book\nroot: z\nparts:\n- caption: Floods\n  chapters:\n  - glob: x/*\n"
            "  - file: b\n- chapters:\n  - file: a",
        ),
        (
            "myst.yml",
            "project:\n  title: Rivers\n  toc:\n  - file: z.qmd\n  - title: Floods\n    children:\n"
            "    - file: x/c.md\n    - file: b.ipynb\n  - file: a.Rmd",
        ),
    ],
    ids=["Quarto", "Jupyter Book", "MyST"],
)
def test_a_book_is_read_in_the_order_of_its_settings(name, listed, tmp_path):
    files = {f: f"# {Path(f).stem}\n\ntext" for f in ("z.qmd", "x/c.md", "a.Rmd", "_book/old.md")}
    files["b.ipynb"] = '{"cells": [{"cell_type": "markdown", "source": "# b\\ntext"}]}'
    files |= {name: listed, "docs/z.html": "<h1>z</h1><p>text"}
    assert outline(toc.read(fill(tmp_path, files))) == ["z", "Floods", ">c", ">b", "a"]


def test_a_list_of_chapters_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(InputError, match=r"_toc\.yml.* line 2"):
        toc.read(fill(tmp_path, {"a.md": "a", "_toc.yml": "root: a\n\tchapters: ["}))
