"""What people call the columns of a table of reviews, and the role that each name suggests."""

import re
import unicodedata
from functools import lru_cache

# For each role, the surest name comes first.
_NAMES = {
    "text": """
        text, body, content, review, comment, comments, reviews, feedback, opinion, message,
        abstract, description, response, remarks, summary, overall, texte, avis, commentaire,
        kommentar, rezension, bewertungstext, texto, reseña, opinión, comentario, comentário,
        testo, recensione, tekst, отзыв, текст, текст отзыва, комментарий, 评论, 评论内容,
        レビュー, 本文
    """,
    "pros": """
        pros, pro, advantages, positives, likes, liked, strengths, pluses, plus, positive,
        good points, good, like, favorite, favorites, favourite, best, benefits, vorteile,
        avantages, points forts, points positifs, ventajas, prós, vantagens, pregi, voordelen,
        pluspunten, zalety, плюсы, достоинства, преимущества, 优点, 良い点
    """,
    "cons": """
        cons, con, disadvantages, negatives, dislikes, disliked, weaknesses, minuses, minus,
        negative, bad points, bad, dislike, drawbacks, downsides, complaints, worst, nachteile,
        contra, kontra, inconvénients, points faibles, points négatifs, contras, desventajas,
        desvantagens, contro, difetti, nadelen, minpunten, wady, минусы, недостатки, 缺点, 悪い点
    """,
    "keyphrases": """
        keyphrases, key phrases, keyphrase, key phrase, keywords, key words, keyword, phrases,
        tags, index terms, schlagwörter, mots clés, palabras clave, ключевые слова, 关键词
    """,
    "title": """
        headline, title, heading, header, subject, summary, comment title, titel, überschrift,
        titre, título, titulo, titolo, tytuł, заголовок, 标题, タイトル, 제목
    """,
    "product": """
        product, product name, product title, item, item name, business, business name, restaurant,
        restaurant name, hotel, hotel name, app, app name, model, model name, listing, movie,
        movie title, film, book, book title, game, course, software, place, place name, venue,
        vehicle, vehicle title, car, phone, drug name, company, company name, employer, firm,
        product id, item id, business id, listing id, hotel id, app id, clothing id, asin, sku,
        product handle, package name, parent asin, store, branch, brand,
        entry, produkt, produit, producto, produto, prodotto, товар,
        продукт, название, 商品, 产品
    """,
    "rating": """
        rating, overall rating, rating overall, stars, star rating, star, score, overall,
        overall score, ratings, rating value, rate, grade, bewertung, sterne, note, étoiles, nota,
        puntuación, valoración, calificación, voto, ocena, оценка, рейтинг, 评分, 評価
    """,
    "date": """
        date, date posted, posted, posted on, posted at, published, date published, published date,
        published at, created, created at, date created, submitted, submitted at, reviewed at,
        datetime, date time, timestamp, time, unix time, at, datum, fecha, дата, 日期
    """,
    "id": """
        id, uid, uuid, identifier, doc id, document id, comment id, response id, respondent id,
        recommendationid
    """,
    "gold": "gold, gold labels, gold label, gold properties, gold standard, properties, labels",
}
ROLES = tuple(_NAMES)
LIST_ROLES = ("pros", "cons", "keyphrases")
CONTENT_ROLES = ("text", *LIST_ROLES)

