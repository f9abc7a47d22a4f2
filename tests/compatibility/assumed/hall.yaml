version: 1
name: hall
project: {name: Hall 7, customer: Example Labs, purchase_order: PO-1001}
sheets: {length_unit: ft}
nodes:
  gpu: {names: "dgx[01-10]", model: dgx-h100}
fabrics:
  compute:
    topology: fat-tree
    leaf: {model: qm9700}
site:
  positions: hall.positions.csv
  rows:  # ASSUMED by ibgen. Replace these with the real rows.
    - {racks: [N01, S01, N02, N03]}
  assumed: [rows, host-racks]  # The pack marks these as assumed. Delete each once it is real.
