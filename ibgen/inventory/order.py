"""Read the `order` section."""

from ibgen.diagnostics import did_you_mean, quoted
from ibgen.model.hardware import Catalog
from ibgen.model.notices import Notice
from ibgen.model.order import PART_KINDS, OrderSettings, PartTerms
from ibgen.model.words import listed
from ibgen.reading.document import Value

_SPARED_KINDS = ("module", "cable")
_SPARES_PERCENT = 2


def read_order(value: Value, catalog: Catalog) -> OrderSettings:
    spares = value.get("spares_percent", _SPARES_PERCENT)
    if not isinstance(spares, dict):
        spares = dict.fromkeys(_SPARED_KINDS, spares)
    usual = {kind: _SPARES_PERCENT if kind in _SPARED_KINDS else 0 for kind in PART_KINDS}
    parts = {part: PartTerms(price) for part, price in catalog.prices.items()}
    for part, item in value["parts"].entries():
        # The catalog's price for the planned part says nothing about its substitute.
        price = None if item.get("substitute") else catalog.prices.get(part.lower())
        parts[part.lower()] = PartTerms(**{"price": price, **item.data}, where=item["substitute"].where)
    return OrderSettings(
        spares_percent=usual | spares,
        currency=value.get("currency", ""),
        parts=parts,
    )


def unknown_parts(root: Value, order: OrderSettings, catalog: Catalog) -> tuple[Notice, ...]:
    """A price under a mistyped number would leave its part out of the total."""
    if not order.parts:
        return ()
    known = {number.lower(): number for _, _, number in catalog.part_numbers()}
    known |= {terms.substitute.lower(): terms.substitute for terms in order.parts.values()}
    unknown = [part for part in order.parts if part not in known]
    if not unknown:
        return ()
    written = {part.lower(): item.where for part, item in root["order"]["parts"].entries()}
    # A module's title holds its other part number.
    titled = next((m.name for m in catalog.modules.values() if unknown[0] in m.title.lower()), None)
    guess = f"Did you mean `{titled}`?" if titled else did_you_mean(unknown[0], known.values())
    message = (
        f"prices or terms name no part of the catalog: {listed((quoted(p.upper()) for p in unknown), 4)}"
    )
    hint = guess or "Use the numbers of order/order.csv."
    if unknown[0] not in written:
        hint += " It stands under `prices` in a catalog file."
    return (Notice("unknown-part", message, hint, "", written.get(unknown[0], root["catalog"].where)),)
