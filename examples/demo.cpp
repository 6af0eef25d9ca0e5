// Summarises a table on every device present. Rows are grouped by their last column.

#include <chrono>
#include <format>
#include <iostream>
#include <strida/strida.hpp>
#include <vector>

namespace sd = strida;

namespace {

using Results = std::vector<sd::Array>;

/// Each column with mean 0 and variance 1; a constant one becomes 0.
Results standardise(const sd::Array& table) {
  const sd::Array spread = sd::std(table, {.axis = 0});
  return {(table - sd::mean(table, {.axis = 0})) / sd::where(spread > 0, spread, 1)};
}

Results column_modes(const sd::Array& table) {
  const auto [values, counts] = sd::mode(table, {.axis = 0});
  return {values, counts};
}

Results distinct_values(const sd::Array& table) {
  const auto [values, counts] = sd::unique_counts(table);
  return {values, counts};
}

Results group_sums(const sd::Array& table) {
  const auto [labels, groups] = sd::unique_inverse(table[{sd::Slice{}, -1}]);
  const sd::Array zeros =
      sd::zeros({labels.size(), table.shape(1)}, {table.dtype(), table.device()});
  return {labels, sd::scatter(zeros, groups, table, {.reduce = sd::ScatterReduce::sum})};
}

Results transpose(const sd::Array& table) {
  return {sd::ascontiguousarray(sd::matrix_transpose(table))};
}

/// The first few entries of each axis.
sd::Array corner(const sd::Array& x) {
  constexpr sd::Slice rows{.stop = 3}, columns{.stop = 6};
  return x.ndim() == 1 ? x[columns] : x[{rows, columns}];
}

void show(const char* title, Results (*step)(const sd::Array&), const sd::Array& table) {
  sd::eval(step(table));  // the first run plans, and on a GPU compiles
  const auto start = std::chrono::steady_clock::now();
  const Results results = step(table);
  sd::eval(results);
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;

  std::cout << std::format("\n-- {}: {:.3f} ms\n", title, elapsed.count());
  for (const sd::Array& result : results) {
    std::cout << "shape " << sd::to_string(result.shape()) << ", starting\n"
              << corner(result) << '\n';
  }
}

void summarise(const sd::Array& table) {
  show("standardised columns", standardise, table);
  show("mode of each column, and its count", column_modes, table);
  show("distinct values, and their counts", distinct_values, table);
  show("groups, and the sum of each group's rows", group_sums, table);
  show("transpose", transpose, table);
  std::cout << "\n-- the plan that standardises\n" << sd::explain(standardise(table)) << '\n';
}

sd::Array load_table(const char* path) {
  const sd::Array x = sd::load(path, {.device = "cpu"});
  if (x.size() == 0) throw sd::ValueError("demo: expected a table with elements, got an empty one");
  return sd::reshape(x, {x.ndim() == 0 ? 1 : x.shape(0), -1});
}

}  // namespace

int main(int argument_count, char** arguments) try {
  if (argument_count != 2) throw sd::ValueError("usage: strida_demo FILE.npy");
  const sd::Array table = load_table(arguments[1]);
  std::cout << "A table of " << sd::to_string(table.dtype()) << " with shape "
            << sd::to_string(table.shape()) << '\n';
  for (const sd::Device device : sd::devices()) {
    std::cout << "\n==== " << sd::to_string(device) << ": " << sd::device_name(device) << '\n';
    const sd::DType dtype = sd::supports(device, table.dtype()) ? table.dtype() : sd::float32;
    summarise(sd::asarray(table, {dtype, device}));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
