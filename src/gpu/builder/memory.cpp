#include "gpu/builder/memory.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "gpu/builder/control.hpp"
#include "gpu/builder/recorder.hpp"

namespace strida::gpu {
namespace {

using Space = Storage::Space;

constexpr int widest_access = 16;

Storage& storage_at(int place) { return Recorder::current().kernel.storages[place]; }

uint32_t low_bits(int bits) { return UINT32_MAX >> (word_bits - bits); }

/// A u32, or a u64 on a device whose bindings need one.
Value unsigned_index(const Value& index) {
  if (is_float(index.type()) || index.type() == Type::boolean) {
    reject_kernel(text("expected an integer index, got {}", type_name(index.type())));
  }
  const bool wide = is_wide(index.type()) && abilities().max_binding_bytes > UINT32_MAX;
  return convert(index, wide ? Type::u64 : Type::u32);
}

/// A run of elements, as `count` accesses of `bytes` each.
struct Pieces {
  Value first;
  int count, bytes;
};

Pieces split(int storage, DType dtype, const Value& first, int count) {
  if (!std::has_single_bit(static_cast<unsigned>(count))) {
    reject_kernel(text("expected a power of two of elements, got {}", count));
  }
  const int size = itemsize(dtype);
  const Space space = storage_at(storage).space;
  const bool in_registers = space == Space::thread || space == Space::table;
  const int bytes = in_registers ? size : std::min(count * size, widest_access);
  return {unsigned_index(first) / (bytes / size), count * size / bytes, bytes};
}

Value access(Opcode opcode, int storage, int bytes, const Values& operands) {
  return Recorder::current().append(
      {.opcode = opcode, .type = storage_at(storage).cell, .storage = storage, .bytes = bytes},
      operands);
}

Value atomic_access(Opcode opcode, Atomic operation, int storage, const Values& operands) {
  storage_at(storage).has_atomics = true;
  const Type type = operands.back().type();
  return Recorder::current().append({.opcode = opcode,
                                     .type = type,
                                     .immediate = static_cast<Bits>(operation),
                                     .storage = storage,
                                     .bytes = register_bytes(type)},
                                    operands);
}

/// Where a piece of 1 or 2 bytes lies, on a device that can only address words.
struct WordPart {
  Value word, shift;

