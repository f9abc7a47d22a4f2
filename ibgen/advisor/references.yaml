# NVIDIA's reference designs. `published` has the leaves, spines and cores of the compute fabric for each
# number of scalable units. `confidence` is `confirmed` where NVIDIA's own tables were seen.
- title: DGX SuperPOD with DGX A100
  models: [dgx-a100]
  switch: qm8790
  unit_nodes: 20
  pods: {from_units: 6, leaves: 7, spines: 10, core_groups: 2}
  confidence: recalled
  published: {1: [8, 4, 0], 2: [16, 10, 0], 4: [32, 20, 0], 7: [56, 80, 28]}
- title: DGX SuperPOD with DGX H100 or H200
  models: [dgx-h100, dgx-h200]
  switch: qm9700
  unit_nodes: 32
  media: multimode
  confidence: second-hand
  published: {1: [8, 4, 0], 3: [24, 16, 0], 4: [32, 16, 0]}
- title: DGX SuperPOD with DGX B200
  models: [dgx-b200]
  switch: qm9700
  unit_nodes: 32
  confidence: confirmed
  published: {2: [16, 8, 0], 4: [32, 16, 0], 8: [64, 32, 0], 16: [128, 128, 64], 64: [512, 512, 256]}
- title: DGX SuperPOD with DGX B300
  models: [dgx-b300]
  switch: q3400
  unit_nodes: 72
  confidence: confirmed
  published: {1: [8, 4, 0], 2: [16, 8, 0], 4: [32, 18, 0], 18: [144, 72, 0]}
- title: DGX SuperPOD with DGX GB200
  models: [gb200-tray]
  switch: qm9700
  unit_nodes: 144
  leaf_ports: 18
  pods: {from_units: 2, leaves: 8, spines: 6}
  confidence: second-hand
  published: {1: [32, 9, 0], 2: [64, 48, 18], 4: [128, 96, 36], 8: [256, 192, 72], 16: [512, 384, 144]}
- title: DGX SuperPOD with DGX GB300
  models: [gb300-tray]
  switch: q3400
  unit_nodes: 144
  confidence: second-hand
  published: {2: [16, 8, 0], 4: [32, 18, 0], 8: [64, 36, 0], 16: [128, 72, 0]}
