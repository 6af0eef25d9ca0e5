// One or two cases of each family, timed from C++ on the default device (see STRIDA_DEVICE).

#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <random>
#include <strida/strida.hpp>
#include <vector>

namespace sd = strida;

namespace {

constexpr int64_t row_length = 389;
constexpr int64_t few_values = 293;
constexpr int64_t tiny_size = 100;
constexpr int64_t cpu_rows = 15'427;
constexpr int64_t gpu_rows = 257'069;

template <class Distribution>
sd::Array draw(int64_t count, Distribution distribution) {
  static std::mt19937 generator;
  std::vector<typename Distribution::result_type> values(count);
  std::ranges::generate(values, [&] { return distribution(generator); });
  return sd::asarray(values);
}

struct Inputs {
  int64_t size = row_length * (sd::default_device() == sd::Device() ? cpu_rows : gpu_rows);
  sd::Array a = draw(size, std::normal_distribution<float>());
  sd::Array b = draw(size, std::normal_distribution<float>());
  sd::Array many = draw(size, std::uniform_int_distribution<int32_t>());
  sd::Array few = draw(size, std::uniform_int_distribution<int32_t>(0, few_values - 1));
  sd::Array bins = draw(few_values, std::normal_distribution<float>());
  sd::Array tiny = draw(tiny_size, std::normal_distribution<float>());
};

sd::Array rows(const sd::Array& x) { return sd::reshape(x, {-1, row_length}); }

/// Thirty elementwise operations.
sd::Array formula(const sd::Array& a, const sd::Array& b) {
  const sd::Array radius = sd::sqrt(a * a + b * b + 1);
  const sd::Array u = a / radius, v = b / radius;
  const sd::Array series = ((0.3 * u - 1.1) * u + 0.7) * u - 0.2;
  const sd::Array decay = sd::exp(-0.5 * radius) * sd::tanh(u - v);
  const sd::Array blend = sd::where(a > b, series * decay, series + decay);
  return blend * sd::log(radius + 2) - sd::abs(u * v) * 0.25 + v;
}

struct Case {
  const char* name;
  sd::Array (*compute)(const Inputs&);
};

constexpr Case cases[] = {
    {"formula/30 operations", [](auto& in) { return formula(in.a, in.b); }},
    {"lone/add", [](auto& in) { return in.a + in.b; }},
    {"lone/sum", [](auto& in) { return sd::sum(in.a); }},
    {"copy/transpose", [](auto& in) { return sd::copy(sd::matrix_transpose(rows(in.a))); }},
    {"copy/reversed", [](auto& in) { return sd::copy(sd::flip(in.a)); }},
    {"unique/counts, few", [](auto& in) { return sd::unique_counts(in.few).counts; }},
    {"unique/inverse, many", [](auto& in) { return sd::unique_inverse(in.many).inverse_indices; }},
    {"scatter/overwrite, few", [](auto& in) { return sd::scatter(in.bins, in.few, in.a); }},
    {"scatter/sum, few",
     [](auto& in) {
       return sd::scatter(in.bins, in.few, in.a, {.reduce = sd::ScatterReduce::sum});
     }},
    {"mode/flat, many", [](auto& in) { return sd::mode(in.many).values; }},
    {"mode/rows, few", [](auto& in) { return sd::mode(rows(in.few), {.axis = 1}).values; }},
    {"reduce/var of rows", [](auto& in) { return sd::var(rows(in.a), {.axis = 1}); }},
    {"reduce/softmax of rows", [](auto& in) { return sd::softmax(rows(in.a)); }},
    {"scan/cumulative_sum", [](auto& in) { return sd::cumulative_sum(in.a); }},
    {"sort/sort", [](auto& in) { return sd::sort(in.a); }},
    {"sort/argsort", [](auto& in) { return sd::argsort(in.a); }},
    {"take/small table", [](auto& in) { return sd::take(in.bins, in.few); }},
    {"matmul/gram",
     [](auto& in) { return sd::matmul(sd::matrix_transpose(rows(in.a)), rows(in.b)); }},
    {"tiny/add", [](auto& in) { return in.tiny + in.tiny; }},
};

}  // namespace

int main(int argument_count, char** arguments) try {
  benchmark::Initialize(&argument_count, arguments);
  const Inputs inputs;
  for (const Case& timed : cases) {
    const auto run = [&](benchmark::State& state) {
      sd::eval(timed.compute(inputs));  // plans, and on a GPU compiles
      while (state.KeepRunning()) sd::eval(timed.compute(inputs));
    };
    benchmark::RegisterBenchmark(timed.name, run)->UseRealTime()->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