  WordPart(const Value& piece, int bytes)
      : word(piece / (word_bytes / bytes)), shift(piece % (word_bytes / bytes) * (8 * bytes)) {}
};

bool is_addressable(int bytes) { return bytes >= word_bytes || abilities().narrow_stores; }

void load_piece(int storage, const Value& piece, int bytes, Values& cells) {
  if (!is_addressable(bytes)) {
    const WordPart part(piece, bytes);
    cells.push_back(access(Opcode::load, storage, word_bytes, {part.word}) >> part.shift);
    return;
  }
  const Value loaded = access(Opcode::load, storage, bytes, {piece});
  const int components = bytes / register_bytes(loaded.type());
  if (components <= 1) return cells.push_back(loaded);
  for (int component = 0; component < components; ++component) {
    cells.push_back(Recorder::current().append(
        {.opcode = Opcode::component, .type = loaded.type(), .immediate = Bits(component)},
        {loaded}));
  }
}

void store_piece(int storage, const Value& piece, int bytes, std::span<const Value> cells) {
  if (!is_addressable(bytes)) {
    const WordPart part(piece, bytes);
    const Value others = ~(low_bits(8 * bytes) << part.shift);
    atomic_access(Opcode::atomic, Atomic::bit_and, storage, {part.word, others});
    atomic_access(Opcode::atomic, Atomic::bit_or, storage, {part.word, cells[0] << part.shift});
    return;
  }
  Values operands = {piece};
  operands.insert(operands.end(), cells.begin(), cells.end());
  access(Opcode::store, storage, bytes, operands);
}

Value unpack(const Values& cells, DType dtype, size_t element) {
  const Type type = register_type(dtype);
  if (is_pair(type)) return bitcast(join_words(cells[2 * element], cells[2 * element + 1]), type);
  const int bits = 8 * itemsize(dtype);
  if (bits >= word_bits) return cells[element];
  const Value word = cells[element * bits / word_bits];
  const auto offset = static_cast<int>(element * bits % word_bits);
  if (is_signed(type))
    return bitcast(word << (word_bits - bits - offset), type) >> (word_bits - bits);
  return convert(word >> offset & low_bits(bits), type);
}

Values pack(const Values& elements, DType dtype) {
  const int bits = 8 * itemsize(dtype);
  Values cells;
  for (size_t index = 0; index < elements.size(); ++index) {
    const Value element = with_type(elements[index], register_type(dtype));
    if (is_pair(element.type())) {
      cells.insert(cells.end(), {low_word(element), high_word(element)});
    } else if (bits >= word_bits) {
      cells.push_back(element);
    } else {
      const size_t offset = index * bits % word_bits;
      if (offset == 0) cells.emplace_back(0);
      cells.back() = cells.back() | (convert(element, Type::u32) & low_bits(bits)) << offset;
    }
  }
  return cells;
}

void require_writable(int storage) {
  const Space space = storage_at(storage).space;
  if (space == Space::input || space == Space::table) reject_kernel("read-only memory is written");
}

void require_atomics(int storage, DType dtype, bool on_floats) {
  require_writable(storage);
  const bool present = is_floating(dtype)     ? on_floats && abilities().float_atomics
                       : itemsize(dtype) == 8 ? abilities().wide_atomics
                                              : itemsize(dtype) == word_bytes;
  if (!present || storage_at(storage).space == Space::thread) {
    reject_kernel(text("this atomic is not available on {}", to_string(dtype)));
  }
}

Memory add_storage(Storage storage, DType dtype) {
  if (itemsize(dtype) < word_bytes || storage.cells <= 0) {
    reject_kernel("an array needs at least one element, of 32 or 64 bits");
  }
  std::vector<Storage>& storages = Recorder::current().kernel.storages;
  storages.push_back(std::move(storage));
  return Recorder::memory(static_cast<int>(storages.size()) - 1, dtype);
}

int group_memory_in_use() {
  int bytes = 0;
  for (const Storage& storage : Recorder::current().kernel.storages) {
    if (storage.space == Space::group) bytes += storage.cells * register_bytes(storage.cell);
  }
  return bytes;
}

}  // namespace

Storage make_storage(Space space, DType dtype, int count) {
  const Type type = register_type(dtype);
  if (is_pair(type)) return {.space = space, .cell = Type::u32, .cells = 2 * count};
  return {.space = space, .cell = itemsize(dtype) < word_bytes ? Type::u32 : type, .cells = count};
}

Value Memory::load(Value index) const { return load_vector(index, 1).front(); }

void Memory::store(Value index, Value value) const { store_vector(index, {value}); }

Values Memory::load_vector(Value first, int count) const {
  const Pieces pieces = split(id_, dtype_, first, count);
  Values cells;
  for (int piece = 0; piece < pieces.count; ++piece) {
    load_piece(id_, pieces.first + piece, pieces.bytes, cells);
  }
  Values elements;
  for (int element = 0; element < count; ++element)
    elements.push_back(unpack(cells, dtype_, element));
  return elements;
}

void Memory::store_vector(Value first, const Values& values) const {
  require_writable(id_);
  const Pieces pieces = split(id_, dtype_, first, static_cast<int>(values.size()));
  const Values cells = pack(values, dtype_);
  const size_t each = cells.size() / pieces.count;
  for (int piece = 0; piece < pieces.count; ++piece) {
    store_piece(id_, pieces.first + piece, pieces.bytes,
                std::span(cells).subspan(piece * each, each));
  }
}

Value Memory::atomic(Atomic operation, Value index, Value value) const {
  require_atomics(id_, dtype_, operation == Atomic::add);
  return atomic_access(Opcode::atomic, operation, id_,
                       {unsigned_index(index), with_type(value, register_type(dtype_))});
}

Value Memory::compare_exchange(Value index, Value expected, Value desired) const {
  require_atomics(id_, dtype_, /*on_floats=*/false);
  const Type type = register_type(dtype_);
  return atomic_access(
      Opcode::compare_exchange, Atomic::exchange, id_,
      {unsigned_index(index), with_type(expected, type), with_type(desired, type)});
}

Memory group_array(DType dtype, int count) {
  const Memory array = add_storage(make_storage(Space::group, dtype, count), dtype);
  if (group_memory_in_use() >
      abilities().group_memory_bytes + subgroup_emulation_bytes(abilities())) {
    reject_kernel(text("{} bytes of group memory are asked for, and the device has {}",
                       group_memory_in_use(), abilities().group_memory_bytes));
  }
  return array;
}

Memory thread_array(DType dtype, int count) {
  return add_storage(make_storage(Space::thread, dtype, count), dtype);
}

Memory constant_table(const std::vector<uint32_t>& words) {
  const std::vector<Storage>& storages = Recorder::current().kernel.storages;
  const auto same = std::ranges::find(storages, words, &Storage::contents);
  if (same != storages.end() && !words.empty()) {
    return Recorder::memory(static_cast<int>(same - storages.begin()), uint32);
  }
  Storage table = make_storage(Space::table, uint32, static_cast<int>(words.size()));
  table.contents = words;
  return add_storage(std::move(table), uint32);
}

}  // namespace strida::gpu