_RANKS = {
    role: {" ".join(name.split()): rank for rank, name in enumerate(names.split(","))}
    for role, names in _NAMES.items()
}
_QUALIFIERS = frozenset(["review", "reviews", "your", "the", "full", "raw", "list", "data"])
_AUTHORS = frozenset(["customer", "user", "reviewer", "guest"])  # whose rating, not whose company
_REPLY = re.compile(
    r"\b(repl(y|ied|ies)|(owner|company|developer|seller|manager) (answer|response)|response from|"
    r"(owner|developer|dev|seller|merchant|vendor) (comment|response))"
)
_NUMBERED = re.compile(r"(.*?[^\W\d_])[\s/_.#(\[-]*\d{1,3}[)\]]?")
_LOOSE = {
    "cons": r"cons|disliked?|(not|didn t|don t) (like|enjoy|go well)|"
    r"(liked?|enjoy(ed)?) (the )?least|"
    r"disadvantages|improve|be (improved|better)|do better|went wrong|worst (thing|part)s?|"
    r"least favou?rite|weaknesses",
    "pros": r"pros|(?<!would )(you|i|we) (liked?|enjoy(ed)?|loved?)|liked|like (best|most)|"
    r"advantages|went well|worked well|do well|best (thing|part)s?|strengths",
    "product": r"which (product|item|course|store|app|hotel|restaurant|model)|location name|"
    r"(product|item|model|device) (bought|purchased|ordered|reviewed)|^(device|gadget|shop|cafe)$",
    "rating": r"rating|stars|you rate|satisfaction|satisfied|c ?sat|nps|net promoter|how likely|"
    r"how (happy|was (your|the|our))|likelihood|on a scale|out of (5|10|five|ten)|"
    r"recommend(ed|ation)?|voted up|verdict|^thumbs?$|ces|ltr|"
    r"(survey|feedback|happiness|effort|experience) score",
    "date": r"date|datetime|timestamp|created?|published|updated|modified|posted|written|"
    r"reviewed|submitted|completion time|relative time|time ago|^(month|when)$|"
    r"^review (month|day)$",
}
_OF_OTHER_THINGS = {
    "rating": frozenset(
        {"count", "number", "num", "total", "average", "avg", "mean", "best", "worst"}
        | {"date", "id", "timestamp", "created", "submitted", "at", "sent"}
    ),
    "date": frozenset(["birth", "release", "joined", "version", "member"]),
}
# An edit's date is second to the review's, and a yes or no to a rating.
_LESSER = frozenset(
    ["updated", "update", "modified", "recommend", "recommended", "voted", "verdict"]
)
_COLLECTING = re.compile(
    r"\b(scrap|crawl|retriev|fetch|collect(ed|ion)|download|extract|export|import|ingest|harvest|"
    r"captur|snapshot|sync|pulled|accessed|loaded|load |insert|run |query |as of|last seen)"
)
_OF_THE_REVIEW = -50  # review_rating is surer than rating, which may be the product's
_LONGEST_QUESTION = 1000
LOOSE_RANK = 100


@lru_cache(maxsize=4096)
def roles_named(header: str) -> dict[str, int]:
    """The roles that a column's name suggests, each with a rank: the lower, the surer."""
    if len(header) > _LONGEST_QUESTION or is_reply(header):
        return {}
    said = name_words(re.sub(r"\(.*?\)|\[.*?\]", " ", unicodedata.normalize("NFKC", header)))
    ruled_out = [*("date",) * is_about_collecting(header), *LIST_ROLES * is_closed_question(header)]
    roles = (
        _exact_roles(said)
        or _nested_roles(header)
        or _loose_roles(said, ruled_out, is_question(header))
    )
    return {role: rank for role, rank in roles.items() if role not in ruled_out}


def is_about_collecting(header: str) -> bool:
    """Whether a column tells of the scrape or the export, as retrieval_date does."""
    return _COLLECTING.search(" ".join(name_words(header))) is not None


def is_reply(header: str) -> bool:
    """Whether a column holds what the seller answered."""
    return _REPLY.search(" ".join(name_words(header))) is not None


@lru_cache(maxsize=4096)
def list_name(header: str) -> str | None:
    """The list that a numbered column is an item of: pros, for pros/0 or pros_2."""
    numbered = _NUMBERED.fullmatch(header) if len(header) < 40 else None
    is_item = numbered and not _exact_roles(name_words(numbered[1])).keys().isdisjoint(LIST_ROLES)
    return numbered[1] if numbered and is_item else None


