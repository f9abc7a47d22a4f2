version: 1
name: hall
site:
  rack:
    units: 24
    width_m: 0.6
    depth_m: 1.2
    power_kw: 20
  tray_height_m: 2.6
  rows:
  - racks: A[1-4]
    y_m: 0
nodes:
  half:
    names: n[1-3]
    model: server
    adapters:
      model: cx7-ndr200
    racks: A1
  full:
    names: m[1-4]
    model: server
    adapters:
      model: cx7-osfp
    racks: A2
fabrics:
  ib:
    topology: fat-tree
    leaf:
      model: qm9700
      names: leaf1
      up: 4
      racks: A1
    spine:
      model: qm9700
      names: spine1
      count: 1
      racks: A3
    panels:
    - leaf-spine
    media:
    - multimode
order:
  spares_percent:
    cable: 10
devices:
  m4:
    rack: A2
    u: 9
