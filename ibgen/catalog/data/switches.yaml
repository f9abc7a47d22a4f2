version: 1
switches:
  sb7800:
    title: SB7800
    confidence: assumed
    note: The part numbers and power are unconfirmed; the maximum adds 3.5 W a port to the typical figure.
    units: 1
    cage_type: qsfp28
    cages: 36
    speeds: [EDR, FDR, FDR10, QDR, DDR, SDR]
    sharp: true
    system: mlnx-os
    embedded_sm_nodes: 2048
    system_type: MSB7800
    device_id: 0xcf08
    parts: {p2c: MSB7800-ES2F, c2p: MSB7800-ES2R}
    power_typical_w: 136
    power_max_w: 262
  sb7890:
    like: sb7800
    title: SB7890
    confidence: assumed
    note: The C2P part number and power are unconfirmed; the maximum adds 3.5 W a port to the typical figure.
    system: unmanaged
    embedded_sm_nodes: 0
    system_type: MSB7890
    parts: {p2c: MSB7890-ES2F, c2p: MSB7890-ES2R}
    power_typical_w: 122
    power_max_w: 248
  qm8700:
    title: QM8700
    confidence: assumed
    note: The maximum power is unconfirmed.
    units: 1
    cage_type: qsfp56
    cages: 40
    speeds: [HDR, EDR, FDR, QDR, SDR]
    split_speeds: [HDR100]
    sharp: true
    system: mlnx-os
    split_command: module-type qsfp-split-2
    embedded_sm_nodes: 2048
    system_type: MQM8700
    device_id: 0xd2f0
    parts: {p2c: MQM8700-HS2F, c2p: MQM8700-HS2R}
    power_typical_w: 274
    power_max_w: 784
  qm8790:
    like: qm8700
    title: QM8790
    confidence: assumed
    system: unmanaged
    embedded_sm_nodes: 0
    system_type: MQM8790
    parts: {p2c: MQM8790-HS2F, c2p: MQM8790-HS2R}
    power_typical_w: 253
  qm9700:
    title: QM9700
    confidence: confirmed
    units: 1
    cage_type: osfp-finned
    cages: 32
    even_cages_reversed: true
    speeds: [NDR, HDR]
    fallback_speeds: [EDR]
    split_speeds: [NDR200, HDR100]
    sharp: true
    port_pattern: "{cage}/{port}"
    cli_pattern: "1/{cage}/{port}"
    system: mlnx-os
    split_command: port-type split-2
    embedded_sm_nodes: 2048
    system_type: MQM9700
    device_id: 0xd2f2
    parts: {p2c: MQM9700-NS2F, c2p: MQM9700-NS2R}
    power_typical_w: 747
    power_max_w: 1720
  qm9790:
    like: qm9700
    title: QM9790
    confidence: confirmed
    system: unmanaged
    embedded_sm_nodes: 0
    system_type: MQM9790
    parts: {p2c: MQM9790-NS2F, c2p: MQM9790-NS2R}
    power_typical_w: 640
    power_max_w: 1610
  q3200:
    title: Q3200-RA
    confidence: assumed
    note: The typical power has one second-hand source, and the maximum is taken as half the Q3400's.
    units: 2
    cage_type: osfp-finned
    cages: 18
    letters: [A, B]
    speeds: [XDR, NDR]
    fallback_speeds: [HDR]
    sharp: true
    cage_pattern: "{letter}{cage}"
    port_pattern: "sw{letter}{cage}p{port}"
    cli_pattern: "sw{letter}{cage}p{port}"
    system: nvos
    system_type: Q3200_RA
    device_id: 0xd2f4
    parts: {c2p: 920-9B34F-00RX-FS0}
    power_typical_w: 862
    power_max_w: 3500
  q3400:
    title: Q3400-RA
    confidence: confirmed
    units: 4
    cage_type: osfp-finned
    cages: 72
    face_rows: 4
    planes: 4
    speeds: [XDR]
    management_port: {label: fnm1, speeds: [XDR, NDR, HDR, SDR]}
    sharp: true
    port_pattern: "sw{cage}p{port}"
    cli_pattern: "sw{cage}p{port}"
    system: nvos
    system_type: Q3400_RA
    device_id: 0xd2f4
    parts: {c2p: 920-9B36F-00RX-8S0}
    power_typical_w: 2900
    power_max_w: 7000
  q3401:
    like: q3400
    title: Q3401-RD
    confidence: assumed
    note: It takes 48 V DC from a busbar. The typical power is taken to be the Q3400's.
    fallback: true
    system_type: Q3401_RD
    parts: {c2p: 920-9B36P-00RX-8S0}
    power_max_w: 6327
