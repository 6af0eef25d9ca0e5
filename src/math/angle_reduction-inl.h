// Taking whole quarter turns off an angle of any size, with no loss of digits.

namespace strida::math::STRIDA_LANES {

/// quarter_turns * pi/2 + rest, with |rest| <= pi/4. Only the last two bits of the turns count.
template <Floats V>
struct Angle {
  Signed<V> quarter_turns;
  V rest;
};

/// Three words of the digits of 2/pi, from bit `start` of `two_over_pi_words` on.
template <Floats V>
std::array<Unsigned<V>, 3> two_over_pi_window(Unsigned<V> start) {
  using Word = Unsigned<V>;
  constexpr auto& table = two_over_pi_words<Number<V>>;
  // Selects stand in for a gather, since a table costs some GPUs time even when it is not read.
  Word words[] = {table[0], table[1], table[2], table[3]};
  for (size_t first = 1; first + std::size(words) <= table.size(); ++first) {
    const auto reached = bits_of(start) >= first * width<V>;
    for (size_t i = 0; i < std::size(words); ++i) {
      words[i] = select(reached, table[first + i], words[i]);
    }
  }
  const Word offset = start & (width<V> - 1);
  const auto straddle = [&](int i) {
    return (words[i] << offset) | ((words[i + 1] >> 1) >> (width<V> - 1 - offset));
  };
  return {straddle(0), straddle(1), straddle(2)};
}

/// In radians, a signed fraction of a quarter turn that fills two words.
template <Floats V>
V fraction_to_radians(Unsigned<V> high, Unsigned<V> low) {
  constexpr int half = width<V> / 2;  // Half a word converts exactly.
  constexpr auto lower = Limits<Unsigned<V>>::max() >> half;
  constexpr double step = two_to_the(-half);
  const auto part = [](auto digits, double unit) {
    return DoubleWord<V>{opaque(convert<Number<V>>(bits_of(digits)) * unit), 0};
  };
  const DoubleWord<V> turns = part(bits_of(high) >> half, step) + part(high & lower, step * step) +
                              part(low >> half, step * step * step) +
                              part(low & lower, step * step * step * step);
  constexpr auto half_pi = half_pi_pieces<Number<V>>;
  const DoubleWord<V> radians = turns * DoubleWord<V>{half_pi[0], half_pi[1]};
  return radians.high + radians.low;
}

/// Payne and Hanek's method: multiplies by only those digits of 2/pi that give neither whole turns
/// nor a negligible fraction.
template <Floats V>
Angle<V> reduce_huge_angle(V x) {
  using Word = Unsigned<V>;
  constexpr auto leading_one = pattern<V>(Limits<V>::min());
  const Word significand = (as_unsigned(x) & (leading_one - 1)) | leading_one;
  const Word last_place =
      (as_unsigned(x) >> fraction_bits<V>)-(exponent_bias<V> + fraction_bits<V>);
  const std::array<Word, 3> window = two_over_pi_window<V>(last_place + (width<V> - 2));

  // The top two words of the product: two bits of quarter turns, then the fraction.
  const Word carried = multiply_high(significand, window[2]);
  const Word low = significand * window[1] + carried;
  const Word high = significand * window[0] + multiply_high(significand, window[1]) +
                    select(low < carried, Word(1), 0);

  const Word nearest_turns = ((high >> (width<V> - 3)) + 1) >> 1;
  const V rest = fraction_to_radians<V>((high << 2) | (low >> (width<V> - 2)), low << 2);
  return {bits_of(nearest_turns), select(isfinite(x), rest, not_a_number<V>)};
}

/// x - turns * (the sum of the pieces from `first` on), a piece at a time.
template <size_t first = 0, Floats V, size_t count>
V subtract_turns(V x, V turns, const std::array<Number<V>, count>& pieces) {
  if constexpr (first == count) {
    return x;
  } else {
    return subtract_turns<first + 1>(opaque(fma(turns, -pieces[first], x)), turns, pieces);
  }
}

/// Of |x|.
template <Floats V>
Angle<V> reduce_angle(V x) {
  using T = Number<V>;
  // How far the pieces of pi/2 keep every digit of the rest.
  const double limit =
      has_fused_multiply_add() ? by_precision<T>(1e5, 1e12) : by_precision<T>(6e3, 1e6);
  const V size = abs(x);
  const Whole<V> turns = round_product(size, 2 / std::numbers::pi);
  Angle<V> angle{turns.as_integer,
                 has_fused_multiply_add()
                     ? subtract_turns(size, turns.as_float, half_pi_pieces<T>)
                     : subtract_turns(size, turns.as_float, half_pi_short_pieces<T>)};
  const auto huge = [&] { angle = reduce_huge_angle(reinterpret<V>(magnitude_bits(x))); };
  rarely(is_beyond(x, limit), huge, angle.quarter_turns, angle.rest);
  return angle;
}

}  // namespace strida::math::STRIDA_LANES
