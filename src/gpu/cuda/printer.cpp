#include "gpu/cuda/printer.hpp"

#include "gpu/builder/printer.hpp"

namespace strida::gpu::cuda {
namespace {

using Space = Storage::Space;

/// In assembly, since CUDA's headers may not be installed.
constexpr std::string_view float16_functions = R"(__device__ inline uint to_float16(float x) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
__device__ inline float from_float16(uint bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((unsigned short)bits));
  return x;
}
)";

/// With a width appended, each number type's name is that of CUDA's vector of it.
std::string_view spelling(Type type) {
  constexpr std::string_view names[] = {"bool",      "int",   "uint",  "longlong",
                                        "ulonglong", "float", "double"};
  return names[static_cast<int>(type)];
}

/// The type that a load or store moves.
std::string piece_type(const Statement& access) {
  if (access.bytes < word_bytes) return access.bytes == 1 ? "unsigned char" : "unsigned short";
  if (access.components() == 1) return std::string(spelling(access.type));
  return text("{}{}", spelling(access.type), access.components());
}

/// Signed overflow is undefined in C++, so these are done on unsigned operands.
std::string_view wrapping_operator(const Statement& statement) {
  if (!is_signed(statement.type)) return "";
  switch (statement.opcode) {
    case Opcode::add:
      return "+";
    case Opcode::subtract:
      return "-";
    case Opcode::multiply:
      return "*";
    case Opcode::shift_left:
      return "<<";
    default:
      return "";
  }
}

class CudaPrinter final : public Printer {
 public:
  using Printer::Printer;

 private:
  std::string preamble() const override {
    std::string parameters;
    std::string arrays;
    for (int place = 0; place < std::ssize(kernel().storages); ++place) {
      (kernel().storages[place].is_buffer() ? parameters : arrays) += storage_declaration(place);
    }
    return text(
        "typedef unsigned uint;\n"
        "typedef long long longlong;\n"
        "typedef unsigned long long ulonglong;\n"
        "{}"
        "struct Scalars {{ uint {}; }};\n"
        "extern \"C\" __global__ void __launch_bounds__({}) {}({}const Scalars scalars) {{\n{}",
        float16_functions,
        join(kernel().scalar_words, ", ", [](int word) { return text("w{}", word); }),
        kernel().group_size, entry_point(kernel()), parameters, arrays);
  }

  std::string storage_declaration(int place) const {
    const Storage& storage = kernel().storages[place];
    const std::string_view cell = spelling(storage.cell);
    switch (storage.space) {
      case Space::input:
        return text("const {}* __restrict__ m{}, ", cell, place);
      case Space::output:
        return text("{}* __restrict__ m{}, ", cell, place);
      case Space::group:
        return text("  __shared__ __align__(16) {} m{}[{}];\n", cell, place, storage.cells);
      case Space::thread:
        return text("  {} m{}[{}];\n", cell, place, storage.cells);
      case Space::table:
        break;
    }
    return text("  static const {} m{}[] = {{{}}};\n", cell, place, table_contents(storage));
  }

  std::string declarator(const Statement& statement, const std::string& name) const override {
    const bool is_vector = statement.opcode == Opcode::load && statement.components() > 1;
    return text("{} {}", is_vector ? piece_type(statement) : spelling(statement.type), name);
  }

  std::string unsigned_literal(Bits bits, Type type) const override {
    return text("{}{}", bits, is_wide(type) ? "ull" : "u");
  }

  std::string reinterpret(const std::string& value, Type from, Type to) const override {
    if (to == Type::f32) return text("__uint_as_float({})", value);
    if (to == Type::f64) return text("__longlong_as_double({})", value);
    if (from == Type::f32) return text("({})__float_as_uint({})", spelling(to), value);
    if (from == Type::f64) return text("({})__double_as_longlong({})", spelling(to), value);
    return text("({}){}", spelling(to), value);
  }

