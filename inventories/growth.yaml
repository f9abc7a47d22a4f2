# Two deliveries, in an integrator's own names and port plan. The second delivery moves no cable.
version: 1
name: growth
phase: 1
nodes:
  first:
    names: dgx[01-32]
    model: dgx-h100
    absent: dgx32 # keeps its rack units; the managers take its ports
  second:
    names: dgx[33-64]
    model: dgx-h100
    phase: 2
  ufm:
    names: ufm[1-2]
    model: ufm-appliance
    role: manager
fabrics:
  compute:
    topology: rail-optimized
    leaf:
      model: qm9700
      names: su{unit}-leaf{rail}
      ports: {down: 17/1-32/2, up: 1/1-16/2}
    spine:
      names: spine[01-08]
    management: {pool: 10.10.0.10/24, gateway: 10.10.0.1}
