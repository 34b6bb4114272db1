import csv
import io
import json

import lxml.html
import openpyxl
import pytest

from core import reviews
from core._files import SAMPLE_DATA
from core.reviews import Review

FORMULA = '=HYPERLINK("x") <img src=x>'
SAMPLE = SAMPLE_DATA / "restaurants.jsonl"


@pytest.fixture(scope="module")
def marked_up(model, cluster_of):
    renamed = model.with_clustering({}, {cluster_of["+friendly staff"]: "@staff <b>"})
    text = "=1+1 the staff were <i>friendly</i>\x07 and helpful"
    return renamed.summarize([Review("1", text, product=FORMULA), Review("2", text, product="007")])


def test_the_csv_has_each_share_and_no_formula(marked_up):
    rows = list(csv.DictReader(io.StringIO(marked_up.export("csv").decode("utf-8-sig"))))
    first = next(row for row in rows if row["label"] == "'@staff <b>")
    assert (first["product"], first["polarity"], first["share"]) == (f"'{FORMULA}", "pro", "1.0")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_a_long_csv_has_one_header(summary, monkeypatch):
    whole = summary.export("csv")
    monkeypatch.setattr("core._tables._ROWS_AT_ONCE", 50)
    assert summary.export("csv") == whole


def test_the_workbook_keeps_text_as_text(marked_up):
    book = openpyxl.load_workbook(io.BytesIO(marked_up.export("xlsx")))
    assert book.sheetnames == [
        "Brief",
        *("Notes", "Findings", "Products", "Properties", "All reviews", "Evidence", "Differences"),
    ]
    assert [cell.value for cell in book["Products"]["A"]] == ["product", FORMULA, "007"]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_html_shows_markup_as_typed_and_loads_nothing(marked_up):
    for html in (marked_up.export("html").decode(), marked_up._repr_html_()):
        page = lxml.html.fromstring(html)
        assert FORMULA in page.text_content()
        assert "@staff <b>" in page.text_content()
        assert page.xpath("//script | //link | //i | //*[@src]") == []
        assert all(link.startswith("#") for link in page.xpath("//@href"))


def test_a_long_report_says_what_it_leaves_out(summary, monkeypatch):
    monkeypatch.setattr("core.reviews._summary.exports._MOST_PRODUCTS", 3)
    page = lxml.html.fromstring(summary.export("html"))
    assert len(page.xpath("//h2[starts-with(@id, 'product')]")) == 3
    assert "also hold the other 7" in page.text_content()


def test_the_json_nests_each_products_properties_and_evidence(summary):
    whole = json.loads(summary.export("json"))
    assert (whole["reviews"], len(whole["products"])) == (480, 10)
    for product in whole["products"]:
        wanted = summary.properties(product["product"])
        found = [(p["id"], p["reviews"], p["evidence"][0]["text"]) for p in product["properties"]]
        assert found == list(wanted[["cluster", "reviews", "evidence"]].itertuples(index=False))


@pytest.fixture
def command(gistbench, model, tmp_path):
    model.save(tmp_path / "m.model")
    return lambda *options: gistbench(
        "reviews", "summarize", tmp_path / "m.model", SAMPLE, *options
    )


def test_the_command_prints_and_saves_the_same_summary(command, model, tmp_path):
    summary = model.summarize(reviews.read(SAMPLE))
    shown = command("--out", tmp_path / "summary.csv")
    assert "480 reviews of 10 products" in shown.out
    assert (tmp_path / "summary.csv").read_bytes() == summary.export("csv")
    assert command("--json").json == json.loads(summary.export("json"))


def test_the_command_shows_compares_and_finds_products(command, summary, cluster_of):
    pair = ("--product", "Amber Fork", "--product", "Paper Crane Cafe")
    assert "95% interval" in command(*pair[:2]).out
    assert "beyond chance" in command(*pair).out
    assert command(*pair, "--json").json["comparison"][1]["product"] == "Paper Crane Cafe"
    slow = cluster_of["-slow service"]
    assert "best match" in command("--having", slow).out
    found = command("--avoiding", slow, "--json").json["products"]
    assert [row["product"] for row in found] == list(summary.search(avoiding=slow)["product"])


def test_the_command_compares_by_any_column_and_lists_the_unexplained(command, summary):
    assert "No group differs beyond chance" in command("--by", "meal").out
    pair = command("--by", "meal", "--group", "lunch", "--group", "brunch", "--json").json
    assert {row["group"] for row in pair["groups"]} == {"lunch", "brunch"}
    listed = command("--unexplained", "--json").json["unexplained"]
    assert [row["review"] for row in listed] == list(summary.unexplained()["review"])


