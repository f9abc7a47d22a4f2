"""The encoder, judged by a real decoder."""

import random

import zxingcpp
from PIL import Image, ImageOps

from ibgen.model.names import ID_ALPHABET
from ibgen.outputs.labels.datamatrix import SYMBOLS, symbol


def decoded(text):
    side, rows = symbol(text)
    image = Image.frombytes("1", (side, side), bytes.fromhex(rows)).convert("L")
    image = ImageOps.expand(image, 2, "white").resize((3 * side + 12,) * 2, Image.Resampling.NEAREST)
    (code,) = zxingcpp.read_barcodes(image, formats=zxingcpp.BarcodeFormat.DataMatrix, is_pure=True)
    return code.text


def test_every_size_is_module_for_module_what_another_encoder_gives():
    """A decoder would correct a few wrong modules. In this text, no encoding is shorter than ASCII."""
    for side, (most, _) in SYMBOLS.items():
        for text in (("a-B_" * 50)[:length] for length in (most, most - 1)):
            other = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.DataMatrix, force_square=True)
            own = Image.frombytes("1", (side, side), bytes.fromhex(symbol(text)[1])).convert("L")
            assert own.tobytes() == bytes(memoryview(other.to_image(add_quiet_zones=False)))


def test_ids_and_names_decode():
    rng = random.Random(1)
    texts = ["".join(rng.choices(ID_ALPHABET, k=6)) for _ in range(200)]
    texts += ["".join(rng.choices("0123456789abXY ._-:+", k=rng.randint(1, 174))) for _ in range(100)]
    assert [decoded(text) for text in texts] == texts
