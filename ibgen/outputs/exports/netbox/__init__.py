"""NetBox's bulk-import CSVs for a site that it does not have yet, numbered in the order to import them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from ibgen.model.plan import Plan
from ibgen.outputs.exports.netbox.objects import MAKER, Objects, cable_row, slug
from ibgen.outputs.exports.netbox.wiring import FRONT, INTERFACE, REAR, STATUS, Fields, PortKind
from ibgen.rendering.files import File, csv_pieces


def files(plan: Plan) -> Iterator[File]:
    objects = Objects(plan)
    settings = plan.exports.netbox
    site = objects.site
    # NetBox refuses a second rack of the same name only within a location.
    location = settings.location or (plan.name if settings.whole_cables else "")
    located = {"location": location} if location else {}

    others = [device for device in plan.devices.values() if device.role != "panel"]

    def ports(kind: PortKind) -> Iterator[Fields]:
        for port in objects.wiring.each_port(plan.panels.values() if kind != INTERFACE else others):
            if port.end.kind == kind:
                yield {"device": port.end.device, "name": port.end.name, **port.fields}

    tables: dict[str, Callable[[], Iterable[Fields]]] = {
        "01-sites": lambda: [{"name": site, "slug": slug(site), "status": STATUS}],
        "02-manufacturers": lambda: [{"name": MAKER, "slug": slug(MAKER)}],
        "03-device-roles": objects.roles,
        "04-racks": lambda: ({**row, **located} for row in objects.racks().values()),
        "05-device-types": objects.device_types,
        "06-devices": lambda: ({**row, **located} for row in objects.devices().values()),
        "07-interfaces": partial(ports, INTERFACE),
        "10-cables": lambda: (cable_row(site, cable) for cable in objects.wiring.each_cable()),
    }
    if location:
        tables["01a-locations"] = lambda: [objects.location(location)]
    if plan.panels:
        tables["08-rear-ports"] = partial(ports, REAR)
        tables["09-front-ports"] = partial(ports, FRONT)
    if settings.whole_cables and plan.bundles:
        tables["09a-cable-bundles"] = objects.bundles
    for name in sorted(tables):
        yield File(f"exports/netbox/{name}.csv", partial(_table, tables[name]))


def table_text(rows: Iterable[Fields]) -> str:
    return "".join(_table(lambda: rows))


def _table(rows: Callable[[], Iterable[Fields]]) -> Iterator[str]:
    """The rows all have the same columns."""
    rest = iter(rows())
    first = list(islice(rest, 1))
    return csv_pieces(list(chain(*first)), (tuple(row.values()) for row in chain(first, rest)))
