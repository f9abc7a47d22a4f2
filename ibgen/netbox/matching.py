"""Find the plan's site, racks and devices among NetBox's."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from ibgen.diagnostics import Problems, quoted, refusal, suggest, suggest_later
from ibgen.model.exports import Alias
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan
from ibgen.model.words import listed
from ibgen.netbox.records import Record
from ibgen.netbox.site import NetBoxSite

#: A way to find something: NetBox's objects by a key, and the key that a name of the plan has.
_Way = tuple[Mapping[str, list[Record]], Callable[[str], str]]


def site_names(records: Mapping[str, Sequence[Record]]) -> list[str]:
    placed = (
        record["site"] for kind in ("racks", "devices", "locations") for record in records.get(kind, ())
    )
    return list(dict.fromkeys([*(site["name"] for site in records.get("sites", ())), *placed]))


def find_site(plan: Plan, records: Mapping[str, Sequence[Record]]) -> NetBoxSite:
    """A site that NetBox lacks is new, unless it seems to be there under another name."""
    if missing := [kind for kind in ("racks", "devices") if kind not in records]:
        hint = "Give it even if it is empty, with the kind in the file's name."
        raise refusal(plan.where, f"no export lists NetBox's {listed(missing)}", hint)
    written, names = plan.exports.netbox.site, site_names(records)
    wanted = written or plan.name
    name = next((name for name in (wanted, *names) if name in names and name.lower() == wanted.lower()), None)
    if name is None and names and not written:
        hint = (
            f"Name the site, new or not, in `exports: {{netbox: {{site: NAME}}}}`. {suggest(wanted, names)}"
        )
        raise refusal(plan.where, f"NetBox has no site named {quoted(wanted)}", hint)
    return NetBoxSite(name or wanted, records)


def match_racks(plan: Plan, site: NetBoxSite) -> dict[str, Record]:
    """By name, by name without its spaces and punctuation, or by facility id."""
    settings = plan.exports.netbox
    _check_aliases(settings.racks, plan.racks, "rack")
    racks = [rack for rack in site.racks if settings.location in ("", rack["location"])]
    # The inventory may have been given its `location` after the racks were imported without one.
    names = {rack["name"] for rack in racks}
    racks += [rack for rack in site.racks if not rack["location"] and rack["name"] not in names]
    ways: list[_Way] = [
        (grouped((rack["name"], rack) for rack in racks), str),
        (grouped((_bare(rack["name"]), rack) for rack in racks), _bare),
        (grouped((_bare(rack["facility_id"]), rack) for rack in racks), _bare),
    ]
    hint = "Choose one with `exports.netbox.location`, or delete the copy in NetBox."
    return _matched(plan.racks, settings.racks, ways, hint)


def match_devices(plan: Plan, site: NetBoxSite) -> dict[str, Record]:
    """By name in any case, with or without a domain, or by its `renamed_from`."""
    settings = plan.exports.netbox
    _check_aliases(settings.devices, [*plan.chassis, *plan.spots], "device")
    by_name = grouped((device["name"].lower(), device) for device in site.devices)
    ways: list[_Way] = [
        (by_name, str.lower),
        (grouped((device["name"].lower().partition(".")[0], device) for device in site.devices), str.lower),
        (by_name, lambda name: name.lower().partition(".")[0]),
        (by_name, lambda name: settings.former_names.get(name, "").lower()),
    ]
    return _matched(
        plan.chassis, settings.devices, ways, "Name one under `exports.netbox.devices`, or rename one."
    )


def _matched(
    names: Iterable[str], aliases: Mapping[str, Alias], ways: Sequence[_Way], hint: str
) -> dict[str, Record]:
    """Every name tries one way before any tries the next, so a loose match never ousts an exact one."""
    problems = Problems()
    matched: dict[str, Record] = {}
    taken: set[Record] = set()
    left = list(names)
    for index, key in ways:
        for name in left:
            sought = key(aliases[name].name if name in aliases else name)
            found = [record for record in index.get(sought, ()) if sought and record not in taken]
            if len(found) > 1:
                ids = listed(record["id"] for record in found)
                problems.add(
                    found[1].where,
                    f"{name} could be any of NetBox's {found[0].kind} with the ids {ids}",
                    hint,
                )
            if found:
                matched[name] = found[0]
                taken.update(found)
        # An alias is NetBox's own name, so it is tried only in the first way.
        left = [name for name in left if name not in matched and name not in aliases]
    problems.raise_any()
    return matched


def _check_aliases(aliases: Mapping[str, Alias], known: Collection[str], what: str) -> None:
    problems = Problems()
    owners: dict[str, str] = {}
    for name, alias in aliases.items():
        if name not in known:
            problems.add(alias.where, f"the plan has no {what} {quoted(name)}", suggest_later(name, known))
        elif (other := owners.setdefault(alias.name.lower(), name)) != name:
            problems.add(alias.where, f"{name} and {other} are both {quoted(alias.name)}", "Correct one.")
    problems.raise_any()


def _bare(name: str) -> str:
    """`Net 1` and `net-1` are one name. `A1-11` and `A11-1` are two."""
    return " ".join(re.findall(r"[0-9]+|[^\W\d_]+", name.lower()))
