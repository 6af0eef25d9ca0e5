#include "strida/dtype.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>

namespace strida {
namespace {

TEST(DType, MatchesItsElementType) {
  EXPECT_EQ(dtype_of<bool>, bool_);
  EXPECT_EQ(dtype_of<long long>, int64);
  EXPECT_EQ(dtype_of<unsigned short>, uint16);
  EXPECT_EQ(dtype_of<float>, float32);
}

TEST(Scalar, IsUnsignedOnlyPastTheLargestSignedInteger) {
  EXPECT_EQ(Scalar(uint64_t{7}).dtype(), int64);
  EXPECT_EQ(Scalar(-1).dtype(), int64);
  EXPECT_EQ(Scalar(std::numeric_limits<uint64_t>::max()).dtype(), uint64);
}

}  // namespace
}  // namespace strida
