"""Writes src/math/constants.hpp: the polynomials and split constants of the elementary functions.

Run it with `./dev run python tools/fit_constants.py`.
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp

mp.mp.prec = 1400
OUTPUT = Path(__file__).resolve().parents[1] / "src/math/constants.hpp"
FITTING_BITS = 300
TOLERANCE = 0.25  # The most that a polynomial adds to a result's error, in ULP.
MARGIN = 1.01  # A reduced argument may land a little outside its interval.
SAMPLES = 200

Function = Callable[[mp.mpf], mp.mpf]


@dataclass(frozen=True)
class Format:
    digits: int
    width: int
    max_exponent: int


FLOAT32, FLOAT64 = Format(24, 32, 128), Format(53, 64, 1024)


@dataclass(frozen=True)
class Series:
    name: str
    comment: str
    function: Function
    interval: tuple[float, float] | Callable[[Format], tuple[float, float]]
    weight: Function  # How far the result moves, relatively, when the polynomial is off by 1.
    amplified: bool = False  # By as much as the logarithm of the largest float.
    uneven: bool = False  # The weight varies so much that the fit should follow it.
    digits: int | None = None  # For an estimate, which needs fewer than a float has.


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def odd_series(name: str, function: Function, end: float) -> Series:
    return Series(
        f"{name}_series",
        f"{name}(x) = x + x^3 P(x^2) for |x| <= {end:.3g}.",
        of_square(lambda x: (function(x) - x) / x**3),
        (0, end**2),
        of_square(lambda x: x**3 / function(x)),
    )


EXP_END = float(mp.ln2 / 2) * MARGIN
LOG_END = float((mp.sqrt(2) - 1) / (mp.sqrt(2) + 1))
ANGLE_END = float(mp.pi / 4) * MARGIN
ERFC_MIDPOINT = 3
ERFINV_TAIL_START = 6.25
ERFINV_TAIL_CENTER = 4.5
ERFINV_TAIL_END = 6.6  # Just past the root of -log(1 - x^2) for x = 1 - 2^-63.


def erf_saturation(form: Format) -> float:
    return 4 if form == FLOAT32 else 6


def erfc_underflow(form: Format) -> float:
    return 10.25 if form == FLOAT32 else 27.5


def erfc_excess(t: mp.mpf) -> mp.mpf:
    u = t + 0.5
    x = ERFC_MIDPOINT * u / (1 - u)
    return (mp.erfc(x) * mp.exp(x**2) * (1 + 2 * x) - 1) / u


def erfinv_ratio(depth: mp.mpf) -> mp.mpf:
    x = mp.sqrt(-mp.expm1(-depth))
    return mp.erfinv(x) / x


SERIES = [
    Series(
        "exp_series",
        "exp(x) = 1 + x + x^2 P(x) for |x| <= log(2) / 2.",
        lambda x: mp.hyp1f1(1, 3, x) / 2,
        (-EXP_END, EXP_END),
        lambda x: x**2 / mp.exp(x),
    ),
    Series(
        "log_series",
        f"log((1 + x) / (1 - x)) = 2 x + x^3 P(x^2) for |x| <= {LOG_END:.3g}.",
        of_square(lambda x: 2 * (mp.atanh(x) - x) / x**3),
        (0, LOG_END**2),
        lambda z: z / 2,
    ),
    Series(
        "precise_log_series",
        "The same logarithm as 2 x + 2/3 x^3 + x^5 P(x^2), with the extra digits that pow needs.",
        of_square(lambda x: 2 * (mp.atanh(x) - x - x**3 / 3) / x**5),
        (0, LOG_END**2),
        lambda z: z**2 / 2,
        amplified=True,
    ),
    Series(
        "cos_series",
        f"cos(x) = 1 + x^2 P(x^2) for |x| <= {ANGLE_END:.3g}.",
        of_square(lambda x: (mp.cos(x) - 1) / x**2),
        (0, ANGLE_END**2),
        lambda z: z,
    ),
    odd_series("sin", mp.sin, ANGLE_END),
    odd_series("tan", mp.tan, ANGLE_END),
    odd_series("asin", mp.asin, 0.5),
    odd_series("atan", mp.atan, 1),
    Series(
        "inverse_cbrt_estimate",
        "Roughly x^(-1/3), from 1/2 to 4.",
        lambda x: 1 / mp.cbrt(x),
        (0.5, 4),
        mp.cbrt,
        digits=7,
    ),
    Series(
        "erf_series",
        "erf(x) = 1 - exp(-x - x P(x)) up to `erf_saturation`.",
        lambda x: -mp.log(mp.erfc(x)) / x - 1,
        lambda form: (0, erf_saturation(form)),
        lambda x: x * mp.erfc(x) / mp.erf(x),
        uneven=True,
    ),
    Series(
        "erfc_series",
        "erfc(x) = exp(-x^2) (1 + u P(u - 1/2)) / (1 + 2 x) for u = x / (x + erfc_midpoint).",
        erfc_excess,
        lambda form: (-0.5, 0.5 - ERFC_MIDPOINT / (erfc_underflow(form) + ERFC_MIDPOINT)),
        lambda t: t + 0.5,
        uneven=True,
    ),
    Series(
        "erfinv_series",
        "erfinv(x) = x P(w - erfinv_tail_start / 2) for w = -log(1 - x^2) up to that start.",
        lambda t: erfinv_ratio(t + ERFINV_TAIL_START / 2),
        (-ERFINV_TAIL_START / 2, ERFINV_TAIL_START / 2),
        lambda _: 1,
    ),
    Series(
        "erfinv_tail_series",
        "erfinv(x) = x P(sqrt(w) - erfinv_tail_center) from there until 1 - x is 2^-63.",
        lambda t: erfinv_ratio((t + ERFINV_TAIL_CENTER) ** 2),
        (ERFINV_TAIL_START**0.5 - ERFINV_TAIL_CENTER, ERFINV_TAIL_END - ERFINV_TAIL_CENTER),
        lambda t: 1 / (t + ERFINV_TAIL_CENTER),
    ),
]


def rounded(value: mp.mpf, bits: int) -> mp.mpf:
    with mp.workprec(bits):
        return +value


def weighted_fit(series: Series, interval: tuple[float, float], terms: int) -> list[mp.mpf]:
    """Least squares of the weighted error at Chebyshev's points, which is nearly minimax."""
    start, end = interval
    count = 2 * terms
    points = [start + (end - start) * mp.sinpi((i + 0.5) / count / 2) ** 2 for i in range(count)]
    weighted = [(x, series.weight(x)) for x in points]
    powers = mp.matrix([[w * x**power for power in range(terms)] for x, w in weighted])
    return list(mp.qr_solve(powers, mp.matrix([w * series.function(x) for x, w in weighted]))[0])


