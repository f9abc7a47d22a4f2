version: 1
# The confirmed sheets have the geometry that LibreOffice's label database gives for the Avery number.
label_stock:
  letter-flag:
    title: Letter, 20 labels of 4 x 1 in (Avery 5161 layout), folded into flags
    confidence: confirmed
    style: flag
    paper: letter
    width_mm: 101.6
    height_mm: 25.4
    face_width_mm: 45
    columns: 2
    rows: 10
    left_mm: 3.96
    top_mm: 12.7
    pitch_x_mm: 106.36
    margin_mm: 1.8
  letter-flag-wide:
    title: Letter, 10 labels of 4 x 2 in (Avery 5163 layout), folded lengthwise into flags
    confidence: confirmed
    style: flag
    fold: horizontal
    paper: letter
    width_mm: 101.6
    height_mm: 50.8
    face_height_mm: 21
    columns: 2
    rows: 5
    left_mm: 3.96
    top_mm: 12.7
    pitch_x_mm: 106.36
    margin_mm: 1.8
  letter-wrap:
    title: Letter, 16 self-laminating labels of 2 x 2.25 in
    confidence: assumed
    note: The margins and pitch are a guess at a centered grid, with a print area of 2 x 0.75 in at the top of each label.
    style: wrap
    paper: letter
    width_mm: 50.8
    height_mm: 57.15
    face_height_mm: 19.05
    columns: 4
    rows: 4
    margin_mm: 1.2
  letter-wrap-narrow:
    like: letter-wrap
    title: Letter, 32 self-laminating labels of 1 x 2.25 in (the size of Panduit S100X225YAJ)
    confidence: assumed
    note: The margins are a guess at a centered grid, with a print area of 1 x 0.75 in at the top of each label.
    width_mm: 25.4
    columns: 8
    margin_mm: 0.8
  letter-flat:
    title: Letter, 30 labels of 2.625 x 1 in (Avery 5160 layout)
    confidence: confirmed
    style: flat
    paper: letter
    width_mm: 66.68
    height_mm: 25.4
    columns: 3
    rows: 10
    left_mm: 4.78
    top_mm: 12.7
    pitch_x_mm: 69.85
    margin_mm: 2
  letter-port:
    title: Letter, 80 labels of 1.75 x 0.5 in (Avery 5167 layout)
    confidence: confirmed
    style: flat
    paper: letter
    width_mm: 44.45
    height_mm: 12.7
    columns: 4
    rows: 20
    left_mm: 7.14
    top_mm: 12.7
    pitch_x_mm: 52.4
    margin_mm: 1.2
  a4-flag:
    title: A4, 14 labels of 99.1 x 38.1 mm (Avery L7163 layout), folded into flags
    confidence: confirmed
    style: flag
    paper: a4
    width_mm: 99.06
    height_mm: 38.1
    face_width_mm: 45
    columns: 2
    rows: 7
    left_mm: 4.67
    top_mm: 15.15
    pitch_x_mm: 101.6
    margin_mm: 1.8
  a4-flag-wide:
    title: A4, 8 labels of 99.1 x 67.7 mm (Avery L7165 layout), folded lengthwise into flags
    confidence: confirmed
    style: flag
    fold: horizontal
    paper: a4
    width_mm: 99.06
    height_mm: 67.73
    face_height_mm: 25
    columns: 2
    rows: 4
    left_mm: 4.67
    top_mm: 13.04
    pitch_x_mm: 101.6
    margin_mm: 1.8
  a4-wrap:
    title: A4, 16 self-laminating labels of 50 x 65 mm
    confidence: assumed
    note: The margins and pitch are a guess at a centered grid, with a print area of 50 x 20 mm at the top of each label.
    style: wrap
    paper: a4
    width_mm: 50
    height_mm: 65
    face_height_mm: 20
    columns: 4
    rows: 4
    margin_mm: 1.2
  a4-flat:
    title: A4, 21 labels of 63.5 x 38.1 mm (Avery L7160 layout)
    confidence: confirmed
    style: flat
    paper: a4
    width_mm: 63.5
    height_mm: 38.1
    columns: 3
    rows: 7
    left_mm: 7.2
    top_mm: 15.15
    pitch_x_mm: 66.04
    margin_mm: 2
  a4-port:
    title: A4, 65 labels of 38.1 x 21.2 mm (Avery L7651 layout)
    confidence: confirmed
    style: flat
    paper: a4
    width_mm: 38.1
    height_mm: 21.17
    columns: 5
    rows: 13
    left_mm: 4.67
    top_mm: 10.9
    pitch_x_mm: 40.64
    margin_mm: 1.8
  roll-flag:
    title: Roll, 4 x 1 in, folded into flags
    confidence: confirmed
    style: flag
    paper: roll
    width_mm: 101.6
    height_mm: 25.4
    face_width_mm: 45
  roll-flag-wide:
    title: Roll, 4 x 2 in, folded lengthwise into flags
    confidence: confirmed
    style: flag
    fold: horizontal
    paper: roll
    width_mm: 101.6
    height_mm: 50.8
    face_height_mm: 21
  roll-wrap:
    title: Roll, self-laminating labels of 2 x 2.25 in
    confidence: assumed
    note: The print area is taken to be 2 x 0.75 in, at the edge that leaves the printer first.
    style: wrap
    paper: roll
    width_mm: 50.8
    height_mm: 57.15
    face_height_mm: 19.05
    margin_mm: 1.2
  roll-flat:
    title: Roll, 4 x 1 in
    confidence: confirmed
    style: flat
    paper: roll
    width_mm: 101.6
    height_mm: 25.4
  roll-port:
    title: Roll, 2 x 0.5 in
    confidence: assumed
    note: The size is a guess at a small roll label, and matches no product that was checked.
    style: flat
    paper: roll
    width_mm: 50.8
    height_mm: 12.7
    margin_mm: 1.2