  std::string expression(const Statement& statement) const override {
    const Type type = statement.type;
    if (const std::string_view symbol = wrapping_operator(statement); !symbol.empty()) {
      return text("({0})(({1}){2} {3} ({1}){4})", spelling(type), spelling(unsigned_type(type)),
                  operand(statement, 0), symbol, operand(statement, 1));
    }
    switch (statement.opcode) {
      case Opcode::thread_index:
        return "threadIdx.x";
      case Opcode::group_index:
        return "blockIdx.x";
      case Opcode::select:
        return fill("{0} ? {1} : {2}", statement);
      case Opcode::convert:
        return call(spelling(type), statement);
      case Opcode::abs:
        return call("fabs", statement);
      case Opcode::round:
        return call("rint", statement);
      case Opcode::to_float16:
        return call("to_float16", statement);
      case Opcode::from_float16:
        return call("from_float16", statement);
      case Opcode::count_ones:
        return call("__popc", statement);
      case Opcode::leading_zeros:
        return call("__clz", statement);
      case Opcode::trailing_zeros:
        return fill("__clz(__brev({0}))", statement);
      case Opcode::ballot:
        return fill("__ballot_sync(~0u, {0})", statement);
      case Opcode::shuffle:
        return fill("__shfl_sync(~0u, {0}, {1})", statement);
      case Opcode::call:
        return call(statement.callee + (type == Type::f32 ? "f" : ""), statement);
      case Opcode::load:
        return load(statement);
      case Opcode::atomic:
      case Opcode::compare_exchange:
        return atomic(statement);
      default:
        return Printer::expression(statement);
    }
  }

  std::string line_of(const Statement& statement, const std::string& name) const override {
    switch (statement.opcode) {
      case Opcode::barrier:
        return "__syncthreads();";
      case Opcode::subgroup_barrier:
        return "__syncwarp();";
      case Opcode::store:
        return store(statement);
      default:
        return Printer::line_of(statement, name);
    }
  }

  static std::string piece(const Statement& access, std::string_view qualifier) {
    return text("(({}{}*)m{})[{}]", qualifier, piece_type(access), access.storage,
                operand(access, 0));
  }

  /// Memory with atomics is volatile, so that other threads' changes are seen. C++ cannot copy a
  /// volatile vector whole.
  static std::string volatile_cell(const Statement& access, int component) {
    if (access.components() == 1) return piece(access, "volatile ");
    return text("((volatile {}*)m{})[{}]", spelling(access.type), access.storage,
                cell_index(access, component));
  }

  std::string load(const Statement& access) const {
    if (!has_atomics(access)) return piece(access, "const ");
    const int count = access.components();
    const std::string cells =
        join(count, ", ", [&](int component) { return volatile_cell(access, component); });
    return count == 1 ? cells : text("{{{}}}", cells);
  }

  std::string store(const Statement& access) const {
    const int count = access.components();
    if (has_atomics(access)) {
      return join(count, " ", [&](int component) {
        return text("{} = {};", volatile_cell(access, component), operand(access, 1 + component));
      });
    }
    const std::string cells =
        join(count, ", ", [&](int component) { return operand(access, 1 + component); });
    return text("{} = {};", piece(access, ""),
                count == 1 ? cells : text("{}{{{}}}", piece_type(access), cells));
  }

  /// CUDA has only the minimum and maximum for signed 64-bit integers; the rest ignore the sign.
  static std::string atomic(const Statement& access) {
    constexpr std::string_view operations[] = {"Add", "Min", "Max", "And", "Or", "Exch"};
    const auto operation = static_cast<Atomic>(access.immediate);
    const bool ordered = operation == Atomic::min || operation == Atomic::max;
    const std::string_view type =
        spelling(access.type == Type::i64 && !ordered ? Type::u64 : access.type);
    const bool compares = access.opcode == Opcode::compare_exchange;
    const std::string values = join(compares ? 2 : 1, ", ", [&](int which) {
      return text("({}){}", type, operand(access, 1 + which));
    });
    return text("atomic{}(({}*)m{} + {}, {})", compares ? "CAS" : operations[access.immediate],
                type, access.storage, operand(access, 0), values);
  }
};

}  // namespace

std::string print_cuda(const Kernel& kernel) { return CudaPrinter(kernel).print(); }

std::string entry_point(const Kernel& kernel) { return "strida_" + kernel.name; }

}  // namespace strida::gpu::cuda
