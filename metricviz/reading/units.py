"""The units that can be turned into each other, and the endings that scale a number."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

CURRENCY = (
    r"(?:US|R|A|C|CA|AU|NZ|HK)?\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|Rs\.?|kr\.?|zł|Kč"
)

_PREFIXES = {"n": 1e-9, "µ": 1e-6, "m": 1e-3, "": 1, "h": 1e2, "k": 1e3, "M": 1e6, "G": 1e9}
# For each quantity: each unit's size and its names, of which the first is the usual one.
_QUANTITIES = [
    "1e-9 nm, 1e-6 µm μm um, 1e-3 mm, 1e-2 cm, 1 m metre meter, 1e3 km kilometre kilometer,"
    "0.0254 in inch inches \" '', 0.3048 ft foot feet ', 0.9144 yd yard, 1609.344 mi mile",
    "1e-9 ns, 1e-6 µs μs us, 1e-3 ms msec, 1 s sec second, 60 min m minute, 3600 h hr hour,"
    "86400 day d, 604800 week w wk, 2629800 month mo mth, 31557600 year y yr",
    "1e-9 ng, 1e-6 µg μg ug mcg, 1e-3 mg, 1 g gm gram, 1e3 kg kilo kilogram, 1e6 t tonne,"
    "28.349523125 oz ounce, 453.59237 lb pound, 6350.29318 st stone",
    "1e-3 µl μl ul, 1 ml cc, 10 cl, 100 dl, 1e3 l litre liter ltr",
    "1 B byte, 1e3 KB K, 1e6 MB M, 1e9 GB G, 1e12 TB T,"
    f"{2**10} KiB, {2**20} MiB, {2**30} GiB, {2**40} TiB",
    "1 m² m2 sqm, 1e4 ha hectare, 1e6 km² km2,"
    "0.09290304 ft² ft2 sqft, 0.83612736 yd² sqyd, 4046.8564224 acre",
    "1 km/h kmh kph, 1.609344 mph, 3.6 m/s, 1.852 kn knot",
    *("1 $ USD US$", "1 € EUR", "1 £ GBP", "1 ₹ INR Rs"),
    *(
        ",".join(f"{size} {prefix}{unit}" for prefix, size in _PREFIXES.items())
        for unit in ("W", "Wh", "Hz", "V", "A", "Ah", "Pa", "J", "cal", "bps")
    ),
]
# By each name as it is written and, unless another unit is written so, in lower case.
_UNITS = [
    {
        spell(name): (names[0], float(size))
        for spell in (str.lower, str)
        for size, *names in map(str.split, quantity.split(","))
        for name in names
    }
    for quantity in _QUANTITIES
]

_SCALES = {"k": 1e3, "thousand": 1e3, "lakh": 1e5, "lac": 1e5, "cr": 1e7, "crore": 1e7}
_SCALES |= dict.fromkeys(["m", "mn", "mio", "million"], 1e6) | {"t": 1e12, "trillion": 1e12}
_SCALES |= dict.fromkeys(["b", "bn", "billion"], 1e9)
_SCALE = re.compile(rf" ?(?ai:({'|'.join(_SCALES)})(?:(?<=\w\w)s)?)(?![\w/])\.?")


def split_scale(suffix: str, currency: str, scaled: bool) -> tuple[float, str]:
    """The factor in a suffix such as "k miles", and the unit that is left.

    5m may be metres, 221B a house and 300 K a temperature. So those count as factors only after a
    currency, or in a column that is `scaled`.
    """
    found = _SCALE.match(suffix)
    if found and (scaled or currency or found[0] in ("k", "K", "M") or len(found[1]) > 1):
        return _SCALES[found[1].lower()], currency + suffix[found.end() :].strip()
    return 1.0, currency + suffix.strip()


@lru_cache(1_000)
def ratio(unit: str, other: str) -> float:
    """How many of the `other` make one `unit`. NaN if they measure different things."""
    if found := _of_one_quantity([unit, other]):
        return found[0][1] / found[1][1]
    return 1.0 if _keys(unit)[-1] == _keys(other)[-1] else math.nan


def smallest(units: Sequence[str]) -> str:
    """Of units of one quantity, under its usual name: beside hours, "m" is "min"."""
    found = _of_one_quantity(units) if len(units) > 1 else None
    return min(found, key=lambda unit: unit[1])[0] if found else units[0]


def total(parts: Sequence[tuple[str, str]]) -> tuple[float, str] | None:
    """Amounts in ever smaller units, added up in the last. 5'11 and 1h30 leave that one out."""
    units = [unit or {"'": "in", "ft": "in", "h": "min"}.get(parts[0][1], "") for _, unit in parts]
    found = _of_one_quantity(units) if len(parts) > 1 else None
    sizes = [size for _, size in found or ()]
    if not found or sizes != sorted(set(sizes), reverse=True):
        return None
    whole = sum(float(amount) * size for (amount, _), size in zip(parts, sizes, strict=True))
    return round(whole / sizes[-1], 9), found[-1][0]


def _of_one_quantity(names: Sequence[str]) -> list[tuple[str, float]] | None:
    found = ([unit for name in names if (unit := _find(name, units))] for units in _UNITS)
    return next((units for units in found if len(units) == len(names)), None)


def _find(name: str, units: dict[str, tuple[str, float]]) -> tuple[str, float] | None:
    return next((units[key] for key in _keys(name) if key in units), None)


@lru_cache(1_000)
def _keys(unit: str) -> tuple[str, str, str]:
    """As written, in lower case, and without the ending of a plural or of 1st, 2nd and 3rd."""
    plain = unit.replace(" ", "").replace(".", "")
    return plain, plain.lower(), re.sub(r"(?<=\w\w)s$|^(?:st|nd|rd)(?=$)|^th$", "", plain.lower())
