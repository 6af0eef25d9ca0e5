#include "gpu/builder/printer.hpp"

#include <cstdio>

#include "core/settings.hpp"

namespace strida::gpu {
namespace {

std::string name_of(size_t place) { return "v" + std::to_string(place); }

std::string_view shared_pattern(Opcode opcode) {
  switch (opcode) {
    case Opcode::add:
      return "{0} + {1}";
    case Opcode::subtract:
      return "{0} - {1}";
    case Opcode::multiply:
      return "{0} * {1}";
    case Opcode::divide:
      return "{0} / {1}";
    case Opcode::remainder:
      return "{0} % {1}";
    case Opcode::bit_and:
      return "{0} & {1}";
    case Opcode::bit_or:
      return "{0} | {1}";
    case Opcode::bit_xor:
      return "{0} ^ {1}";
    case Opcode::shift_left:
      return "{0} << {1}";
    case Opcode::shift_right:
      return "{0} >> {1}";
    case Opcode::equal:
      return "{0} == {1}";
    case Opcode::not_equal:
      return "{0} != {1}";
    case Opcode::less:
      return "{0} < {1}";
    case Opcode::less_equal:
      return "{0} <= {1}";
    case Opcode::negate:
      return "-{0}";
    case Opcode::bit_not:
      return "~{0}";
    case Opcode::logical_not:
      return "!{0}";
    case Opcode::min:
      return "min({0}, {1})";
    case Opcode::max:
      return "max({0}, {1})";
    case Opcode::floor:
      return "floor({0})";
    case Opcode::ceil:
      return "ceil({0})";
    case Opcode::trunc:
      return "trunc({0})";
    case Opcode::sqrt:
      return "sqrt({0})";
    case Opcode::fma:
      return "fma({0}, {1}, {2})";
    case Opcode::declare_variable:
    case Opcode::read_variable:
      return "{0}";
    case Opcode::assign_variable:
      return "{0} = {1};";
    case Opcode::begin_if:
      return "if ({0}) {{";
    case Opcode::begin_else:
      return "}} else {{";
    case Opcode::begin_loop:
      return "while (true) {{";
    case Opcode::exit_loop:
      return "break;";
    case Opcode::end_block:
      return "}}";
    default:
      fail<Error>("the printer has no spelling for opcode {}", static_cast<int>(opcode));
  }
}

}  // namespace

std::string Printer::print() const {
  std::string leaves;
  std::string body;
  size_t depth = 1;
  for (size_t place = 0; place < kernel_.statements.size(); ++place) {
    const Statement& statement = kernel_.statements[place];
    const Opcode opcode = statement.opcode;
    const std::string line = line_of(statement, name_of(place)) + '\n';
    if (opcode == Opcode::begin_else || opcode == Opcode::end_block) --depth;
    if (is_leaf(opcode)) {
      leaves += "  " + line;
    } else {
      body += std::string(2 * depth, ' ') + line;
    }
    if (opcode >= Opcode::begin_if && opcode <= Opcode::begin_loop) ++depth;
  }
  std::string source = text("// {}\n{}{}{}}}\n", kernel_.name, preamble(), leaves, body);
  if (environment("STRIDA_DUMP_KERNELS") == "1") std::fputs(source.c_str(), stderr);
  return source;
}

std::string Printer::expression(const Statement& statement) const {
  const Type type = statement.type;
  const auto from_bits = [&](const std::string& bits) {
    return type == unsigned_type(type) ? bits : reinterpret(bits, unsigned_type(type), type);
  };
  switch (statement.opcode) {
    case Opcode::constant:
      if (type == Type::boolean) return statement.immediate != 0 ? "true" : "false";
      return from_bits(unsigned_literal(statement.immediate, unsigned_type(type)));
    case Opcode::scalar_word:
      return from_bits(text("scalars.w{}", statement.immediate));
    case Opcode::bitcast:
      return reinterpret(operand(statement, 0), kernel_.statements[statement.operands[0]].type,
                         type);
    case Opcode::component:
      return operand(statement, 0) + '.' + "xyzw"[statement.immediate];
    default:
      return fill(shared_pattern(statement.opcode), statement);
  }
}

std::string Printer::line_of(const Statement& statement, const std::string& name) const {
  if (gives_value(statement.opcode) || statement.opcode == Opcode::declare_variable) {
    return text("{} = {};", declarator(statement, name), expression(statement));
  }
  return fill(shared_pattern(statement.opcode), statement);
}

std::string Printer::operand(const Statement& statement, int which) {
  return which < std::ssize(statement.operands) ? name_of(statement.operands[which]) : "";
}

std::string Printer::fill(std::string_view pattern, const Statement& statement) {
  const std::string names[] = {operand(statement, 0), operand(statement, 1), operand(statement, 2)};
  return format_arguments(pattern, std::make_format_args(names[0], names[1], names[2]));
}

std::string Printer::call(std::string_view function, const Statement& statement) {
  const int count = static_cast<int>(statement.operands.size());
  return text("{}({})", function,
              join(count, ", ", [&](int which) { return operand(statement, which); }));
}

std::string Printer::join(int count, std::string_view separator,
                          const std::function<std::string(int)>& item) {
  std::string joined;
  for (int index = 0; index < count; ++index) {
    if (index > 0) joined += separator;
    joined += item(index);
  }
  return joined;
}

std::string Printer::table_contents(const Storage& table) {
  return join(table.cells, ", ", [&](int cell) { return text("{}u", table.contents[cell]); });
}

std::string Printer::cell_index(const Statement& access, int component) {
  if (access.components() == 1) return operand(access, 0);
  return text("({} * {}u + {}u)", operand(access, 0), access.components(), component);
}

}  // namespace strida::gpu