def _exact_roles(said: list[str]) -> dict[str, int]:
    bare = [word for word in said if word not in _QUALIFIERS and word not in _AUTHORS] or said[-1:]
    spellings = [" ".join(said), " ".join(bare), re.sub("^reviews?", "", "".join(bare))]
    bonus = _OF_THE_REVIEW * ("review" in said or "reviews" in said)
    return {
        role: min(ranks[spelling] for spelling in spellings if spelling in ranks)
        + bonus * (role in ("id", "rating", "date", "title"))
        for role, ranks in _RANKS.items()
        if not ranks.keys().isdisjoint(spellings)
        and (role not in ("id", "product") or _AUTHORS.isdisjoint(said))
    }


def _nested_roles(header: str) -> dict[str, int]:
    """For the keys of nested objects, such as node.text and rating.value, and for items."""
    if listed := list_name(header):
        return roles_named(listed)
    if "." not in header.strip(".") or " " in header:
        return {}
    parent, _, last = header.rpartition(".")
    if last in ("text", "value", "label", "items", "seconds") and (outer := roles_named(parent)):
        return outer
    inner = roles_named(last).items()
    own = ("title",) * (parent.rpartition(".")[2] in ("node", "attributes"))  # not a product's
    return {role: LOOSE_RANK + rank for role, rank in inner if role in (*CONTENT_ROLES, *own)}


def _loose_roles(said: list[str], ruled_out: list[str], is_asked: bool) -> dict[str, int]:
    """For questions, and for names that hold a role's word among others."""
    if {"pros", "cons"} <= set(said):
        return {}
    for role, pattern in _LOOSE.items():
        if role in ruled_out or not re.search(rf"\b({pattern})\b", " ".join(said)):
            continue
        # A question may use any word: "How was your stay at our hotel?"
        is_of_other_things = not _OF_OTHER_THINGS.get(role, frozenset()).isdisjoint(said)
        if (is_asked and role == "rating") or not is_of_other_things:
            doubt = ("overall" not in said) + (not _LESSER.isdisjoint(said))
            return {role: LOOSE_RANK + doubt}
    return {}


def name_words(header: str) -> list[str]:
    """The words of a name, whatever its case and punctuation: reviewText is review and text."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return re.findall(r"[^\W_]+", spaced.lower())


# A survey's questions, as the names of its columns

_NUMBERING = r"(?:\W*q?\d[\d._a-z]{0,5}\W+)?"
_PROMPT = re.compile(
    rf"{_NUMBERING}(?:[^.!?]{{0,300}}[,.] (?=please|tell us|describe))?(?:please (?:\w+ )?)?"
    r"(?:describe|tell us|explain|list (?:any|the|up)|share (?:any|your)|let us know|"
    r"(?:rate|indicate|select) (?:the|your|how|all)|in your own words)\b",
    re.IGNORECASE,
)
_CLOSED = re.compile(
    rf"{_NUMBERING}(?:overall\W+|please )?(?:did|do|does|would|will|is|was|are|were|have|has|rate|"
    r"select|indicate|on a scale|to what extent|who|where|when|which|"
    r"how (?!(?:can|could|might|should) ))\b"
    r"|.*\b(?:names?|e-?mail|address|phone number|job title|your (?:role|age|gender|job))\b",
    re.IGNORECASE,
)
_OPEN = re.compile(r"\b(?:any|anything|why|what (?:did|do|could|would)|explain)\b", re.IGNORECASE)


def is_question(text: str) -> bool:
    return "?" in text[1:] or "？" in text or _PROMPT.match(text) is not None


def is_closed_question(text: str) -> bool:
    """Whether it asks for a choice, a number or a name, and not for an opinion in words."""
    return is_question(text) and _CLOSED.match(text) is not None and not _OPEN.search(text)
