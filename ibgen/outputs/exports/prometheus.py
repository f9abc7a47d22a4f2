"""An info series for each port, which lets an alert on a GUID and port number name the cable."""

from collections.abc import Iterator
from functools import partial

from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import Link, Port
from ibgen.outputs.exports.ufm import guid_key, is_number_assumed
from ibgen.rendering.files import File
from ibgen.rendering.templates import render_template


def files(plan: Plan) -> Iterator[File]:
    yield File("exports/prometheus/ibgen.prom", partial(_metrics, plan))
    yield File(
        "exports/prometheus/alerts.yaml", partial(render_template, "exports/alerts.yaml.j2", plan.templates)
    )


def _metrics(plan: Plan) -> str:
    """A port with no GUID has no series: a join fails as a whole where two series have the same key."""
    lines = [
        "# HELP ibgen_port_info The cable, place and far end of an InfiniBand port, by GUID and port number.",
        "# TYPE ibgen_port_info gauge",
    ]
    unmapped = dict.fromkeys(plan.fabrics, 0)
    for link in plan.links:
        for near, far, cables in ((link.a, link.b, link.cables), (link.b, link.a, link.cables[::-1])):
            guids = plan.guids.of(*guid_key(near))
            if guids and not is_number_assumed(plan, near):
                about = _labels(plan, link, near, far, cables)
                lines += (f"ibgen_port_info{{{_key(guid, near)},{about}}} 1" for guid in guids)
            else:
                unmapped[link.fabric] += 1
    lines += [
        "# HELP ibgen_unmapped_ports Cabled ports whose GUID or port number is not known.",
        "# TYPE ibgen_unmapped_ports gauge",
        *(f'ibgen_unmapped_ports{{fabric="{fabric}"}} {count}' for fabric, count in unmapped.items()),
    ]
    return "\n".join([*lines, ""])


def _key(guid: int, port: Port) -> str:
    """In the two spellings of the exporters: that of ibnetdiscover, and that of ibqueryerrors."""
    return (
        f'guid="{guid_text(guid)}",port="{port.ib_port}",local_guid="{guid:#x}",local_port="{port.ib_port}"'
    )


def _labels(plan: Plan, link: Link, near: Port, far: Port, cables: tuple[str, ...]) -> str:
    """Names, port labels and cable ids hold no quote or backslash."""
    labels = {
        "fabric": link.fabric,
        "tier": link.tier,
        "cable": "".join(cables[:1]),
        "path": " ".join(cables),
    }
    for prefix, end in (("", near), ("peer_", far)):
        device = plan.devices[end.device]
        place = {"device": end.device, "label": end.label, "rack": device.rack, "u": str(device.u)}
        labels |= {prefix + key: text for key, text in place.items()}
    return ",".join(f'{key}="{text}"' for key, text in labels.items())
