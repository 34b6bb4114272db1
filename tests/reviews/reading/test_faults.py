"""Untidy files are mended and reported. Ambiguous and wrong ones get a message."""

import datetime
import gzip
import io
import zipfile

import pytest

from core import InputError, reviews
from core.reviews import Keyphrase
from tests.reviews.reading.files import TEXTS, listed, workbook

SOUP = "The soup was very good today"


def read(text, **options):
    return reviews.read(text.encode(), **{"name": "f.csv", **options})


def test_a_body_or_phrases_alone_make_a_review_and_the_rest_is_reported_by_row():
    corpus = read(
        f"Export\nid,text,pros,city\na,{SOUP},,Bath\nb,,cheap,\n\nc,,None,Ely\na,Ok then,,"
    )
    assert [review.id for review in corpus] == ["a", "b", "a#2"]
    assert corpus.reviews[0].fields == {"city": "Bath"}
    assert corpus.warnings == (
        "f.csv, row 1: skipped as a title above the header (header_row=...).",
        "f.csv, row 6: skipped, with no text and no phrases.",
        "f.csv, row 7: the id was used before, and was given a suffix such as #2.",
    )


def test_columns_are_guessed_aloud_and_can_be_chosen():
    content = f"a,b,c\n{SOUP},fast,4/5\nWe waited an hour for the bill,cheap,2/5\n"
    guessed = read(content)
    assert guessed.columns == {"text": "a", "rating": "c"}
    assert "guessed from its contents that 'a' is the text" in guessed.warnings[0]
    chosen = read(content, columns={"pros": "B", "rating": None})
    assert (listed(chosen), chosen.reviews[0].rating) == ([["+fast"], ["+cheap"]], None)


def test_a_terse_remark_beside_pros_and_cons_is_no_body():
    assert read("pros,cons,Remarks\nfast,loud,checked\n").columns.keys() == {"pros", "cons"}


@pytest.mark.parametrize(
    ("content", "phrases"),
    [
        ('pros,cons\n"Pros: fast","Cons: loud"\n"Cons: dim",\n', [["+fast", "-loud"], ["-dim"]]),
        (
            f'text,Pros and Cons\n{SOUP},"Pros: fast, cheap Cons: loud"\n',
            [["+fast", "+cheap", "-loud"]],
        ),
        ('pros,cons\n"Pros - fast, cheap",\'- loud\n', [["+fast", "+cheap", "-loud"]]),
        ("pros\nfast\ncheap\n", [["+fast"], ["+cheap"]]),
        ("keywords\ngraphs; R\n", [["graphs", "R"]]),
    ],
)
def test_labels_in_cells_say_what_is_a_pro_and_a_con(content, phrases):
    assert listed(read(content)) == phrases


@pytest.mark.parametrize(
    ("content", "phrases", "texts"),
    [
        ("Pros\nfast\nCons\nloud\n\n## Pros\nsmall\n", [["+fast", "-loud"], ["+small"]], ["", ""]),
        (
            "Pros:\n\nFriendly staff Great tea Cons: Needs Google Maps\n\nReview Text:\n\nOne.",
            [["+Friendly staff", "+Great tea", "-Needs Google Maps"]],
            ["One."],
        ),
        (
            "Review 1\nTitle: Wow\nPros: fast\nReview Text: One.\n\n"
            "Review 2\nTitle: Ugh\nCons: loud\nReview Text: Two.\n\nStill two.",
            [["+fast"], ["-loud"]],
            ["One.", "Two.\n\nStill two."],
        ),
        ("Good\nSlow, but kind.\nNice, too.", [[]] * 3, ["Good", "Slow, but kind.", "Nice, too."]),
        ("One, of\ntwo lines.\n\nAnother.", [[]] * 2, ["One, of\ntwo lines.", "Another."]),
        (f"| Review | Pros |\n|---|---|\n| {SOUP} | fast |", [["+fast"]], [SOUP]),
    ],
)
def test_pasted_text(content, phrases, texts):
    corpus = read(content, name="Pasted text")
    assert (listed(corpus), [review.text for review in corpus]) == (phrases, texts)


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ('"He said "wow" and left",5', 'He said "wow" and left'),
        ('"He said \\"wow\\", then left",5', 'He said "wow", then left'),
        ('"Never again,5', '"Never again'),
        ("Good soup, bad bread,5", "Good soup, bad bread"),
        ('"""Good soup, bad bread"",5"', "Good soup, bad bread"),
    ],
)
def test_bad_quoting_loses_no_row(row, text):
    corpus = read(f'text,rating\n{row}\n"{SOUP}",4\n')
    assert [(review.text, review.rating) for review in corpus] == [(text, 5), (SOUP, 4)]


def test_a_tsv_without_quoting_keeps_its_rows_and_marks():
    texts = ['"Never again', '"Fine" soup', 'A screen of 5"', '"Hot', 'Only 4"']
    corpus = read("rating\ttext\n" + "".join(f"3\t{text}\n" for text in texts), name="f.tsv")
    assert ([review.text for review in corpus], corpus.warnings) == (texts, ())


