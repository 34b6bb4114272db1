"""The layouts that review sites, scrapers and survey tools export. The reviews are invented."""

import datetime
import json

import pytest

from core import reviews
from tests.reviews.reading.files import as_csv

TEXTS = [
    "The kettle boils quickly, and the lid never sticks.",
    "It leaked on the second day and nobody answered my emails.",
    "A solid kettle for the price, although it is rather loud.",
    "Bought one for my mother, who finds the handle too heavy.",
]
REPLY = (
    "Thank you for taking the time to write. We are sorry to hear that, and will be in touch {}."
)
DAYS = [datetime.date(2024, 1, day) for day in (13, 14, 15, 16)]
CELLS = {
    "text": TEXTS,
    "product": ["Aqua", "Aqua", "Brio", "Brio"],
    "rating": [5, 1, 4, 2],
    "date": [day.isoformat() for day in DAYS],
    "id": ["r1", "r2", "r3", "r4"],
    "pros": ["fast, quiet", "cheap", "sturdy", "pretty"],
    "cons": ["small", "leaks", "loud", "heavy"],
    "title": ["Love it", "Avoid this", "Does the job", "Not for her"],
    # What follows must play no role.
    "reply": [REPLY.format(n) for n in range(4)],
    "person": ["Ann Lee", "Bo Chen", "Cy Ray", "Di Fox"],
    "code": ["A1X", "B2Y", "C3Z", "D4W"],
    "owner": ["K9", "K9", "K7", "K7"],
    "count": [0, 3, 1, 2],
    "mean": [4.1, 4.1, 3.8, 3.8],
    "flag": ["True", "False", "True", "True"],
    "trip": ["[' Leisure trip ', ' Couple ']"] * 4,
    "blurb": ["A fine steel kettle that holds two litres and comes with a long warranty card."] * 4,
    "later": ["2025-02-20"] * 4,
}
ROLES = ("title", "text", "product", "rating", "date", "id", "pros", "cons")

LAYOUTS = {
    "Amazon 2014": "reviewerID=code|asin=product|reviewerName=person|reviewText=text|overall=rating"
    "|summary=title|reviewTime=date",
    "Amazon 2023": "rating=rating|title=title|text=text|asin=product|user_id=code|timestamp=date"
    "|helpful_vote=count|verified_purchase=flag",
    "Amazon TSV": "customer_id=code|review_id=id|product_id=owner|product_title=product"
    "|star_rating=rating|helpful_votes=count|review_headline=title|review_body=text"
    "|review_date=date",
    "Amazon food": "Id=id|ProductId=product|UserId=code|ProfileName=person|Score=rating|Time=date"
    "|Summary=title|Text=text",
    "Datafiniti": "id=owner|name=product|reviews.date=date|reviews.doRecommend=flag"
    "|reviews.rating=rating|reviews.text=text|reviews.title=title|reviews.username=person",
    "Google Maps": "name=product|place_id=owner|reviews=count|rating=mean|review_id=id"
    "|author_title=person|review_text=text|owner_answer=reply|review_rating=rating"
    "|review_datetime_utc=date|description=blurb",
    "Google Maps, another scraper": "title=product|totalScore=mean|name=person|stars=rating"
    "|text=text|responseFromOwnerText=reply|publishedAtDate=date|reviewId=id",
    "Play Console": "Package Name=product|App Version Code=count|Review Submit Date and Time=date"
    "|Review Last Update Date and Time=later|Star Rating=rating|Review Title=title"
    "|Review Text=text|Developer Reply Date and Time=later|Developer Reply Text=reply",
    "Play scraper": "reviewId=id|userName=person|content=text|score=rating|thumbsUpCount=count"
    "|at=date|replyContent=reply|repliedAt=later|appId=product",
    "Trustpilot": "Review Id=id|Review Created (UTC)=date|Review Username=person|Review Title=title"
    "|Review Content=text|Review Stars=rating|Reference Id=code|Company Response=reply",
    "G2": "Software=product|Reviewer=person|Star Rating=rating|Title=title"
    "|Reviewer Company=owner"
    "|What do you like best about Aqua?=pros|What do you dislike about Aqua?=cons"
    "|What problems is Aqua solving and how is that benefiting you?=text|Submitted At=date",
    "Glassdoor": "firm=product|date_review=date|job_title=person|overall_rating=rating"
    "|work_life_balance=count|headline=title|pros=pros|cons=cons",
    "Booking": "Review_Date=date|Average_Score=mean|Hotel_Name=product|Negative_Review=cons"
    "|Review_Total_Negative_Word_Counts=count|Positive_Review=pros|Reviewer_Score=rating|Tags=trip",
    "Yelp": "review_id=id|user_id=code|business_id=product|stars=rating|useful=count|text=text"
    "|date=date",
    "Airbnb": "listing_id=product|id=id|date=date|reviewer_id=code|reviewer_name=person"
    "|comments=text",
    "Steam": "app_id=owner|app_name=product|review_id=id|review=text|timestamp_created=date"
    "|recommended=rating|votes_helpful=count",
    "Shopify": "title=title|body=text|rating=rating|review_date=date|reviewer_name=person"
    "|product_handle=product|reply=reply",
    "Shop with replies": "Product Name=product|Product Description=blurb|Customer Says=text"
    "|Response=reply|Stars=rating",
    "Google Forms": "Timestamp=date|Which product did you buy?=product"
    "|How would you rate it overall?=rating|What did you like most?=pros"
    "|What could we improve?=cons|Any other comments?=text",
    "Course survey": "Course=product|What went well?=pros|What didn't go well?=cons"
    "|Additional comments=text|Overall satisfaction (1-5)=rating",
}


