#include <gtest/gtest.h>

#include <atomic>
#include <strida/strida.hpp>
#include <vector>

namespace strida {
namespace {

using Floats = std::vector<float>;

TEST(Sharing, ASpanIsReadAtTheCallAndWrittenInPlace) {
  Floats values = {1, 2, 3};
  const Array x = from_shared(std::span(values));
  const Array doubled = x * 2;
  values[0] = 7;
  x[2] = 9;
  EXPECT_EQ(doubled.to_vector<float>(), (Floats{2, 4, 6}));
  EXPECT_EQ(x.to_vector<float>(), (Floats{7, 2, 9}));
  EXPECT_EQ(values, (Floats{7, 2, 9}));
}

TEST(Sharing, ConstElementsRefuseWrites) {
  const Floats values = {1, 2};
  EXPECT_THROW(from_shared(std::span(values))[0] = 3, ValueError);
}

TEST(Sharing, TheOwnerGoesWithTheLastView) {
  auto values = std::make_shared<Floats>(Floats{1, 2, 3, 4});
  const std::weak_ptr<Floats> alive = values;
  float* last = &values->back();
  std::optional<Array> x = from_shared(
      {.data = last, .dtype = float32, .layout = {{2}, {-2}}, .owner = std::move(values)});
  const Array result = *x + 1;
  EXPECT_FALSE(alive.expired());
  x.reset();
  EXPECT_TRUE(alive.expired());
  EXPECT_EQ(result.to_vector<float>(), (Floats{5, 3}));
}

TEST(Sharing, ALoanLastsAsLongAsItsOwner) {
  const Array x = zeros({3}, {float32, Device()});
  SharedMemory memory = share(x[Slice{.start = 1}]);
  *static_cast<float*>(memory.data) = 5;
  EXPECT_TRUE(is_shared(x));
  memory.owner.reset();
  EXPECT_FALSE(is_shared(x));
  EXPECT_EQ(x.to_vector<float>(), (Floats{0, 5, 0}));
}

TEST(Sharing, DLPackLeadsBackToTheSameMemory) {
  const Array x = zeros({2}, {float32, Device()});
  from_dlpack(to_dlpack(x))[0] = 1;
  from_dlpack(to_legacy_dlpack(x))[1] = 2;
  from_dlpack(to_dlpack(x, {.copy = true}))[1] = 3;
  EXPECT_FALSE(is_shared(x));
  EXPECT_EQ(x.to_vector<float>(), (Floats{1, 2}));
}

TEST(Interruption, StoppedWorkCanBeTakenUpAgain) {
  constexpr int64_t size = 1 << 20;
  Array x = zeros({size}, {int64, Device()});
  eval(x);
  for (int step = 0; step < 4; ++step) x = flip(sort(x + 1)) + 1;
  int interruptions = 0;
  for (int patience = 0;; patience = 2 * patience + 1, ++interruptions) {
    std::atomic<int> questions = 0;
    const InterruptScope scope([&] { return ++questions > patience; });
    try {
      eval(x);
      break;
    } catch (const Interrupted&) {
      continue;
    }
  }
  EXPECT_GT(interruptions, 0);
  EXPECT_EQ(sum(x == 8).item<int64_t>(), size);
}

TEST(Files, ArchivesKeepNamesAndMetadata) {
  const std::string path = testing::TempDir() + "strida_interop_test";
  const NamedArrays arrays = {{"weights", asarray({1.0F, 2.0F})}, {"step", asarray(7)}};
  savez_compressed(path, arrays);
  EXPECT_EQ(load_npz(path).at("weights").to_vector<float>(), (Floats{1, 2}));
  EXPECT_THROW(load(path), ValueError);
  save_safetensors(path, arrays, {{"format", "test"}});
  const Safetensors contents = load_safetensors(path);
  EXPECT_EQ(contents.arrays.at("step").item<int>(), 7);
  EXPECT_EQ(contents.metadata.at("format"), "test");
  EXPECT_THROW(contents.arrays.at("bias"), IndexError);
  std::remove(path.c_str());
}

}  // namespace
}  // namespace strida