def test_a_stream_is_refused_where_its_encoding_shows_too_late(tmp_path, monkeypatch):
    monkeypatch.setattr("core.reviews._reading.formats._BYTES_SNIFFED", 20)
    path = tmp_path / "big.csv"
    path.write_bytes(f"text\n{SOUP}\nA fine café\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"not utf-8 text at .*fine caf.*encoding="):
        reviews.stream(path)
    assert list(reviews.stream(path, encoding="cp1252"))[1].text == "A fine café"


def test_a_list_is_not_cut_inside_an_address():
    corpus = read("text,cons\nRude.,slow. Ask bo.lee@mail.example; cold\n")
    assert listed(corpus) == [["-slow", "-Ask bo.lee@mail.example", "-cold"]]


def test_a_very_long_cell_is_read_whole():
    text = "word, " * 50_000 + "end"
    assert read(f'text,pros\n"{text}",fast\n').reviews[0].text == text


def test_ids_stay_as_typed_and_a_spreadsheets_damage_is_reported():
    corpus = read(
        "product,text\n" + "".join(f"{p},{SOUP}\n" for p in ("007", '="008"', "1.23E+11"))
    )
    assert [review.product for review in corpus] == ["007", "008", "1.23E+11"]
    assert "row 4: a spreadsheet rounded the product's id" in corpus.warnings[0]


def test_ratings_come_to_one_scale():
    typed = ["4,5", "4/5", "3/5", "8/10", "60%", "★★☆☆☆", "FIVE", "05-Apr", "", "great"]
    corpus = read("rating;text\n" + "".join(f"{rating};Hot soup\n" for rating in typed))
    assert [review.rating for review in corpus] == [4.5, 4, 3, 4, 3, 2, 5, 4, None, None]
    assert [warning.split(":")[0] for warning in corpus.warnings] == [
        *("f.csv, rows 5, 6", "f.csv, row 9", "f.csv, row 11")
    ]


def test_an_ambiguous_date_is_not_guessed():
    content = f"date,text\n01/02/2024,{SOUP}\n"
    unsure = read(content)
    assert (unsure.reviews[0].date, unsure.reviews[0].fields) == (None, {"date": "01/02/2024"})
    assert "date_order=" in unsure.warnings[0]
    assert read(content, date_order="mdy").reviews[0].date == datetime.date(2024, 1, 2)


@pytest.mark.parametrize("order", ["dmy", "mdy"])
def test_a_number_over_twelve_is_the_day_in_either_order(order):
    corpus = read(f"date,text\n23/11/11,{SOUP}\n11/23/11,Too cold\n", date_order=order)
    assert [review.date for review in corpus] == [datetime.date(2011, 11, 23)] * 2


def test_gold_tells_unlabelled_from_no_property():
    corpus = read(f'text,gold\n{SOUP},"food+, price-"\nFine,none\nCold,\n')
    assert [review.gold for review in corpus] == [("food+", "price-"), (), None]


def other_archive():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("word/document.xml", "<p/>")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b" \n\n", {}, "is empty"),
        (b"text,pros\n", {}, "holds no reviews"),
        (b"a,b\n1,2\n3,4\n", {}, r"columns=\{'text': \.\.\.\}\). Its columns are: a, b"),
        (b"text,pros\nsoup,a,b,c\nbread,d,e,f\n", {}, "more cells than its header.*row 2"),
        (b'text,rating\nHot,4\n"A "so-so"\nsoup",2\n', {}, "stray quotation mark in row 3"),
        (b'[{"text": "soup",}]', {}, "not valid JSON at line 1"),
        (b'{"a":' * 40 + b'[{"text": "soup"}]' + b"}" * 40, {}, "more than 32 levels"),
        (b"[" * 100_000, {}, "more than 32 levels"),
        (b"%PDF-1.7", {}, "not text, but application/pdf"),
        (b"<!DOCTYPE html><p>Soup", {}, "is HTML"),
        (b"1\n00:00:01,000 --> 00:00:02,000\nHello\n", {}, "holds subtitles"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), {}, "Save it as XLSX"),
        (gzip.compress("\n".join(TEXTS).encode(), mtime=0), {}, "Unpack it"),
        (other_archive(), {}, "not a workbook"),
        (workbook({"S": [["text"], [SOUP]]})[:-99], {}, "damaged workbook"),
        (workbook({"S": [["text"], [SOUP]]}), {"sheet": "T"}, "Choose one of: S"),
        (b"text\nsoup\n", {"columns": {"pros": "likes"}}, "no column 'likes'. Choose from: text"),
        (b"text\nsoup\n", {"header_row": 9}, "nothing in row 9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused_by_name(content, options, message):
    with pytest.raises(InputError, match=f"^f.csv.*{message}"):
        reviews.read(content, name="f.csv", **options)


def test_a_file_past_the_limit_is_refused_but_can_be_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr("core._files.read_source.__defaults__", (100,))
    path = tmp_path / "big.csv"
    path.write_text("text\n" + f"{SOUP}\n" * 10)
    with pytest.raises(InputError, match=r"big\.csv is larger than"):
        reviews.read(path)
    assert len(list(reviews.stream(path, skip_repeats=False))) == 10


def test_a_clustering_is_read_with_its_polarities():
    content = b"polarity\tphrase\tproperty\n+\tfast\tspeed+\n\tgraphs\tmaths\n"
    assert reviews.read_clusters(content) == {
        Keyphrase("fast", "+"): "speed+",
        Keyphrase("graphs"): "maths",
    }
    with pytest.raises(InputError, match="row 4 gives 'fast' a second property"):
        reviews.read_clusters(content + b"+\tfast\tprice+\n")


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ("Average,3\nCold,1", ["Average", "Cold"]),
        ("Average,6.3\nCold,1", ["Average", "Cold"]),
        ("Cold,1\nAverage,3", ["Cold", "Average"]),
        ("Cold,1\nAverage,2.67", ["Cold"]),
        ("Cold,1\nTotal,6\nAverage,3", ["Cold"]),
    ],
)
def test_average_is_a_review_unless_it_is_the_tables_mean(rows, texts):
    assert [review.text for review in read(f"text,rating\n{SOUP},5\n{rows}\n")] == [SOUP, *texts]