def listed(review):
    return [(phrase.polarity or "") + phrase.text for phrase in review.keyphrases]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_column_of_an_export_gets_its_role(layout):
    kinds = dict(column.split("=") for column in LAYOUTS[layout].split("|"))
    rows = zip(*(CELLS[kind] for kind in kinds.values()), strict=True)
    corpus = reviews.read(as_csv([kinds, *rows]), name="export.csv")
    assert corpus.columns == {kind: header for header, kind in kinds.items() if kind in ROLES}
    assert len(corpus) == 4


def each(make):
    values = zip(TEXTS, CELLS["rating"], CELLS["date"], CELLS["reply"], strict=True)
    return [make(*row) for row in values]


STARS = {5: "FIVE", 1: "ONE", 4: "FOUR", 2: "TWO"}
NESTED = {
    "Google Business Profile": {
        "reviews": each(
            lambda text, stars, day, reply: {
                "reviewer": {"displayName": "Ann"},
                "starRating": STARS[stars],
                "comment": text,
                "createTime": f"{day}T10:00:00.1Z",
                "reviewReply": {"comment": reply, "updateTime": "2025-01-01T00:00:00Z"},
            }
        )
    },
    "Google Takeout": {
        "type": "FeatureCollection",
        "features": each(
            lambda text, stars, day, _: {
                "geometry": {"coordinates": [1.5, 2.5], "type": "Point"},
                "properties": {
                    "date": f"{day}T10:00:00Z",
                    "five_star_rating_published": stars,
                    "location": {"address": "1 High Street, Anytown", "name": "Aqua"},
                    "review_text_published": text,
                },
            }
        ),
    },
    "App Store feed": {
        "feed": {
            "author": {"name": {"label": "Store"}},
            "entry": each(
                lambda text, stars, day, _: {
                    "updated": {"label": f"{day}T03:00:00-07:00"},
                    "im:rating": {"label": str(stars)},
                    "title": {"label": "A title"},
                    "content": {"label": text, "attributes": {"type": "text"}},
                }
            ),
            "link": [{"attributes": {"rel": "first"}}],
        }
    },
    "App Store Connect": {
        "data": each(
            lambda text, stars, day, _: {
                "type": "customerReviews",
                "attributes": {
                    "rating": stars,
                    "title": "A title",
                    "body": text,
                    "createdDate": day,
                },
            }
        ),
        "meta": {"paging": {"total": 4}},
    },
    "Places": {
        "result": {
            "name": "Aqua",
            "rating": 4.4,
            "reviews": each(
                lambda text, stars, day, _: {"text": text, "rating": stars, "time": day}
            ),
        },
        "status": "OK",
    },
    "schema.org": {
        "@type": "Product",
        "name": "Aqua",
        "description": "A fine steel kettle.",
        "review": each(
            lambda text, stars, day, _: {
                "reviewBody": text,
                "datePublished": day,
                "reviewRating": {"ratingValue": stars, "bestRating": 5},
            }
        ),
    },
    "with replies": each(
        lambda text, stars, day, reply: {
            "text": text,
            "stars": stars,
            "date": day,
            "comments": [{"text": reply}],
        }
    ),
}


