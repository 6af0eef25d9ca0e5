// The trigonometric functions and their inverses.

namespace strida::math::STRIDA_LANES {

template <Floats V>
V sine_of(Angle<V> angle) {
  const V square = angle.rest * angle.rest;
  const V sine = odd_polynomial(angle.rest, sin_series<Number<V>>);
  const V cosine = fma(square, polynomial(square, cos_series<Number<V>>), 1);
  const V half_turn_as_sign = reinterpret<V>(angle.quarter_turns << (width<V> - 2));
  return flip_sign(select((angle.quarter_turns & 1) == 0, sine, cosine), half_turn_as_sign);
}

template <Floats V>
V sin(V x) {
  return flip_sign(sine_of(reduce_angle(x)), x);
}

template <Floats V>
V cos(V x) {
  const Angle<V> angle = reduce_angle(x);
  return sine_of(Angle<V>{angle.quarter_turns + 1, angle.rest});
}

template <Floats V>
V tan(V x) {
  const Angle<V> angle = reduce_angle(x);
  const V tangent = odd_polynomial(angle.rest, tan_series<Number<V>>);
  return flip_sign(select((angle.quarter_turns & 1) == 0, tangent, divide(V(-1), tangent)), x);
}

/// turns * pi/2 + angle, for 0, 1 or 2 turns.
template <Floats V>
V add_quarter_turns(V turns, V angle) {
  constexpr auto half_pi = half_pi_pieces<Number<V>>;
  return add_multiple(turns, {half_pi[0], half_pi[1]}, opaque(angle));
}

/// asin(|x|), or acos(|x|) where `is_steep`, which is past 1/2.
template <Floats V>
V smaller_arc(V x, MaskOf<V> is_steep) {
  // acos(x) = 2 asin(sqrt((1 - x) / 2))
  const V square = select(is_steep, fma(abs(x), -0.5, 0.5), x * x);
  const V sine = select(is_steep, 2 * sqrt(square), abs(x));
  return fma(sine * square, polynomial(square, asin_series<Number<V>>), sine);
}

template <Floats V>
V asin(V x) {
  const auto is_steep = abs(x) > 0.5;
  const V arc = smaller_arc(x, is_steep);
  return copysign(select(is_steep, add_quarter_turns(V(1), -arc), arc), x);
}

template <Floats V>
V acos(V x) {
  const auto is_steep = abs(x) > 0.5;
  const V arc = copysign(smaller_arc(x, is_steep), x);
  const V turns = select(is_steep, 1 - copysign(V(1), x), 1);
  return add_quarter_turns(turns, select(is_steep, arc, -arc));
}

/// For a slope from 0 to 1. A diagonal gives the float nearest to pi/4.
template <Floats V>
V shallow_atan(V slope) {
  const auto is_diagonal = bits_of(slope) == pattern<V>(1);
  return select(is_diagonal, std::numbers::pi / 4, odd_polynomial(slope, atan_series<Number<V>>));
}

template <Floats V>
V atan(V x) {
  const auto is_steep = abs(x) > 1;
  const V angle = shallow_atan(select(is_steep, reciprocal(abs(x)), abs(x)));
  return copysign(select(is_steep, add_quarter_turns(V(1), -angle), angle), x);
}

template <Floats V>
V atan2(V y, V x) {
  const V shorter = min(abs(y), abs(x));
  const V longer = max(abs(y), abs(x));
  const V if_equal = select(longer == 0, V(0), 1);  // 0 / 0 and inf / inf would be NaN.
  const V angle = shallow_atan(select(shorter == longer, if_equal, divide(shorter, longer)));
  const auto is_steep = abs(y) > abs(x);
  const V turns = select(is_steep, 1, 1 - copysign(V(1), x));
  const V from_axis = flip_sign(select(is_steep, -angle, angle), x);
  return propagate_nan(y, x, copysign(add_quarter_turns(turns, from_axis), y));
}

}  // namespace strida::math::STRIDA_LANES
