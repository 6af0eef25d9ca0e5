// Counter-based random numbers: each is a function of a key and of its own place in the stream.

namespace strida::math::STRIDA_LANES {

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), with its words joined in twos.
template <Integers V>
std::array<V, 2> philox(V counter_low, V counter_high, V key) {
  constexpr int rounds = 10;
  constexpr uint32_t multipliers[] = {0xD2511F53, 0xCD9E8D57};
  constexpr uint32_t key_steps[] = {0x9E3779B9, 0xBB67AE85};
  using Word = decltype(low_word(key));
  Word words[] = {low_word(counter_low), high_word(counter_low), low_word(counter_high),
                  high_word(counter_high)};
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
  return {join_words(words[0], words[1]), join_words(words[2], words[3])};
}

/// One block of Philox serves an even place and the next.
template <Integers V>
std::array<Unsigned<V>, 2> block_at(V place, V key) {
  return philox(as_unsigned(place) >> 1, Unsigned<V>(0), as_unsigned(key));
}

template <Integers V>
V share_of(const std::array<Unsigned<V>, 2>& block, V place) {
  return bits_of(select((place & 1) == 0, block[0], block[1]));
}

/// 64 random bits.
template <Integers V>
V random_bits(V place, V key) {
  return share_of(block_at(place, key), place);
}

/// The same for any two places, but at half the cost where they share a block.
template <Integers V>
std::array<V, 2> random_bits_of_pair(V first, V second, V key) {
  const std::array<Unsigned<V>, 2> block = block_at(first, key);
  V second_bits = share_of(block, second);
  rarely((first ^ second) != 1, [&] { second_bits = random_bits(second, key); }, second_bits);
  return {share_of(block, first), second_bits};
}

/// From 0 to `largest`, which is taken as unsigned, with no bias. This is Lemire's method: scale
/// the bits of `place`, and draw again in the few cases that would favor some results. The refused
/// bits are the key of those further draws.
template <Integers V>
V random_up_to(V largest, V place, V first_bits) {
  using U = Unsigned<V>;
  const U count = as_unsigned(largest) + 1;
  U bits = as_unsigned(first_bits);
  const auto draw_until_fair = [&] {
    const U surplus = divide_down(-count, count).remainder;  // 2^64 % count
    U attempt = 0;
    const auto draw_again = [&] {
      attempt = attempt + 1;
      bits = philox(as_unsigned(place), attempt, as_unsigned(first_bits))[0];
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
