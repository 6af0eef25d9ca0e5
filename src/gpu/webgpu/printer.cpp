#include "gpu/webgpu/printer.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "gpu/builder/printer.hpp"

namespace strida::gpu::webgpu {
namespace {

using Space = Storage::Space;

/// The cells in each element of each storage. WGSL gives an array one type, and a store to part of
/// a vector may rewrite the rest, so the narrowest store decides.
std::vector<int> element_widths(const Kernel& kernel) {
  std::vector<int> widths(kernel.storages.size(), 1);
  for (const Statement& access : kernel.statements) {
    if (access.storage >= 0)
      widths[access.storage] = std::max(widths[access.storage], access.components());
  }
  for (const Statement& access : kernel.statements) {
    if (access.storage >= 0 && access.opcode != Opcode::load) {
      widths[access.storage] = std::min(widths[access.storage], access.components());
    }
  }
  return widths;
}

std::string vector_type(Type type, int width) {
  return width == 1 ? std::string(type_name(type)) : text("vec{}<{}>", width, type_name(type));
}

class WgslPrinter final : public Printer {
 public:
  WgslPrinter(const Kernel& kernel, bool push_constants)
      : Printer(kernel), push_constants_(push_constants), widths_(element_widths(kernel)) {}

 private:
  std::string preamble() const override {
    std::string globals;
    std::string locals;
    for (int place = 0; place < std::ssize(widths_); ++place) {
      (kernel().storages[place].space == Space::thread ? locals : globals) +=
          storage_declaration(place);
    }
    return text(
        "{}{}@compute @workgroup_size({})\n"
        "fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) place: "
        "vec3u,\n"
        "        @builtin(num_workgroups) grid: vec3u) {{\n"
        "  let group = place.y * grid.x + place.x;\n"
        "  if (group >= scalars.w{}) {{ return; }}\n{}",
        globals, scalars_declaration(), kernel().group_size, int{Kernel::group_count_word}, locals);
  }

  std::string scalars_declaration() const {
    const std::string fields =
        join(kernel().scalar_words, ", ", [](int word) { return text("w{}: u32", word); });
    const auto buffers = std::ranges::count_if(kernel().storages, &Storage::is_buffer);
    return text("struct Scalars {{ {} }}\n{} scalars: Scalars;\n", fields,
                push_constants_ ? "var<push_constant>"
                                : text("@group(0) @binding({}) var<uniform>", buffers));
  }

  std::string storage_declaration(int place) const {
    const Storage& storage = kernel().storages[place];
    const std::string element = storage.has_atomics ? text("atomic<{}>", type_name(storage.cell))
                                                    : vector_type(storage.cell, widths_[place]);
    const std::string array =
        text("array<{}, {}>", element, ceil_div(storage.cells, widths_[place]));
    switch (storage.space) {
      case Space::group:
        return text("var<workgroup> m{}: {};\n", place, array);
      case Space::thread:
        return text("  var m{}: {};\n", place, array);
      case Space::table:
        return text("const m{} = {}({});\n", place, array, table_contents(storage));
      default:
        return text("@group(0) @binding({0}) var<storage, {1}> m{0}: array<{2}>;\n", place,
                    storage.space == Space::output ? "read_write" : "read", element);
    }
  }

  // A `let` is never a constant expression, so arithmetic on constants may overflow.
  std::string declarator(const Statement& statement, const std::string& name) const override {
    return (statement.opcode == Opcode::declare_variable ? "var " : "let ") + name;
  }

  std::string unsigned_literal(Bits bits, Type type) const override {
    return text("{}{}", bits, is_wide(type) ? "lu" : "u");
  }

  std::string reinterpret(const std::string& value, Type /*from*/, Type to) const override {
    return text("bitcast<{}>({})", type_name(to), value);
  }

  std::string expression(const Statement& statement) const override {
    switch (statement.opcode) {
      case Opcode::thread_index:
        return "thread";
      case Opcode::group_index:
        return "group";
      case Opcode::select:
        return fill("select({2}, {1}, {0})", statement);
      case Opcode::convert:
        return call(type_name(statement.type), statement);
      case Opcode::abs:
        return call("abs", statement);
      case Opcode::round:
        return call("round", statement);
      case Opcode::count_ones:
        return call("countOneBits", statement);
      case Opcode::leading_zeros:
        return call("countLeadingZeros", statement);
      case Opcode::trailing_zeros:
        return call("countTrailingZeros", statement);
      case Opcode::ballot:
        return fill("subgroupBallot({0}).x", statement);
      case Opcode::shuffle:
        return call("subgroupShuffle", statement);
      case Opcode::load:
        return load(statement);
      case Opcode::atomic:
        return atomic(statement);
      default:
        return Printer::expression(statement);
    }
  }

  std::string line_of(const Statement& statement, const std::string& name) const override {
    switch (statement.opcode) {
      case Opcode::barrier:
        return "workgroupBarrier();";
      case Opcode::subgroup_barrier:
        return "subgroupBarrier();";
      case Opcode::store:
        return store(statement);
      case Opcode::compare_exchange:
        return compare_exchange(statement, name);
      default:
        return Printer::line_of(statement, name);
    }
  }

  /// One of the whole elements that an access covers.
  std::string element(const Statement& access, int which) const {
    const int elements = access.components() / widths_[access.storage];
    if (elements == 1) return text("m{}[{}]", access.storage, operand(access, 0));
    return text("m{}[{} * {}u + {}u]", access.storage, operand(access, 0), elements, which);
  }

  std::string load(const Statement& access) const {
    const int width = widths_[access.storage];
    const int components = access.components();
    const int parts = components < width ? components : components / width;
    const std::string loaded = join(parts, ", ", [&](int part) {
      if (components < width) {
        return text("m{0}[{1} / {2}u][{1} % {2}u]", access.storage, cell_index(access, part),
                    width);
      }
      return has_atomics(access) ? text("atomicLoad(&{})", element(access, part))
                                 : element(access, part);
    });
    return parts == 1 ? loaded : text("{}({})", vector_type(access.type, components), loaded);
  }

  std::string store(const Statement& access) const {
    const int width = widths_[access.storage];
    return join(access.components() / width, " ", [&](int part) {
      const std::string cells =
          join(width, ", ", [&](int cell) { return operand(access, 1 + part * width + cell); });
      if (has_atomics(access)) return text("atomicStore(&{}, {});", element(access, part), cells);
      return text("{} = {}({});", element(access, part), vector_type(access.type, width), cells);
    });
  }

  std::string atomic(const Statement& access) const {
    constexpr std::string_view operations[] = {"Add", "Min", "Max", "And", "Or", "Exchange"};
    return text("atomic{}(&{}, {})", operations[access.immediate], element(access, 0),
                operand(access, 1));
  }

  /// WGSL's may fail for no reason, and is then repeated.
  std::string compare_exchange(const Statement& access, const std::string& name) const {
    return text(
        "var {0} = {2}; loop {{ let tried = atomicCompareExchangeWeak(&{1}, {2}, {3}); "
        "{0} = tried.old_value; if (tried.exchanged | ({0} != {2})) {{ break; }} }}",
        name, element(access, 0), operand(access, 1), operand(access, 2));
  }

  bool push_constants_;
  std::vector<int> widths_;
};

}  // namespace

std::string print_wgsl(const Kernel& kernel, bool push_constants) {
  return WgslPrinter(kernel, push_constants).print();
}

}  // namespace strida::gpu::webgpu