def fit(series: Series, form: Format) -> list[mp.mpf]:
    """The shortest fit within the tolerance, lowest power first."""
    digits = series.digits or form.digits
    allowed = TOLERANCE * 2.0**-digits / (form.max_exponent if series.amplified else 1)
    interval = series.interval(form) if callable(series.interval) else series.interval
    with mp.workprec(FITTING_BITS):
        points = mp.linspace(*interval, SAMPLES)[1:]
        targets = [(x, series.function(x), series.weight(x)) for x in points]
        for terms in range(2, form.digits):
            if series.uneven:
                found = weighted_fit(series, interval, terms)
            else:
                found = mp.chebyfit(series.function, interval, terms, asc=True)
            if all(abs(mp.polyval(found, x, asc=True) - y) * w < allowed for x, y, w in targets):
                return [rounded(coefficient, form.digits) for coefficient in found]
    raise ArithmeticError(f"{series.name} does not converge")


def split(value: mp.mpf, widths: list[int]) -> list[mp.mpf]:
    """Numbers of so many significant bits whose sum is nearest to `value`."""
    pieces: list[mp.mpf] = []
    for bits in widths:
        pieces.append(rounded(value - sum(pieces), bits))
    return pieces


def split_for_exponents(value: mp.mpf, form: Format) -> list[mp.mpf]:
    """Two positive pieces. The first times any exponent is exact."""
    scale = 2 ** (form.digits - form.max_exponent.bit_length())
    head = mp.floor(value * scale) / scale
    return [head, rounded(value - head, form.digits)]


