// The builder's operations against the host's arithmetic.

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "gpu_support.hpp"

namespace strida::gpu::testing {
namespace {

using Words = std::vector<uint32_t>;

/// One operation on the device, and the bits that it must give.
struct Check {
  const char* name;
  std::function<Value(Value, Value)> on_device;
  std::function<Bits(Bits, Bits)> on_host;
};

template <class T>
Bits bits_of(T value) {
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T, class Function>
auto host(Function function) {
  return [function](Bits a, Bits b) {
    T x, y;
    std::memcpy(&x, &a, sizeof x);
    std::memcpy(&y, &b, sizeof y);
    return bits_of(function(x, y));
  };
}

Value bits_of(Value value) {
  if (value.type() == Type::boolean) return convert(value, Type::u64);
  return convert(bitcast(value, is_wide(value.type()) ? Type::u64 : Type::u32), Type::u64);
}

/// The same expression of `a` and `b` on both sides.
#define BOTH(expression) EACH(expression, expression)
#define EACH(device_side, host_side)                                                              \
  Check {                                                                                         \
    #device_side, []([[maybe_unused]] Value a, [[maybe_unused]] Value b) { return device_side; }, \
        host<T>([]([[maybe_unused]] T a, [[maybe_unused]] T b) { return host_side; })             \
  }

/// Values near each power of two, and random ones of every length.
template <class T>
std::vector<T> awkward_integers() {
  std::mt19937_64 random(1);
  std::vector<T> values;
  for (size_t bit = 0; bit < 8 * sizeof(T); ++bit) {
    const Bits power = Bits{1} << bit;
    for (const Bits bits : {power, power - 1, -power, power + (power >> 24) + 1, random() >> bit}) {
      values.push_back(static_cast<T>(bits));
    }
  }
  return values;
}

class Builder : public OnEachRuntime {
 protected:
  /// Runs all the checks in one kernel, on every pair of values.
  template <class T>
  static void expect_agreement(const char* name, const std::vector<T>& values,
                               const std::vector<Check>& checks) {
    std::vector<Bits> bits;
    for (const T value : values) bits.push_back(bits_of(value));
    expect_agreement(name, dtype_of<T>, put(values), bits, checks);
  }

  static void expect_agreement(const char* name, DType dtype, const BufferRef& values,
                               const std::vector<Bits>& bits, const std::vector<Check>& checks) {
    const size_t count = bits.size();
    const BufferRef results = runtime().allocate(count * count * checks.size() * sizeof(Bits));
    Launch launch(runtime(), name);
    const Memory input = launch.input(*values, dtype);
    const Memory output = launch.output(*results, uint64);
    launch.run(count, 64, [&] {
      for_(thread_index(), count, 64, [&](Value other) {
        const Value a = input.load(group_index());
        const Value b = input.load(other);
        const Value first = (group_index() * count + other) * checks.size();
        for (size_t check = 0; check < checks.size(); ++check) {
          output.store(first + check, bits_of(checks[check].on_device(a, b)));
        }
      });
    });
    const std::vector<Bits> got = get<Bits>(results);
    for (size_t place = 0; place < got.size(); ++place) {
      const Check& check = checks[place % checks.size()];
      const Bits a = bits[place / checks.size() / count];
      const Bits b = bits[place / checks.size() % count];
      ASSERT_EQ(got[place], check.on_host(a, b))
          << check.name << " of " << to_string(dtype) << ' ' << a << ", " << b;
    }
  }

  template <class T>
  static void check_integers() {
    using Unsigned = std::make_unsigned_t<T>;
    static constexpr int top = 8 * sizeof(T) - 1;
    expect_agreement(
        "integers", awkward_integers<T>(),
        {EACH(a + b, Unsigned(a) + Unsigned(b)),
         EACH(a - b, Unsigned(a) - Unsigned(b)),
         EACH(a * b, Unsigned(a) * Unsigned(b)),
         EACH(-a, -Unsigned(a)),
         EACH(a / select((b == 0) | (b == -1), 7, b), a / (Unsigned(b) + 1 <= 1 ? 7 : b)),
         EACH(a % select((b == 0) | (b == -1), 7, b), a % (Unsigned(b) + 1 <= 1 ? 7 : b)),
         BOTH(a / 8),
         BOTH(a % 8),
         BOTH(a & b),
         BOTH(a | b),
         BOTH(a ^ b),
         BOTH(~a),
         BOTH(a << (b & top)),
         BOTH(a >> (b & top)),
         BOTH(a >> top),
         BOTH(a == b),
         BOTH(a != b),
         BOTH(a < b),
         BOTH(a <= b),
         BOTH(a > b),
         BOTH(a >= b),
         EACH(min(a, b), std::min(a, b)),
         EACH(max(a, b), std::max(a, b)),
         EACH(opaque(a), a),
         EACH(convert(a, Type::i32), int32_t(a)),
         EACH(convert(a, Type::u64), uint64_t(a)),
         EACH(convert(a, Type::i64), int64_t(a)),
         EACH(convert(a, Type::boolean), a != 0),
         EACH(convert(a, Type::f32), float(a)),
         EACH(convert(convert(a >> 1, Type::f32), a.type()), T(float(a >> 1)))});
  }

  template <class T>
  static void check_floats() {
    using Limits = std::numeric_limits<T>;
    expect_agreement<T>(
        "floats", {0.75, -1.25, 1.5, 2.5, -3.5, 1e-3, 12345.678, -1e9, 3e18},
        {BOTH(a + b), BOTH(a * b), BOTH(-a), BOTH(a < b), EACH(min(a, b), std::min(a, b)),
         EACH(abs(a), std::abs(a)), EACH(floor(a), std::floor(a)), EACH(ceil(a), std::ceil(a)),
         EACH(trunc(a), std::trunc(a)), EACH(round(a), std::nearbyint(a)),
         EACH(fma(a, 2, b), a * 2 + b), EACH(opaque(a + b) - a, (a + b) - a),
         EACH(convert(a, Type::i64), int64_t(a)), EACH(convert(a, Type::f32), float(a)),
         EACH(a * 0.1, a * T(0.1)),
         EACH(select(a < b, -Limits::infinity(), a), a < b ? -Limits::infinity() : a),
         EACH(constant(a.type(), Limits::quiet_NaN()), Limits::quiet_NaN()),
         EACH(constant(a.type(), -0.0), T(-0.0)),
         EACH(constant(a.type(), Limits::max()), Limits::max())});
  }

  /// Copies backwards within each run of `stored` elements, loading `loaded` at a time.
  static void check_copy(DType dtype, int loaded, int stored) {
    constexpr int count = 512;
    const int size = itemsize(dtype);
    std::vector<uint8_t> bytes(count * size);
    std::mt19937 random(2);
    for (uint8_t& byte : bytes)
      byte = random() % (dtype == bool_ ? 2 : is_floating(dtype) ? 100 : 256);
    const BufferRef source = put(bytes);
    const BufferRef copy = runtime().allocate(source->bytes());
    Launch launch(runtime(), "copy", loaded, stored);
    const Memory from = launch.input(*source, dtype);
    const Memory to = launch.output(*copy, dtype);
    launch.run(count / stored / 32, 32, [&] {
      const Value first = global_index() * stored;
      Values elements;
      for (int done = 0; done < stored; done += loaded) {
        for (const Value& element : from.load_vector(first + done, loaded))
          elements.insert(elements.begin(), element);
      }
      elements.back() = from.load(first);
      to.store_vector(first, elements);
    });
    std::vector<uint8_t> expected(bytes.size());
    for (int index = 0; index < count; ++index) {
      std::memcpy(&expected[index * size], &bytes[(index ^ (stored - 1)) * size], size);
    }
    EXPECT_EQ(get<uint8_t>(copy), expected) << to_string(dtype) << ' ' << loaded << ' ' << stored;
  }

  /// What `body` stores in `count` words that start as zeros.
  static Words run_on_words(const char* name, int count, int64_t groups, int threads,
                            const std::function<void(Memory)>& body) {
    const BufferRef words = runtime().allocate(count * sizeof(uint32_t));
    runtime().fill_with_zeros(*words);
    Launch launch(runtime(), name);
    const Memory memory = launch.output(*words, uint32);
    launch.run(groups, threads, [&] { body(memory); });
    return get<uint32_t>(words);
  }

  static void expect_rejection(const std::string& problem,
                               const std::function<void(Memory)>& body) {
    try {
      run_on_words("mistaken", 1, 1, 1, body);
      ADD_FAILURE() << "accepted: " << problem;
    } catch (const Error& error) {
      EXPECT_EQ(error.what(), "kernel mistaken: " + problem);
    }
  }
};
STRIDA_TEST_ON_EACH_RUNTIME(Builder);

TEST_P(Builder, IntegersMatchTheHost) {
  check_integers<int32_t>();
  check_integers<uint32_t>();
  check_integers<int64_t>();
  check_integers<uint64_t>();
}

TEST_P(Builder, FloatsMatchTheHost) {
  check_floats<float>();
  if (runtime().abilities().float64) check_floats<double>();
}

TEST_P(Builder, WordFunctionsMatchTheHost) {
  using T = uint32_t;
  expect_agreement(
      "words", awkward_integers<T>(),
      {EACH(multiply_high(a, b), T(Bits{a} * b >> 32)), EACH(count_ones(a), std::popcount(a)),
       EACH(leading_zeros(a), std::countl_zero(a)), EACH(trailing_zeros(a), std::countr_zero(a)),
       EACH(join_words(a, b), Bits{b} << 32 | a),
       EACH(high_word(join_words(a, b) + 1), b + (a == UINT32_MAX)),
       EACH(constant(Type::u32, UINT32_MAX) * 3 + 5, 2),
       EACH((a < b) ^ (a < 9), (a < b) != (a < 9)),
       EACH(constant_table({5, 6, 7}).load(a % 3), 5 + a % 3)});
}

TEST_P(Builder, NarrowLoadsExtendTheirSign) {
  using T = int16_t;
  expect_agreement("narrow", awkward_integers<T>(), {BOTH(a + b)});
}

TEST_P(Builder, ElementsOfEveryWidthMoveAloneAndInVectors) {
  for (const DType dtype : {bool_, int8, uint16, float32, int64}) {
    for (const auto& [loaded, stored] : {std::pair(1, 1), {2, 2}, {4, 16}, {16, 16}})
      check_copy(dtype, loaded, stored);
  }
}

TEST_P(Builder, ScalarsOfEveryKindAndNumberArrive) {
  for (const int padding : {0, 600}) {
    const BufferRef results = runtime().allocate(5 * sizeof(int64_t));
    Launch launch(runtime(), "scalars");
    const Memory output = launch.output(*results, int64);
    for (int word = 0; word < padding; ++word) launch.u32(word);
    const Values scalars = {launch.scalar(int8, 0xFE), launch.scalar(bool_, 1),
                            launch.scalar(int64, -(int64_t{1} << 40)),
                            launch.scalar(uint16, 0xFFFF), launch.scalar(float32, bits_of(-9.5F))};
    launch.run(1, 1, [&] {
      for (size_t place = 0; place < scalars.size(); ++place)
        output.store(place, convert(scalars[place], Type::i64));
    });
    EXPECT_EQ(get<int64_t>(results),
              (std::vector<int64_t>{-2, 1, -(int64_t{1} << 40), 0xFFFF, -9}));
  }
}

TEST_P(Builder, LoopsBranchAndBreak) {
  const Words steps = run_on_words("collatz", 3, 1, 3, [](Memory output) {
    const Memory starts = thread_array(uint64, 3);
    for_(0, 3, 1, [&](Value place) { starts.store(place, convert(place * 10 + 7, Type::u64)); });
    const Variable number(starts.load(thread_index()));
    const Variable count(0);
    while_([] { return true; },
           [&] {
             if_(number == 1, break_);
             if_(number % 2 == 0, [&] { number = number / 2; }, [&] { number = number * 3 + 1; });
             count += 1;
           });
    output.store(thread_index(), count);
  });
  EXPECT_EQ(steps, (Words{16, 12, 111}));
}

TEST_P(Builder, LongLoopsRunToTheirEnd) {
  const Words rounds = run_on_words("long_loop", 1, 1, 1, [](Memory output) {
    for_(0, opaque(200'000), 1, [&](Value /*round*/) { output.atomic(Atomic::add, 0, 1); });
  });
  EXPECT_EQ(rounds, Words{200'000});
}

TEST_P(Builder, ALongGridRunsEachGroupOnce) {
  constexpr uint32_t groups = 2 * 65535 + 7;
  const Words seen = run_on_words("grid", 3, groups, 1, [](Memory output) {
    output.atomic(Atomic::add, 0, 1);
    output.atomic(Atomic::max, 1, group_index());
    output.atomic(Atomic::exchange, 2, group_count());
  });
  EXPECT_EQ(seen, (Words{groups, groups - 1, groups}));
}

TEST_P(Builder, CompareExchangeHasOneWinnerInEachGroup) {
  const Words winners = run_on_words("race", 1, 50, 128, [](Memory output) {
    const Memory slot = group_array(int32, 1);
    if_(thread_index() == 0, [&] { slot.store(0, -1); });
    barrier();
    const Value old = slot.compare_exchange(0, -1, convert(thread_index(), Type::i32));
    if_(old == -1, [&] { output.atomic(Atomic::add, 0, 1); });
  });
  EXPECT_EQ(winners, Words{50});
}

TEST_P(Builder, SubgroupsVoteAndShuffle) {
  constexpr uint32_t threads = 128;
  const Words got = run_on_words("subgroups", 3 * threads, 1, threads, [](Memory output) {
    const Value thread = thread_index();
    const Memory board = group_array(uint32, threads);
    board.store(thread, thread);
    subgroup_barrier();
    const Value wide = shuffle(join_words(thread, thread * 5), lane_index() ^ 1);
    output.store(thread * 3, ballot(thread % 3 == 0));
    output.store(thread * 3 + 1, low_word(wide) + high_word(wide));
    output.store(thread * 3 + 2, board.load(thread ^ 2));
  });
  const uint32_t size = runtime().abilities().subgroup_size;
  Words expected;
  for (uint32_t thread = 0; thread < threads; ++thread) {
    uint32_t votes = 0;
    for (uint32_t lane = 0; lane < size; ++lane)
      votes |= uint32_t{(thread / size * size + lane) % 3 == 0} << lane;
    expected.insert(expected.end(), {votes, (thread ^ 1) * 6, thread ^ 2});
  }
  EXPECT_EQ(got, expected);
}

TEST_P(Builder, MistakesNameTheKernel) {
  expect_rejection("expected u32, got f32",
                   [](Memory output) { output.store(0, constant(Type::f32, 1)); });
  expect_rejection("break_ is outside any loop", [](Memory /*output*/) { break_(); });
  expect_rejection("a value is used outside the block that made it", [](Memory output) {
    Value escaped;
    if_(thread_index() == 0, [&] { escaped = output.load(0); });
    output.store(0, escaped);
  });
}

}  // namespace
}  // namespace strida::gpu::testing
