// The C++ spelling of indexing. The Python tests compare its results with NumPy's.

#include <gtest/gtest.h>

#include "strida/strida.hpp"

namespace strida {
namespace {

using Integers = std::vector<int64_t>;

Integers elements(const Array& x) { return x.to_vector<int64_t>(); }

TEST(Indexing, ReadsByMasksArraysAndBools) {
  const Array x = reshape(arange(6), {2, 3});
  const Array columns = asarray({2, 0});
  EXPECT_EQ(elements(x[x > 3]), (Integers{4, 5}));
  EXPECT_EQ(elements(x[{ellipsis, columns}]), (Integers{2, 0, 5, 3}));
  EXPECT_EQ(elements(x[{arange(2), columns}]), (Integers{2, 3}));
  EXPECT_EQ(elements(x[{size_t{1}, columns[0]}]), (Integers{5}));
  EXPECT_EQ(x[true].shape(), (Shape{1, 2, 3}));
}

TEST(Indexing, WritesAndUpdates) {
  const Array x = reshape(arange(6), {2, 3});
  const Array rows = asarray({1, 1});
  x[{rows, Slice{1}}] = 0;
  x[rows] += 10;
  x[x < 2] -= 5;
  x[x == 2] = x[{1, 0}];
  x[{0, 0}] *= 2;
  EXPECT_EQ(elements(x), (Integers{-10, -4, 13, 13, 10, 10}));
}

TEST(Indexing, RefusesAWriteOutOfRangeAtOnce) {
  const Array x = arange(3);
  EXPECT_THROW(x[asarray({0, 3})] = 7, IndexError);
  EXPECT_THROW(x[asarray({0, 3})] += 7, IndexError);
  EXPECT_EQ(elements(x), (Integers{0, 1, 2}));
}

TEST(Indexing, Searches) {
  const Array x = asarray({0, 2, 2, 5});
  EXPECT_EQ(elements(searchsorted(x, 2, {.side = Side::right})), (Integers{3}));
  EXPECT_EQ(elements(nonzero(x)[0]), (Integers{1, 2, 3}));
  EXPECT_EQ(elements(repeat(arange(3), bincount(x)[Slice{0, 3}])), (Integers{0, 2, 2}));
}

}  // namespace
}  // namespace strida
