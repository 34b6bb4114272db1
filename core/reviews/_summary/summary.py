"""What the reviews of each product say."""

from collections.abc import Iterable

import pandas as pd

from core._errors import InputError
from core._files import FilePath, write_file
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.export import WRITERS, format_of
from core.reviews._summary.export.report import notebook_view
from core.reviews._summary.names import find_properties, signed_names
from core.reviews._summary.products import compare, search


class Summary:
    """The properties of each product. `Model.summarize` makes one.

    A `share` is the fraction of the product's reviews that have the property, `low` and `high`
    are its 95% interval, and `overall` is its share of all the reviews. Where a method's
    `product` is None, it describes all the reviews together.
    """

    formats = tuple(WRITERS)

    def __init__(self, _analysis: Analysis) -> None:
        self._analysis, self._shares = _analysis, _analysis.shares

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._analysis.warnings

    @property
    def headline(self) -> str:
        """The numbers of reviews and products, and the compression rate, in a sentence."""
        return self._shares.headline

    @property
    def names(self) -> dict[str, str]:
        """By cluster id, a distinct name for each property, such as "+ battery life"."""
        properties = self._shares.properties
        return dict(zip(properties["cluster"], signed_names(properties), strict=True))

    @property
    def compression_rate(self) -> float:
        """The words in the labels of every product's properties, over the words in the reviews."""
        return self._shares.compression_rate

    def products(self) -> pd.DataFrame:
        """Most reviewed first, with the mean rating and the commonest pros and cons."""
        return self._shares.product_table.reset_index(drop=True)

    def properties(self, product: str | None = None) -> pd.DataFrame:
        """The properties found, the commonest first, each with its best evidence."""
        return self._shares.table(self._shares.quotes_of(product))

    def to_frame(self) -> pd.DataFrame:
        """`properties` for every product in turn."""
        return self._shares.table(self._shares.quotes)

    def aspects(self, product: str | None = None) -> pd.DataFrame:
        """Opposite properties side by side: the shares that praise and that blame each aspect."""
        return self._shares.aspects(self._shares.quotes_of(product))

    def evidence(self, product: str | None = None) -> pd.DataFrame:
        """Up to three quotes for each property. `start` is missing for a listed pro or con."""
        return self._shares.evidence(self._shares.quotes_of(product))

    def mentions(self, property: str | None = None, product: str | None = None) -> pd.DataFrame:
        """A row for each property of each review, or for one property with the best quote first."""
        mentions, shares = self._analysis.mentions, self._shares
        if mentions is None:
            raise InputError("Only the summary of a corpus keeps every mention. Use `read`.")
        column = None if property is None else find_properties(property, shares.properties)[0]
        if product is not None:
            product = shares.products["product"][shares.product_number(product)]
        return mentions.to_frame(
            shares.properties, column, product if len(shares.products) > 1 else None
        )

    def compare(self, products: Iterable[str]) -> pd.DataFrame:
        """Every property for each of two or more products, the clearest differences first.

        `differs` is "more" or "less" where chance cannot explain the gap to the other products.
        """
        return compare(self._shares, [products] if isinstance(products, str) else products)

    def search(
        self, having: str | Iterable[str] = (), *, avoiding: str | Iterable[str] = ()
    ) -> pd.DataFrame:
        """The products that have every property of `having`, with each property's share.

        A property is a cluster id or a label, with + or - before it if a pro and a con share it.
        The best match comes first, and a property to avoid counts against it. Ranks go by the
        cautious end of each interval, so that 40 of 50 reviews beat 1 of 1.
        """
        properties = self._shares.properties
        wanted, avoided = (find_properties(names, properties) for names in (having, avoiding))
        return search(self._shares, wanted, avoided)

    def export(self, format: str | None = None, *, out: FilePath | None = None) -> bytes:
        """The summary as csv, xlsx, html or json. `out` saves it, and its suffix names a format."""
        content = WRITERS[format_of(format, out)](self._analysis)
        if out is not None:
            write_file(out, content)
        return content

    def __repr__(self) -> str:
        shares = self._shares
        return f"<Summary of {shares.reviews:,} reviews of {len(shares.products):,} products>"

    def _repr_html_(self) -> str:
        return notebook_view(self._analysis)
