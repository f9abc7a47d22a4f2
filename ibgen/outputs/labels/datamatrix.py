"""Square Data Matrix (ECC 200) symbols of ASCII text, as one-bit images.

Both the check words and the placement are linear over bits. So a symbol is the XOR of one stored picture for
each codeword, which is many times faster than encoding each id anew.
"""

import re
from collections.abc import Iterator
from functools import cache, reduce
from operator import getitem, xor

#: By side: how many data codewords a symbol holds, and how many check words it has.
SYMBOLS = {
    10: (3, 5),
    12: (5, 7),
    14: (8, 10),
    16: (12, 12),
    18: (18, 14),
    20: (22, 18),
    22: (30, 20),
    24: (36, 24),
    26: (44, 28),
    32: (62, 36),
    36: (86, 42),
    40: (114, 48),
    44: (144, 56),
    48: (174, 68),
}
#: From this side on, a symbol has four regions.
_DIVIDED = 32
_FIELD_POLYNOMIAL = 0x12D
_FIRST_PAD = 129
_FIRST_PAIR = 130
_DIGIT_PAIR = re.compile(rb"[0-9]{2}")
_PLUS_ONE = bytes(range(1, 256)) + b"\0"
#: A codeword's eight modules from its lower right one, as rows and columns, highest bit first.
_SHAPE = ((-2, -2), (-2, -1), (-1, -2), (-1, -1), (-1, 0), (0, -2), (0, -1), (0, 0))

_Module = tuple[int, int]


def symbol(text: str) -> tuple[int, str]:
    """The side, and the rows in hex, each filled up to whole bytes. A dark module is 0."""
    # A character's codeword is its code plus one, and two digits share one.
    words = _DIGIT_PAIR.sub(_pair, text.encode("ascii")).translate(_PLUS_ONE)
    side, blank, pictures = _start(len(words))
    return side, reduce(xor, map(getitem, pictures, words), blank).to_bytes(side * _row_bytes(side)).hex()


def _pair(digits: re.Match[bytes]) -> bytes:
    return bytes([_FIRST_PAIR - 1 + int(digits[0])])


def _row_bytes(side: int) -> int:
    return (side + 7) // 8


class _Pictures(dict[int, int]):
    """What each value of one data codeword adds to a symbol: its modules, and those of its check words."""

    def __init__(self, side: int, position: int) -> None:
        self._side = side
        self._position = position

    def __missing__(self, value: int) -> int:
        if value & (value - 1):
            lowest = value & -value
            picture = self[lowest] ^ self[value ^ lowest]
        else:
            modules = _codeword_bits(self._side)
            checks = (_times(value, word) for word in _unit_checks(self._side)[self._position])
            words = [(self._position, value), *enumerate(checks, SYMBOLS[self._side][0])]
            picture = sum(bit for at, word in words for n, bit in enumerate(modules[at]) if word & 128 >> n)
        self[value] = picture
        return picture


@cache
def _pictures(side: int) -> list[_Pictures]:
    return [_Pictures(side, position) for position in range(SYMBOLS[side][0])]


@cache
def _start(count: int) -> tuple[int, int, list[_Pictures]]:
    """The smallest symbol for so many codewords, its picture with only borders and padding, and the rest."""
    side = next(side for side, (most, _) in SYMBOLS.items() if count <= most)
    pictures = _pictures(side)
    blank = (1 << 8 * side * _row_bytes(side)) - 1 - sum(_bit(side, module) for module in _fixed_dark(side))
    for position in range(count, len(pictures)):
        scrambled = (_FIRST_PAD + 149 * (position + 1) % 253) % 254 + 1
        blank ^= pictures[position][_FIRST_PAD if position == count else scrambled]
    return side, blank, pictures


def _times(a: int, b: int) -> int:
    """The product in the code's field of 256."""
    product = 0
    while a:
        if a & 1:
            product ^= b
        a >>= 1
        b = b << 1 ^ (_FIELD_POLYNOMIAL if b & 128 else 0)
    return product


@cache
def _unit_checks(side: int) -> list[list[int]]:
    """The Reed-Solomon check words of data that is 1 at each position in turn, and 0 elsewhere."""
    data, checks = SYMBOLS[side]
    generator, root = [1], 1
    for _ in range(checks):
        root = _times(2, root)
        generator = [a ^ _times(root, b) for a, b in zip([*generator, 0], [0, *generator], strict=True)]
    remainders = [generator[1:]]
    while len(remainders) < data:
        carry, *rest = remainders[-1]
        remainders.append([a ^ _times(carry, b) for a, b in zip([*rest, 0], generator[1:], strict=True)])
    return remainders[::-1]


def _bit(side: int, module: _Module) -> int:
    row, column = module
    return 1 << (side - row) * 8 * _row_bytes(side) - 1 - column


def _regions(side: int) -> tuple[int, int]:
    """How many regions lie along a side, and the side of one with its border."""
    count = 2 if side >= _DIVIDED else 1
    return count, side // count


def _fixed_dark(side: int) -> set[_Module]:
    """Each region's border: solid at the left and the foot, and alternating at the top and the right."""
    count, span = _regions(side)
    dark = set()
    for start in range(0, side, span):
        dark |= {(n, start) for n in range(side)} | {(start + span - 1, n) for n in range(side)}
        dark |= {(start, n) for n in range(0, side, 2)} | {(n, start + span - 1) for n in range(1, side, 2)}
    if (side - 2 * count) ** 2 % 8:
        dark |= {(side - 2, side - 2), (side - 3, side - 3)}  # in the corner that no codeword fills
    return dark


@cache
def _codeword_bits(side: int) -> list[list[int]]:
    count, span = _regions(side)
    inner = [n for n in range(side) if 0 < n % span < span - 1]
    return [
        [_bit(side, (inner[row], inner[column])) for row, column in modules]
        for modules in _placement(side - 2 * count)
    ]


def _placement(size: int) -> Iterator[list[_Module]]:
    """Each codeword's modules in the square without borders, along the standard's diagonal sweeps."""
    taken: set[_Module] = set()
    row, column, step = 4, 0, -2
    while row < size or column < size:
        if step < 0 and column == 0 and (corner := _corner(size, row)):
            taken.update(corner)
            yield corner
        while True:
            if 0 <= row < size and 0 <= column < size and (row, column) not in taken:
                modules = [_wrapped(size, row + down, column + across) for down, across in _SHAPE]
                taken.update(modules)
                yield modules
            row, column = row + step, column - step
            if (row < 0 or column >= size) if step < 0 else (row >= size or column < 0):
                break
        row, column = (row + 1, column + 3) if step < 0 else (row + 3, column + 1)
        step = -step


def _corner(size: int, row: int) -> list[_Module]:
    """The codeword that a sweep from this row of the left edge splits between two corners, if any."""
    if row == size:
        modules = [(-1, 0), (-1, 1), (-1, 2), (0, -2), (0, -1), (1, -1), (2, -1), (3, -1)]
    elif row == size - 2 and size % 4:
        modules = [(-3, 0), (-2, 0), (-1, 0), (0, -4), (0, -3), (0, -2), (0, -1), (1, -1)]
    else:
        modules = []
    return [(down % size, across % size) for down, across in modules]


def _wrapped(size: int, row: int, column: int) -> _Module:
    shift = 4 - (size + 4) % 8
    if row < 0:
        row, column = row + size, column + shift
    if column < 0:
        row, column = row + shift, column + size
    return row, column
