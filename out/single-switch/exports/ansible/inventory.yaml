# The hosts of single-switch and their ports. Written by ibgen; edit its inventory, not this file.
# Give it to Ansible beside your own: ansible-playbook -i hosts -i inventory.yaml ...
all:
  children:
    ibgen_cpu:
      hosts:
        "node1":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 1
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "1"}
          ibgen_addresses: []
          ibgen_partitions: []
        "node2":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 3
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "2"}
          ibgen_addresses: []
          ibgen_partitions: []
        "node3":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 5
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "3", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "3"}
          ibgen_addresses: []
          ibgen_partitions: []
        "node4":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 7
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "4", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "4"}
          ibgen_addresses: []
          ibgen_partitions: []
        "node5":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 9
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "5", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "5"}
          ibgen_addresses: []
          ibgen_partitions: []
        "node6":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 11
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "6", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "6"}
          ibgen_addresses: []
          ibgen_partitions: []
        "node7":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 13
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "7", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "7"}
          ibgen_addresses: []
          ibgen_partitions: []
        "node8":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 15
          ibgen_rails:
            - {gpu: null, rail: 0, hca: "mlx5_0", netdev: null, pci: null, numa: null, port: "NIC1", leaf: "compute-leaf-001", leaf_port: "8", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "NIC1", use: "compute", fabric: "compute", hca: "mlx5_0", ib_port: 1, netdev: null, pci: null, guid: null, speed: "HDR", peer: "compute-leaf-001", peer_port: "8"}
          ibgen_addresses: []
          ibgen_partitions: []
