// Counter-based random numbers: each is a function of a key and of its own place in the stream.

namespace strida::math::STRIDA_LANES {

/// The first two words of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The counter's four
/// words are those of `place`, then those of `attempt`.
template <Integers V>
V philox_words(V place, V attempt, V key) {
  constexpr int rounds = 10;
  constexpr uint32_t multipliers[] = {0xD2511F53, 0xCD9E8D57};
  constexpr uint32_t key_steps[] = {0x9E3779B9, 0xBB67AE85};
  using Word = decltype(low_word(key));
  Word words[] = {low_word(place), high_word(place), low_word(attempt), high_word(attempt)};
  Word keys[] = {low_word(key), high_word(key)};
#pragma GCC unroll 10
  for (int round = 0; round < rounds; ++round) {
    const auto [first_low, first_high] = multiply_words(words[0], Word(multipliers[0]));
    const auto [second_low, second_high] = multiply_words(words[2], Word(multipliers[1]));
    words[0] = second_high ^ words[1] ^ keys[0];
    words[1] = second_low;
    words[2] = first_high ^ words[3] ^ keys[1];
    words[3] = first_low;
    keys[0] = keys[0] + key_steps[0];
    keys[1] = keys[1] + key_steps[1];
  }
  return join_words(words[0], words[1]);
}

/// 64 random bits.
template <Integers V>
V random_bits(V place, V key) {
  return bits_of(philox_words(as_unsigned(place), Unsigned<V>(0), as_unsigned(key)));
}

/// From 0 to `largest`, which is taken as unsigned, with no bias. This is Lemire's method: scale
/// the bits, and draw again in the few cases that would favor some results.
template <Integers V>
V random_up_to(V place, V key, V largest) {
  using U = Unsigned<V>;
  const U count = as_unsigned(largest) + 1;
  U bits = as_unsigned(random_bits(place, key));
  const auto draw_until_fair = [&] {
    const U surplus = divide_down(-count, count).remainder;  // 2^64 % count
    U attempt = 0;
    const auto draw_again = [&] {
      attempt = attempt + 1;
      bits = philox_words(as_unsigned(place), attempt, as_unsigned(key));
    };
    repeat_while([&] { return bits * count < surplus; }, draw_again, bits, attempt);
  };
  rarely(bits * count < count, draw_until_fair, bits);
  return bits_of(select(count == 0, bits, multiply_high(bits, count)));
}

/// A standard normal number, from a random int64 that was cast to a float. Its sign picks the side
/// and its size the chance of lying further out, so the tails use all 63 bits.
template <Floats V>
V normal_from_bits(V bits) {
  const V chance = opaque(max(abs(bits), 1) * two_to_the(-63));
  const V size = opaque(1 - chance) * erfinv_ratio(chance * opaque(2 - chance));
  return flip_sign(size * std::numbers::sqrt2, bits);
}

}  // namespace strida::math::STRIDA_LANES