def two_over_pi_words(form: Format) -> str:
    count = (form.max_exponent - form.digits - 2) // form.width + 5
    bits = int(2 / mp.pi * 2 ** (form.width * (count - 1)))
    words = [bits >> (form.width * place) & (2**form.width - 1) for place in reversed(range(count))]
    return f"std::array<uint{form.width}_t, {count}>{{{', '.join(map(hex, words))}}}"


def floats(numbers: Callable[[Format], list[mp.mpf]]) -> Callable[[Format], str]:
    def literal(number: mp.mpf, form: Format) -> str:
        return f"{float(number):.8e}f" if form == FLOAT32 else f"{float(number):.16e}"

    return lambda form: f"std::array{{{', '.join(literal(x, form) for x in numbers(form))}}}"


def declare(name: str, comment: str, value: Callable[[Format], str]) -> str:
    return (
        f"/// {comment}\ntemplate <class T>\n"
        f"inline constexpr auto {name} = by_precision<T>({value(FLOAT32)}, {value(FLOAT64)});\n"
    )


def declare_series(series: Series) -> str:
    return declare(series.name, series.comment, floats(lambda form: fit(series, form)))


def declare_number(name: str, comment: str, value: float | Callable[[Format], float]) -> str:
    return declare(
        name, comment, lambda form: str(float(value(form) if callable(value) else value))
    )


def declarations() -> list[str]:
    return [
        *map(declare_series, SERIES),
        declare_number("erf_saturation", "From here erf rounds to 1.", erf_saturation),
        declare_number("erfc_underflow", "From here erfc rounds to 0.", erfc_underflow),
        declare_number("erfc_midpoint", "See `erfc_series`.", ERFC_MIDPOINT),
        declare_number("erfinv_tail_start", "See `erfinv_series`.", ERFINV_TAIL_START),
        declare_number("erfinv_tail_center", "See `erfinv_tail_series`.", ERFINV_TAIL_CENTER),
        declare(
            "ln2_pieces",
            "Both are positive, and the first times any exponent is exact.",
            floats(lambda form: split_for_exponents(mp.ln2, form)),
        ),
        declare(
            "log10_of_2_pieces",
            "As `ln2_pieces`.",
            floats(lambda form: split_for_exponents(mp.log10(2), form)),
        ),
        declare(
            "two_thirds_pieces",
            "The nearest float, and what it leaves over.",
            floats(lambda form: split(mp.mpf(2) / 3, [form.digits] * 2)),
        ),
        declare(
            "half_pi_pieces",
            "Each is the float nearest to what those before it leave over.",
            floats(lambda form: split(mp.pi / 2, [form.digits] * 3)),
        ),
        declare(
            "half_pi_short_pieces",
            "All but the last have half a float's digits, for exact products without an fma.",
            floats(lambda form: split(mp.pi / 2, [form.digits // 2] * 3 + [form.digits])),
        ),
        declare(
            "two_over_pi_words",
            "The binary digits of 2 / pi. The point comes after the first word.",
            two_over_pi_words,
        ),
    ]


def main() -> None:
    parts = [
        "// Written by tools/fit_constants.py. Polynomials have their lowest power first.\n",
        "#pragma once\n",
        "#include <array>\n#include <cstdint>\n",
        '#include "math/format.hpp"\n',
        "namespace strida::math {\n",
        *declarations(),
        "}  // namespace strida::math\n",
    ]
    OUTPUT.write_text("\n".join(parts))
    subprocess.run(["clang-format", "-i", OUTPUT], check=True)


if __name__ == "__main__":
    main()
