// The C++ spellings of the shape functions and products. Python's tests check the values in depth.

#include <gtest/gtest.h>

#include "strida/strida.hpp"

namespace sd = strida;

namespace {

using Values = std::vector<int>;

Values values_of(const sd::Array& x) { return x.to_vector<int>(); }

TEST(Shapes, PadTakesOneWidthOrPairs) {
  const sd::Array x = sd::asarray({1, 2, 3});
  EXPECT_EQ(values_of(sd::pad(x, 1, {.constant_values = 7})), (Values{7, 1, 2, 3, 7}));
  EXPECT_EQ(values_of(sd::pad(x, {{2, 0}}, {.mode = sd::PadMode::reflect})),
            (Values{3, 2, 1, 2, 3}));
  EXPECT_EQ(sd::pad(sd::diag(x), {{1, 0}, {2, 3}}).shape(), (sd::Shape{4, 8}));
}

TEST(Shapes, RollTileAndSplit) {
  const sd::Array x = sd::reshape(sd::arange(4), {2, 2});
  EXPECT_EQ(values_of(sd::roll(x, 1)), (Values{3, 0, 1, 2}));
  EXPECT_EQ(values_of(sd::roll(x, {1, 1}, {.axis = {0, 1}})), (Values{3, 2, 1, 0}));
  EXPECT_EQ(values_of(sd::split(sd::tile(x, {2}), 4, {.axis = 1})[3]), (Values{1, 3}));
  EXPECT_EQ(values_of(sd::cumsum(sd::transpose(x))), (Values{0, 2, 3, 6}));
  EXPECT_EQ(values_of(sd::as_strided(x, {2}, {3})), (Values{0, 3}));
}

TEST(Shapes, ProductsAgree) {
  const sd::Array x = sd::reshape(sd::arange(4), {2, 2});
  for (const sd::Array& product : {sd::einsum("ij,jk", {x, x}), sd::dot(x, x),
                                   sd::tensordot(x, x, 1), sd::tensordot(x, x, {1}, {0})}) {
    EXPECT_EQ(values_of(product), (Values{2, 3, 6, 11}));
  }
}

}  // namespace
