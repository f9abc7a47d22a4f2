# The hosts of xdr and their ports. Written by ibgen; edit its inventory, not this file.
# Give it to Ansible beside your own: ansible-playbook -i hosts -i inventory.yaml ...
all:
  children:
    ibgen_gpu:
      hosts:
        "dgx1":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 1
          ibgen_rails:
            - {gpu: 0, rail: 0, hca: null, netdev: null, pci: null, numa: null, port: "OSFP1", leaf: "compute-leaf-u001-r0", leaf_port: "swA1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 1, rail: 1, hca: null, netdev: null, pci: null, numa: null, port: "OSFP2", leaf: "compute-leaf-u001-r1", leaf_port: "swB1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 2, rail: 2, hca: null, netdev: null, pci: null, numa: null, port: "OSFP3", leaf: "compute-leaf-u001-r2", leaf_port: "swA1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 3, rail: 3, hca: null, netdev: null, pci: null, numa: null, port: "OSFP4", leaf: "compute-leaf-u001-r3", leaf_port: "swB1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 4, rail: 4, hca: null, netdev: null, pci: null, numa: null, port: "OSFP5", leaf: "compute-leaf-u001-r4", leaf_port: "swA1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 5, rail: 5, hca: null, netdev: null, pci: null, numa: null, port: "OSFP6", leaf: "compute-leaf-u001-r5", leaf_port: "swB1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 6, rail: 6, hca: null, netdev: null, pci: null, numa: null, port: "OSFP7", leaf: "compute-leaf-u001-r6", leaf_port: "swA1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 7, rail: 7, hca: null, netdev: null, pci: null, numa: null, port: "OSFP8", leaf: "compute-leaf-u001-r7", leaf_port: "swB1p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "OSFP1", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r0", peer_port: "swA1p1"}
            - {port: "OSFP2", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r1", peer_port: "swB1p1"}
            - {port: "OSFP3", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r2", peer_port: "swA1p1"}
            - {port: "OSFP4", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r3", peer_port: "swB1p1"}
            - {port: "OSFP5", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r4", peer_port: "swA1p1"}
            - {port: "OSFP6", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r5", peer_port: "swB1p1"}
            - {port: "OSFP7", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r6", peer_port: "swA1p1"}
            - {port: "OSFP8", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r7", peer_port: "swB1p1"}
          ibgen_addresses: []
          ibgen_partitions: []
        "dgx2":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 11
          ibgen_rails:
            - {gpu: 0, rail: 0, hca: null, netdev: null, pci: null, numa: null, port: "OSFP1", leaf: "compute-leaf-u001-r0", leaf_port: "swA1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 1, rail: 1, hca: null, netdev: null, pci: null, numa: null, port: "OSFP2", leaf: "compute-leaf-u001-r1", leaf_port: "swB1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 2, rail: 2, hca: null, netdev: null, pci: null, numa: null, port: "OSFP3", leaf: "compute-leaf-u001-r2", leaf_port: "swA1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 3, rail: 3, hca: null, netdev: null, pci: null, numa: null, port: "OSFP4", leaf: "compute-leaf-u001-r3", leaf_port: "swB1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 4, rail: 4, hca: null, netdev: null, pci: null, numa: null, port: "OSFP5", leaf: "compute-leaf-u001-r4", leaf_port: "swA1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 5, rail: 5, hca: null, netdev: null, pci: null, numa: null, port: "OSFP6", leaf: "compute-leaf-u001-r5", leaf_port: "swB1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 6, rail: 6, hca: null, netdev: null, pci: null, numa: null, port: "OSFP7", leaf: "compute-leaf-u001-r6", leaf_port: "swA1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 7, rail: 7, hca: null, netdev: null, pci: null, numa: null, port: "OSFP8", leaf: "compute-leaf-u001-r7", leaf_port: "swB1p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "OSFP1", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r0", peer_port: "swA1p2"}
            - {port: "OSFP2", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r1", peer_port: "swB1p2"}
            - {port: "OSFP3", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r2", peer_port: "swA1p2"}
            - {port: "OSFP4", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r3", peer_port: "swB1p2"}
            - {port: "OSFP5", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r4", peer_port: "swA1p2"}
            - {port: "OSFP6", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r5", peer_port: "swB1p2"}
            - {port: "OSFP7", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r6", peer_port: "swA1p2"}
            - {port: "OSFP8", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r7", peer_port: "swB1p2"}
          ibgen_addresses: []
          ibgen_partitions: []
        "dgx3":
          ibgen_role: node
          ibgen_rack: "N01"
          ibgen_u: 21
          ibgen_rails:
            - {gpu: 0, rail: 0, hca: null, netdev: null, pci: null, numa: null, port: "OSFP1", leaf: "compute-leaf-u001-r0", leaf_port: "swA2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 1, rail: 1, hca: null, netdev: null, pci: null, numa: null, port: "OSFP2", leaf: "compute-leaf-u001-r1", leaf_port: "swB2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 2, rail: 2, hca: null, netdev: null, pci: null, numa: null, port: "OSFP3", leaf: "compute-leaf-u001-r2", leaf_port: "swA2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 3, rail: 3, hca: null, netdev: null, pci: null, numa: null, port: "OSFP4", leaf: "compute-leaf-u001-r3", leaf_port: "swB2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 4, rail: 4, hca: null, netdev: null, pci: null, numa: null, port: "OSFP5", leaf: "compute-leaf-u001-r4", leaf_port: "swA2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 5, rail: 5, hca: null, netdev: null, pci: null, numa: null, port: "OSFP6", leaf: "compute-leaf-u001-r5", leaf_port: "swB2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 6, rail: 6, hca: null, netdev: null, pci: null, numa: null, port: "OSFP7", leaf: "compute-leaf-u001-r6", leaf_port: "swA2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 7, rail: 7, hca: null, netdev: null, pci: null, numa: null, port: "OSFP8", leaf: "compute-leaf-u001-r7", leaf_port: "swB2p1", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "OSFP1", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r0", peer_port: "swA2p1"}
            - {port: "OSFP2", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r1", peer_port: "swB2p1"}
            - {port: "OSFP3", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r2", peer_port: "swA2p1"}
            - {port: "OSFP4", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r3", peer_port: "swB2p1"}
            - {port: "OSFP5", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r4", peer_port: "swA2p1"}
            - {port: "OSFP6", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r5", peer_port: "swB2p1"}
            - {port: "OSFP7", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r6", peer_port: "swA2p1"}
            - {port: "OSFP8", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r7", peer_port: "swB2p1"}
          ibgen_addresses: []
          ibgen_partitions: []
        "dgx4":
          ibgen_role: node
          ibgen_rack: "N02"
          ibgen_u: 1
          ibgen_rails:
            - {gpu: 0, rail: 0, hca: null, netdev: null, pci: null, numa: null, port: "OSFP1", leaf: "compute-leaf-u001-r0", leaf_port: "swA2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 1, rail: 1, hca: null, netdev: null, pci: null, numa: null, port: "OSFP2", leaf: "compute-leaf-u001-r1", leaf_port: "swB2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 2, rail: 2, hca: null, netdev: null, pci: null, numa: null, port: "OSFP3", leaf: "compute-leaf-u001-r2", leaf_port: "swA2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 3, rail: 3, hca: null, netdev: null, pci: null, numa: null, port: "OSFP4", leaf: "compute-leaf-u001-r3", leaf_port: "swB2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 4, rail: 4, hca: null, netdev: null, pci: null, numa: null, port: "OSFP5", leaf: "compute-leaf-u001-r4", leaf_port: "swA2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 5, rail: 5, hca: null, netdev: null, pci: null, numa: null, port: "OSFP6", leaf: "compute-leaf-u001-r5", leaf_port: "swB2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 6, rail: 6, hca: null, netdev: null, pci: null, numa: null, port: "OSFP7", leaf: "compute-leaf-u001-r6", leaf_port: "swA2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
            - {gpu: 7, rail: 7, hca: null, netdev: null, pci: null, numa: null, port: "OSFP8", leaf: "compute-leaf-u001-r7", leaf_port: "swB2p2", fabric: "compute", ib_port: 1, rail_assumed: "no"}
          ibgen_ports:
            - {port: "OSFP1", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r0", peer_port: "swA2p2"}
            - {port: "OSFP2", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r1", peer_port: "swB2p2"}
            - {port: "OSFP3", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r2", peer_port: "swA2p2"}
            - {port: "OSFP4", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r3", peer_port: "swB2p2"}
            - {port: "OSFP5", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r4", peer_port: "swA2p2"}
            - {port: "OSFP6", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r5", peer_port: "swB2p2"}
            - {port: "OSFP7", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r6", peer_port: "swA2p2"}
            - {port: "OSFP8", use: "compute", fabric: "compute", hca: null, ib_port: 1, netdev: null, pci: null, guid: null, speed: "XDR", peer: "compute-leaf-u001-r7", peer_port: "swB2p2"}
          ibgen_addresses: []
          ibgen_partitions: []
