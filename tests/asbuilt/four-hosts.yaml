# For checks of one host's own output, where the size of the fabric plays no part.
version: 1
name: four-hosts
nodes:
  gpu: {names: "dgx[001-004]", model: dgx-h100}
fabrics:
  compute:
    topology: rail-optimized
    leaf: {model: qm9700}