@pytest.mark.parametrize("layout", NESTED)
def test_reviews_are_found_inside_nested_json(layout):
    corpus = reviews.read(json.dumps(NESTED[layout], indent=1).encode(), name="export.json")
    assert [(r.text, r.rating, r.date) for r in corpus] == list(
        zip(TEXTS, CELLS["rating"], DAYS, strict=True)
    )


@pytest.mark.parametrize("header", ["{}/{}", "{}_{}", "{} {}", "{}[{}]", "{}{}"])
def test_a_list_that_is_spread_over_numbered_columns_is_one_list(header):
    names = [header.format(role, n) for role in ("pros", "cons") for n in (1, 2)]
    corpus = reviews.read(as_csv([["text", *names], [TEXTS[0], "fast", "quiet", "", "small"]]))
    assert listed(corpus.reviews[0]) == ["+fast", "+quiet", "-small"]
    assert corpus.reviews[0].fields == {}


def test_bookings_placeholders_are_no_phrases():
    rows = [
        ["Negative_Review", "Positive_Review"],
        ["No Negative", " Bed "],
        ["Lift", "No Positive"],
    ]
    assert list(map(listed, reviews.read(as_csv(rows)))) == [["+Bed"], ["-Lift"]]


def test_the_html_of_a_scraped_site_becomes_text():
    scraped = [f"{text}<br /><br />It&#39;s &quot;fine&quot; &amp; <b>hot</b>" for text in TEXTS]
    corpus = reviews.read(as_csv([["review"], *([text] for text in scraped)]))
    assert corpus.reviews[0].text == f'{TEXTS[0]}\n\nIt\'s "fine" & <b>hot</b>'
    assert "rows 2, 3, 4, 5: HTML" in corpus.warnings[0]


def test_one_review_that_mentions_html_stays_as_typed():
    texts = [*TEXTS, "It prints <br> and &amp; on the screen."]
    corpus = reviews.read(as_csv([["review"], *([text] for text in texts)]))
    assert [review.text for review in corpus] == texts


def test_an_unquoted_tsv_keeps_its_quotation_marks_and_its_rows():
    texts = ['"Quiet" is not the word.', 'A 5" lid', '"Never again', "Fine.", 'They said "soon"']
    content = "".join(f"{n}\t{text}\t5\n" for n, text in enumerate(texts))
    corpus = reviews.read(f"id\treview_body\tstar_rating\n{content}".encode())
    assert [review.text for review in corpus] == texts


def test_a_developers_reply_in_a_list_of_parts_is_no_review():
    def record(text, stars, _, reply):
        own = {"text": text, "starRating": stars, "lastModified": {"seconds": "1705147200"}}
        parts = [{"userComment": own}, {"developerComment": {"text": reply}}]
        return {"reviewId": text[:9], "comments": parts[: 1 + (stars < 3)]}

    corpus = reviews.read(json.dumps({"reviews": each(record)}).encode())
    wanted = [(t[:9], t, s, DAYS[0]) for t, s in zip(TEXTS, CELLS["rating"], strict=True)]
    assert [(r.id, r.text, r.rating, r.date) for r in corpus] == wanted
