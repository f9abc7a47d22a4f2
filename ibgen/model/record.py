"""A plan as the lock records it."""

from dataclasses import replace

from ibgen.model.devices import Device, Host, Switch
from ibgen.model.issued import Issued, IssuedCable, IssuedDevice, IssuedLink, IssuedPort
from ibgen.model.marking import cable_rails, color_text, numbers_in_bundles
from ibgen.model.plan import Plan
from ibgen.model.wiring import PortName


def record(plan: Plan) -> Issued:
    """What issuing this plan would record. Ids and numbers that it drops from its lock become retired."""
    before = plan.lock or Issued()
    colors, wording = plan.labels.rail_colors, plan.labels.wording
    rails = cable_rails(plan) if colors else {}
    in_bundles = numbers_in_bundles(plan) if "in_bundle" in wording.fields else {}
    return Issued(
        racks={name: (rack.x_m, rack.y_m) for name, rack in plan.racks.items() if rack.assumed},
        devices={name: _device(plan, device) for name, device in plan.devices.items()},
        spots=plan.spots,
        seats=plan.seats,
        links={
            link.a.name: IssuedLink(
                fabric=link.fabric,
                tier=link.tier,
                a=link.a.name,
                b=link.b.name,
                speed=link.speed.name,
                medium=link.medium,
                a_module=link.a.module,
                b_module=link.b.module,
                cables=link.cables,
                positions=link.positions,
            )
            for link in plan.links
        },
        later=plan.later,
        cables={
            cable.id: IssuedCable(
                kind=cable.kind,
                part=cable.part,
                length_m=cable.length_m,
                legs=tuple(
                    (leg.number, PortName(leg.a.device, leg.a.port), PortName(leg.b.device, leg.b.port))
                    for leg in cable.legs
                ),
                number=plan.numbers.get(cable.id, ""),
                in_bundle=in_bundles.get(cable.id, 0),
                color=color_text(rails[cable.id], colors) if cable.id in rails else "",
            )
            for cable in plan.cables.values()
        },
        retired=before.retired | (before.cables.keys() - plan.cables.keys()),
        retired_numbers={
            number: name
            for number, name in before.numbers.items()
            if plan.numbers.get(name, "").upper() != number.upper()
        },
        label_wording=wording.issued(),
        settings={
            (name, key): text
            for name, fabric in plan.fabrics.items()
            for key, text in fabric.subnet.settings().items()
        }
        | {(fabric, interface.setting): ip for fabric, interface, ip in plan.addresses},
        substitutes={part: other for part in plan.parts if (other := plan.order.terms(part).substitute)},
    )


def _device(plan: Plan, device: Device) -> IssuedDevice:
    issued = IssuedDevice(
        role=device.role,
        fabric=device.fabric,
        model=device.model.name,
        chassis=device.chassis,
        rack=device.rack,
        u=device.u,
        part=device.part,
        units=device.units,
        face=device.face,
    )
    if isinstance(device, Host):
        ports = (
            IssuedPort(p.label, p.hca, p.cage_type.name, p.speeds[0].name) for p in device.model.all_ports
        )
        return replace(issued, slot=device.slot, power_w=device.model.power_w, ports=tuple(ports))
    if isinstance(device, Switch):
        return replace(
            issued,
            address=device.address,
            airflow=device.airflow,
            gateway=plan.fabrics[device.fabric].gateway if device.address else "",
            dead=tuple(device.model.port_label(socket, device.letter) for socket in device.dead),
            reserved=tuple(device.model.port_label(socket, device.letter) for socket in device.reserved),
        )
    numbers = sorted(position.number for position in plan.dead_positions if position.panel == device.name)
    return replace(issued, dead=tuple(f"F{number}" for number in numbers))
