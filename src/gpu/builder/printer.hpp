#pragma once

#include <functional>
#include <string>

#include "core/error.hpp"
#include "gpu/builder/kernel.hpp"

namespace strida::gpu {

/// The syntax that CUDA C++ and WGSL share. Each language overrides what it spells its own way.
///
/// Statement 7 defines `v7`, storage 2 is `m2`, and scalar word 3 is `scalars.w3`.
class Printer {
 public:
  explicit Printer(const Kernel& kernel) : kernel_(kernel) {}
  virtual ~Printer() = default;

  /// The whole source, which also goes to stderr if `STRIDA_DUMP_KERNELS` is 1.
  std::string print() const;

 protected:
  /// All that comes before the first statement, with the kernel's function left open.
  virtual std::string preamble() const = 0;
  /// The left side of a definition.
  virtual std::string declarator(const Statement& statement, const std::string& name) const = 0;
  virtual std::string unsigned_literal(Bits bits, Type type) const = 0;
  virtual std::string reinterpret(const std::string& value, Type from, Type to) const = 0;
  /// Of a statement that gives a value.
  virtual std::string expression(const Statement& statement) const;
  virtual std::string line_of(const Statement& statement, const std::string& name) const;

  static std::string operand(const Statement& statement, int which);
  /// Replaces `{0}`, `{1}` and `{2}` with the operands.
  static std::string fill(std::string_view pattern, const Statement& statement);
  static std::string call(std::string_view function, const Statement& statement);
  static std::string join(int count, std::string_view separator,
                          const std::function<std::string(int)>& item);
  static std::string table_contents(const Storage& table);
  /// Where one component of an access lies, counted in cells.
  static std::string cell_index(const Statement& access, int component);

  const Kernel& kernel() const { return kernel_; }
  bool has_atomics(const Statement& access) const {
    return kernel_.storages[access.storage].has_atomics;
  }

 private:
  const Kernel& kernel_;
};

}  // namespace strida::gpu