def test_the_commands_give_drivers_and_trends(gistbench, model, summary, cluster_of, tmp_path):
    model.save(saved := tmp_path / "m.model")
    drivers = gistbench("reviews", "drivers", saved, SAMPLE, "--json").json["drivers"]
    assert [row["id"] for row in drivers] == list(summary.drivers()["cluster"])
    assert all(row["low"] < row["stars"] < row["high"] and row["share"] for row in drivers)
    answer = gistbench("reviews", "trends", saved, SAMPLE, "--json").json
    first, *_, last = answer["trends"]
    assert (first["id"], first["direction"]) == (cluster_of["-slow service"], "rising")
    assert last["direction"] is None
    assert sum(point["reviews"] for point in first["points"]) == 480
    assert all(point["low"] <= point["share"] <= point["high"] for point in first["points"])
    assert "What changed" in gistbench("reviews", "trends", saved, SAMPLE).out
    change = answer["changes"][0]
    assert (change["id"], change["product"], change["direction"]) == (first["id"], None, "rising")
    assert "2024-06" < change["since"] < "2024-10" < change["until"]
    assert change["before"] < change["after"]
    assert change["quotes"] == summary.changes()["quotes"][0]
    options = ("--only", "date=2024-01-01..", "--no-embeddings")
    told = gistbench("reviews", "drivers", saved, SAMPLE, *options)
    assert "date from 2024-01-01" in " ".join(told.out.split())
    assert "Reading on words alone" in told.err
    (bare := tmp_path / "bare.csv").write_text("text\nRude staff.\n")
    refused = gistbench("reviews", "trends", saved, bare)
    assert refused.code == 2
    assert "bare.csv has a date" in refused.err
    assert "--column date=NAME" in refused.err


def text_of_export(summary, format):
    content = summary.export(format)
    if format == "xlsx":
        return " ".join(
            cell.value for cell in openpyxl.load_workbook(io.BytesIO(content))["Notes"]["A"]
        )
    return lxml.html.fromstring(content).text_content() if format == "html" else content.decode()


@pytest.mark.parametrize("format", ["html", "xlsx", "csv", "json"])
def test_every_export_gives_its_file_its_filter_and_the_readers_warnings(model, format):
    rows = "text,rating,plan\n" + "Rude staff.,1,pro\nGreat food.,5,free\n" * 3 + ",4,pro\n"
    whole = reviews.read(rows.encode(), name="june.csv")
    part = whole.filter(ratings=(None, 2)).filter(fields={"plan": "pro"})
    said = text_of_export(model.summarize(part), format)
    assert "june.csv: 3 of 6 reviews. " in said.replace('", "', " ")
    assert "Filter: rating up to 2; plan is pro." in said
    assert whole.warnings[0] in said
    assert "All reviews" not in said or format in ("csv", "json")  # where it is the product's name
    streamed = model.summarize(reviews.stream(rows.encode(), name="june.csv"))
    assert whole.warnings[0] in text_of_export(streamed, format)


def test_the_command_prints_the_brief_under_its_title(command, tmp_path):
    shown = command("--brief", "--title", "June", "--out", tmp_path / "brief.md").out
    assert shown.startswith("# June\n")
    assert shown == (tmp_path / "brief.md").read_text(encoding="utf-8")


def test_a_saved_model_brings_the_choices_for_the_brief_to_the_command(
    gistbench, model, summary, tmp_path
):
    corpus, (first, second) = reviews.read(SAMPLE), summary.brief().findings[:2]
    annotations = reviews.Annotations(model, corpus)
    annotations.annotator("Ann").title_brief("June")
    annotations.annotator("Ann").edit_brief(first.cluster, wording="Guests wait")
    annotations.annotator("Ann").edit_brief(second.cluster, left_out=True)
    annotations.model().save(file := tmp_path / "edited.model")

    shown = gistbench("reviews", "summarize", file, SAMPLE, "--brief", "--title", "July").out
    assert shown.startswith("# July\n")
    assert "**Guests wait**" in shown
    assert second.quote.text not in shown

    elsewhere = reviews.Annotations(reviews.load(file), corpus)
    assert elsewhere.brief_choices() == annotations.brief_choices()
    elsewhere.annotator("Bo").edit_brief(second.cluster, left_out=False)
    assert elsewhere.model().brief_choices == reviews.BriefChoices(
        "June", (), {first.cluster: "Guests wait"}
    )


def test_the_report_opens_on_the_brief_and_the_rest_is_its_appendix(summary):
    page = lxml.html.fromstring(summary.export("html"))
    [first] = page.find_class("brief")
    assert page.xpath("//h2/text()")[:2] == ["Appendix", "What changed"]
    assert not first.xpath("preceding::h2")
    assert first.xpath(".//td/b/text()") == [each.label for each in summary.brief().findings]
    assert all(row.xpath(".//q") and row.xpath(".//svg") for row in first.xpath(".//tbody/tr"))
    assert page.text_content().count("associations, and not causes") == 1
    assert "No group differs beyond chance by meal" in page.text_content()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "summary.doc"), "cannot be saved as summary.doc"),
        (("--having", "wings"), "no property 'wings'"),
        (("--having", "1", "--product", "A"), "Use one"),
        (("--group", "lunch"), "Name that with --by"),
        (("--only", "rating=low"), "takes a number"),
        (("--title", "June"), "Add --brief"),
        (("--brief", "--title", "long " * 30), "too long for one page"),
    ],
)
def test_the_command_checks_its_options_before_the_long_part(command, options, message):
    outcome = command(*options)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert "Reading the reviews" not in outcome.err
