version: 1
name: hall
site:
  rows:
    - {racks: "A[1-2]", y_m: 0}
nodes:
  n: {names: "n[2-3]", model: server, adapters: {model: cx6-hdr, count: 1}, racks: A1}
fabrics:
  compute:
    topology: fat-tree
    leaf: {model: qm8700, racks: A2}
labels:
  number: "IB-{sequence:03}"
