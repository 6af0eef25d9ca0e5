"""Narrow floats, single elementwise functions, and random draws."""

from collections.abc import Iterator
from typing import Any

from case import ROUNDING, SOME, Case, floats, keys
from inputs import Input

# Some peers skip the rounding between two steps on narrow floats.
NARROW_ROUNDING = 2e-2


def narrow_cases(size: int) -> Iterator[Case]:
    for dtype in ("float16", "bfloat16", "float8_e4m3fn"):
        narrow = (Input("normal", (size,), dtype),)
        yield Case("narrow", f"to {dtype}", (floats(size),), lambda xp, x, to=dtype: xp.cast(x, to))
        yield Case("narrow", f"from {dtype}", narrow, lambda xp, x: xp.cast(x, "float32"))
    for dtype in ("float16", "bfloat16"):
        pair = (Input("normal", (size,), dtype), Input("second normal", (size,), dtype))
        yield Case("narrow", f"{dtype} add", pair, lambda xp, a, b: a + b)
        yield Case(
            "narrow", f"{dtype} a * b + a", pair, lambda xp, a, b: a * b + a, NARROW_ROUNDING
        )


def function_cases(size: int) -> Iterator[Case]:
    x = (floats(size),)
    for name in ("exp2", "cbrt", "erf", "erfc"):
        yield Case("function", name, x, lambda xp, x, name=name: xp.named(name)(x), ROUNDING)
    positive = (Input("skewed", (size,), "float32"),)
    yield Case("function", "rsqrt", positive, lambda xp, x: xp.inverse_root(x + 1), ROUNDING)


def random_cases(size: int) -> Iterator[Case]:
    def option_price(xp: Any, seed: Any) -> Any:
        price = 100 * xp.exp(0.03 + 0.2 * xp.draw_normal(seed, size, "float32"))
        return xp.mean(xp.clip(price - 105, 0, None))

    seed = (keys("few", 1),)
    for dtype in ("float32", "float64"):
        yield Case(
            "random",
            f"uniform {dtype}",
            seed,
            lambda xp, seed, of=dtype: xp.draw_uniform(seed, size, of),
        )
        yield Case(
            "random",
            f"normal {dtype}",
            seed,
            lambda xp, seed, of=dtype: xp.draw_normal(seed, size, of),
        )
    yield Case("random", "integers", seed, lambda xp, seed: xp.draw_integers(seed, size, SOME))
    yield Case("random", "option price", seed, option_price)
