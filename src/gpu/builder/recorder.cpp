#include "gpu/builder/recorder.hpp"

#include <algorithm>

namespace strida::gpu {
namespace {

thread_local Recorder* active = nullptr;

Bits word_of(Bits bits, int word) { return static_cast<uint32_t>(bits >> (word * word_bits)); }

}  // namespace

Recorder::Recorder(Kernel& target, const Abilities& device) : kernel(target), abilities(device) {
  active = this;
}

Recorder::~Recorder() { active = nullptr; }

bool Recorder::is_active() { return active != nullptr; }

Recorder& Recorder::current() {
  if (active == nullptr) fail<Error>("the GPU builder was used outside the body of a kernel");
  return *active;
}

std::optional<Scalar> Recorder::plain_number(const Value& value) {
  if (value.origin_ != Value::Origin::number) return std::nullopt;
  return value.number_;
}

std::optional<Bits> Recorder::constant_bits(const Value& value) {
  if (value.origin_ == Value::Origin::number) {
    return to_bits(value.number_, dtype_of_register(value.type_));
  }
  if (value.origin_ == Value::Origin::constant) return value.payload_;
  return std::nullopt;
}

Value Recorder::append(Statement statement, const Values& operands) {
  const Type type = statement.type;
  if (type == Type::f64 && !abilities.float64) reject_kernel("the device has no float64");
  for (const Value& operand : operands) statement.operands.push_back(place_of(operand));
  kernel.statements.push_back(std::move(statement));
  in_scope_.push_back(true);
  return {Value::Origin::statement, type, kernel.statements.size() - 1};
}

Value Recorder::leaf(Opcode opcode, Type type, Bits immediate) {
  const std::tuple key(opcode, type, immediate);
  if (const auto found = leaves_.find(key); found != leaves_.end()) return found->second;
  return leaves_[key] = append({.opcode = opcode, .type = type, .immediate = immediate}, {});
}

Value Recorder::pair(Type type, const Value& low, const Value& high) {
  const Bits low_place = place_of(low);
  const Bits high_place = place_of(high);
  return {Value::Origin::pair, type, low_place | high_place << word_bits};
}

std::optional<Value> Recorder::known_word(const Value& wide, int word) const {
  if (const auto bits = constant_bits(wide)) return from_bits(Type::u32, word_of(*bits, word));
  if (wide.origin_ == Value::Origin::argument) return argument(Type::u32, wide.payload_ + word);
  if (wide.origin_ != Value::Origin::pair) return std::nullopt;
  const Bits place = word_of(wide.payload_, word);
  const Statement& source = kernel.statements[place];
  if (source.opcode == Opcode::constant) return from_bits(Type::u32, source.immediate);
  return Value(Value::Origin::statement, Type::u32, place);
}

void Recorder::open_block() { block_starts_.push_back(in_scope_.size()); }

void Recorder::close_block() {
  for (size_t place = block_starts_.back(); place < in_scope_.size(); ++place) {
    in_scope_[place] = is_leaf(kernel.statements[place].opcode);
  }
  block_starts_.pop_back();
}

int Recorder::place_of(const Value& value) {
  if (const auto bits = constant_bits(value)) {
    return place_of(leaf(Opcode::constant, value.type_, *bits));
  }
  if (value.origin_ == Value::Origin::argument) return place_of(read_argument(value));
  if (value.payload_ >= in_scope_.size() || !in_scope_[value.payload_]) {
    reject_kernel("a value is used outside the block that made it");
  }
  return static_cast<int>(value.payload_);
}

Value Recorder::read_argument(const Value& argument) {
  const auto word = [&](Type type, int offset) {
    return leaf(Opcode::scalar_word, type, argument.payload_ + offset);
  };
  if (argument.type_ == Type::boolean) return word(Type::u32, 0) != 0;
  if (!is_wide(argument.type_)) return word(argument.type_, 0);
  const Value low = word(Type::u32, 0);
  return bitcast(join_words(low, word(Type::u32, 1)), argument.type_);
}

void reject_kernel(std::string_view problem) {
  fail<Error>("kernel {}: {}", Recorder::current().kernel.name, problem);
}

Value with_type(const Value& value, Type type) {
  const auto number = Recorder::plain_number(value);
  if (number && (is_float(type) || !is_float(value.type()))) return constant(type, *number);
  if (value.type() != type) {
    reject_kernel(text("expected {}, got {}", type_name(type), type_name(value.type())));
  }
  return value;
}

Type unify(std::initializer_list<Value*> values) {
  // Among plain numbers, a float outranks an integer.
  const Value* model = std::ranges::max(values, {}, [](const Value* value) {
    return Recorder::plain_number(*value) ? static_cast<int>(value->type()) : INT32_MAX;
  });
  const Type type = model->type();
  for (Value* value : values) *value = with_type(*value, type);
  return type;
}

bool is_pair(Type type) {
  return is_wide(type) && !is_float(type) && !Recorder::current().abilities.int64;
}

}  // namespace strida::gpu
