#include "strida/random.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "strida/special.hpp"

namespace strida {
namespace {

TEST(Random, BeginsWithThePublishedBlockOfPhilox) {
  for (const Device device : devices()) {
    const Array bits =
        random::default_rng(0, {device})
            .integers(0, UINT64_MAX, {.size = Shape{2}, .dtype = uint64, .endpoint = true});
    const std::vector<uint64_t> expected = {0xE169C58D'6627E8D5, 0x9B00DBD8'BC57AC4C};
    EXPECT_EQ(bits.to_vector<uint64_t>(), expected) << to_string(device);
  }
}

TEST(Random, RepeatsFromASavedState) {
  const random::Generator generator = random::default_rng();
  const auto draw = [&] { return generator.normal(1, 2, {.size = Shape{9}}).to_vector<float>(); };
  const random::State saved = generator.state();
  const std::vector<float> first = draw();
  EXPECT_NE(draw(), first);
  generator.set_state(saved);
  EXPECT_EQ(draw(), first);
}

TEST(Special, TakesDrawsAsAnyOtherArray) {
  const Array x = random::default_rng(1).uniform(-2, 2, {.dtype = float32});
  EXPECT_FLOAT_EQ(special::erf(x).item<float>(), std::erf(x.item<double>()));
}

}  // namespace
}  // namespace strida
