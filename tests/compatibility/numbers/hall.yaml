version: 1
name: hall
nodes:
  cpu: {names: "c[1-3,5]", model: server, adapters: {model: cx6-hdr}}
fabrics:
  compute: {topology: fat-tree, leaf: {model: qm8700}}
labels:
  number: "IB-{sequence:05}"
  number_list: numbers.csv
  title: "{number}"
  extra_lines: ["{type}, no. {in_bundle} in {bundle}"]
  rail_colors: {0: "sky blue #87CEEB"}
