#include "cpu/region/interpreter.hpp"

#include <cstring>
#include <memory>
#include <utility>

#include "core/interruption.hpp"
#include "core/layout.hpp"
#include "cpu/region/copy.hpp"
#include "cpu/region/gather.hpp"
#include "cpu/region/plane_loops.hpp"

namespace strida::cpu {
namespace {

constexpr int64_t widest = sizeof(int64_t);
constexpr int64_t phases_between_interrupt_checks = 16;

/// Room for this many elements or bytes, such that what follows stays aligned.
constexpr int64_t padded(int64_t count) { return round_up(count, Buffer::alignment); }

/// Memory that stays with the thread, so that a run allocates nothing.
std::byte* thread_scratch(int64_t bytes) {
  struct alignas(Buffer::alignment) Line {
    std::byte bytes[Buffer::alignment];
  };
  thread_local std::vector<Line> lines;
  const auto needed = static_cast<size_t>(ceil_div(bytes, Buffer::alignment));
  if (lines.size() < needed) lines = std::vector<Line>(needed);
  return reinterpret_cast<std::byte*>(lines.data());
}

/// Whether two accesses take turns in memory, as the parts of complex numbers do.
bool alternate(const Access& first, const Access& second, const Box& box) {
  return second.buffer == first.buffer && second.offset == first.offset + 1 &&
         second.strides == first.strides && box.rank > 0 && box.rank < Box::axis_limit;
}

}  // namespace

int64_t TiledRegion::saved_bytes() const {
  int64_t bytes = 0;
  for (const Reducer& reducer : schedule.reducers) {
    bytes += Accumulator::partial_bytes(reducer, padded(tiling.rows.size));
  }
  return bytes;
}

Interpreter::Interpreter(const TiledRegion& work, int64_t row_tile)
    : work_(work),
      accesses_(work.region.accesses),
      cursor_(work.region, work.tiling),
      row_tile_(row_tile),
      capacities_{padded(1), padded(work.tiling.rows.size), padded(work.tiling.elements.size)} {
  lay_out_scratch();
  run_phase(work.schedule.setup);  // before the seek, while the boxes are whole
  cursor_.seek(Level::row, row_tile);
}

Interpreter::~Interpreter() {
  if (work_.streams) finish_streaming();
}

void Interpreter::lay_out_scratch() {
  const Schedule& schedule = work_.schedule;
  const auto [one, rows, elements] = capacities_;
  const int64_t reducers = std::ssize(schedule.reducers);
  const int lists = Accumulator::lists_for(work_.tiling.reduced_tiles * elements);

  int64_t end = 0;
  const auto reserve = [&](int64_t bytes) { return std::exchange(end, end + padded(bytes)); };
  const int64_t values_at = reserve(schedule.value_count * int64_t{sizeof(Value)});
  const int64_t accumulators_at = reserve(reducers * int64_t{sizeof(Accumulator)});
  const int64_t uniforms_at = reserve(one * schedule.bytes_at(Level::uniform));
  const int64_t rows_at = reserve(rows * schedule.bytes_at(Level::row));
  const int64_t elements_at = reserve(elements * schedule.bytes_at(Level::element));
  const int64_t spare_at = reserve(2 * std::max(elements, rows) * widest);
  const int64_t lists_at = reserve(lists * work_.saved_bytes());

  std::byte* scratch = thread_scratch(end);
  values_ = reinterpret_cast<Value*>(scratch + values_at);
  std::uninitialized_fill_n(values_, schedule.value_count, Value{nullptr, 0, -1});
  registers_ = {scratch + uniforms_at, scratch + rows_at, scratch + elements_at};
  spare_ = scratch + spare_at;
  accumulators_ = {reinterpret_cast<Accumulator*>(scratch + accumulators_at),
                   schedule.reducers.size()};
  std::byte* memory = scratch + lists_at;
  for (int64_t index = 0; index < reducers; ++index) {
    std::construct_at(&accumulators_[index], schedule.reducers[index], memory, rows);
    memory += lists * Accumulator::partial_bytes(schedule.reducers[index], rows);
  }
}

void Interpreter::run_rows(int64_t count) {
  const Schedule& schedule = work_.schedule;
  for (const int64_t end = row_tile_ + count; row_tile_ < end; ++row_tile_) {
    start_rows();
    for (size_t pass = 0; pass < schedule.element_phases.size(); ++pass) {
      run_elements(schedule.element_phases[pass], work_.tiling.reduced_tiles);
      run_phase(schedule.row_phases[pass + 1]);
    }
    cursor_.advance(Level::row);
  }
}

void Interpreter::run_part(int64_t first_tile, int64_t count, std::byte* saved) {
  start_rows();
  cursor_.seek(Level::element, first_tile);
  run_elements(work_.schedule.element_phases.front(), count);
  for (Accumulator& accumulator : accumulators_) {
    saved = accumulator.save(saved, cursor_.box(Level::row).size);
  }
}

void Interpreter::join_parts(const std::byte* saved, int64_t parts) {
  start_rows();
  for (int64_t part = 0; part < parts; ++part) {
    for (Accumulator& accumulator : accumulators_) {
      saved = accumulator.add_saved(saved, cursor_.box(Level::row).size);
    }
  }
  run_phase(work_.schedule.row_phases.back());
}

void Interpreter::start_rows() {
  for (Accumulator& accumulator : accumulators_) accumulator.reset();
  run_phase(work_.schedule.row_phases.front());
}

void Interpreter::run_elements(const Schedule::Phase& phase, int64_t tiles) {
  for (int64_t tile = 0; tile < tiles; ++tile) {
    run_phase(phase);
    cursor_.advance(Level::element);
  }
}

void Interpreter::run_phase(const Schedule::Phase& phase) {
  if (++phases_run_ % phases_between_interrupt_checks == 0) check_interrupt();
  lookahead_.clear();
  for (const Step& step : phase) values_[step.value].data = run_step(step, cursor_.box(step.level));
}

inline const std::byte* Interpreter::run_step(const Step& step, const Box& box) {
  switch (step.kind) {
    case Step::Kind::map: {
      lookahead_.advance();
      std::byte* output = output_of(step, box);
      step.loop(output, argument(step, 0), argument(step, 1), argument(step, 2), box.size);
      return output;
    }
    case Step::Kind::constant:
      return reinterpret_cast<const std::byte*>(&work_.region.constants[step.slot]);
    case Step::Kind::load:
      return load(step, box);
    case Step::Kind::position: {
      const Access& access = accesses_[step.slot];
      std::byte* output = output_of(step, box);
      write_positions(reinterpret_cast<int64_t*>(output), cursor_.position(access), access.strides,
                      box);
      return output;
    }
    case Step::Kind::gather:
      return gather(step, box);
    case Step::Kind::fill:
      fill_elements(register_of(step), argument(step, 0), box.size, step.width);
      return register_of(step);
    case Step::Kind::spread:
      return spread(step, box);
    case Step::Kind::total:
      return accumulators_[step.slot].finish(box.size);
    case Step::Kind::accumulate:
      accumulate(step, box);
      break;
    case Step::Kind::store:
      store(step, box);
      break;
  }
  return nullptr;
}

inline std::byte* Interpreter::register_of(const Step& step) const {
  const auto level = static_cast<int>(step.level);
  return registers_[level] + step.register_offset * capacities_[level];
}

inline std::byte* Interpreter::address_of(const Access& access, int width) const {
  return access.buffer->data<std::byte>() + cursor_.position(access) * width;
}

inline std::byte* Interpreter::output_of(const Step& step, const Box& box) const {
  if (step.destination != Step::none && work_.works_in_place && !work_.streams) {
    const Access& access = accesses_[step.destination];
    if (box.is_dense(access.strides)) return address_of(access, step.width);
  }
  return register_of(step);
}

inline const std::byte* Interpreter::argument(const Step& step, int place) const {
  return values_[step.arguments[place]].data;
}

/// Whether the step's register was last filled from this source; notes that it is about to be.
bool Interpreter::still_holds(const Step& step, int64_t source, const Box& box) {
  Value& value = values_[step.value];
  const bool holds = value.source == source && value.box_version == box.version;
  value.source = source;
  value.box_version = box.version;
  return holds;
}

inline const std::byte* Interpreter::load(const Step& step, const Box& box) {
  const Access& access = accesses_[step.slot];
  const int64_t position = cursor_.position(access);
  const std::byte* memory = access.buffer->data<std::byte>() + position * step.width;
  if (work_.works_in_place && box.is_dense(access.strides)) {
    look_ahead(memory, box.size * step.width);
    return memory;
  }
  std::byte* output = output_of(step, box);
  if (output == register_of(step) && still_holds(step, position, box)) return output;
  if (step.has_twin) {
    const Step& twin = *std::next(&step);
    if (try_load_pairs(step, twin, box) || try_load_pairs(twin, step, box)) return output;
  }
  load_box(output, memory, access.strides, box, step.width);
  return output;
}

inline void Interpreter::look_ahead(const std::byte* first, int64_t bytes) {
  if (work_.lookahead_steps > 0) lookahead_.follow(first, bytes, work_.lookahead_steps);
}

/// Fills the registers of two loads at once, if they take turns in one run of memory.
bool Interpreter::try_load_pairs(const Step& even, const Step& odd, const Box& box) {
  const Access& access = accesses_[even.slot];
  if (!alternate(access, accesses_[odd.slot], box) || !box.is_dense(access.strides, 2))
    return false;
  const int64_t position = cursor_.position(access);
  deinterleave(register_of(even), register_of(odd), address_of(access, even.width), box.size,
               even.width);
  look_ahead(address_of(access, even.width), 2 * box.size * even.width);
  still_holds(even, position, box);
  still_holds(odd, position + 1, box);
  return true;
}

const std::byte* Interpreter::gather(const Step& step, const Box& box) const {
  GatherIndices indices{argument(step, 0), step.index_width, nullptr};
  if (step.index_access != Step::none) {
    const Access& index_access = accesses_[step.index_access];
    indices.first = address_of(index_access, step.index_width);
    indices.strides = &index_access.strides;
  }
  const Access& access = accesses_[step.slot];
  std::byte* output = output_of(step, box);
  gather_box(output, address_of(access, step.width), access, indices, box, step.width);
  return output;
}

const std::byte* Interpreter::spread(const Step& step, const Box& box) {
  std::byte* output = register_of(step);
  if (still_holds(step, row_tile_, box)) return output;
  const int64_t rows = cursor_.box(Level::row).size;
  const int64_t length = box.size / rows;
  if (work_.tiling.rows_are_inner) {
    copy_plane(output, argument(step, 0), {length, 0, rows}, {rows, 1, 1}, step.width);
  } else {
    copy_plane(output, argument(step, 0), {rows, 1, length}, {length, 0, 1}, step.width);
  }
  return output;
}

void Interpreter::accumulate(const Step& step, const Box& box) {
  const Box& rows = cursor_.box(Level::row);
  TileRows tile{argument(step, 0), rows.size, box.size / rows.size, work_.tiling.rows_are_inner};
  if (const Reducer& reducer = work_.schedule.reducers[step.slot]; reducer.has_positions()) {
    const Access& positions = accesses_[reducer.position_access];
    tile.first_position = cursor_.position(positions);
    if (box.rank > rows.rank) {
      tile.position_step = positions.strides[box.axes[tile.rows_are_inner ? 0 : rows.rank]];
    }
  }
  accumulators_[step.slot].add(tile, spare_);
}

inline void Interpreter::store(const Step& step, const Box& box) const {
  const Access& first = accesses_[step.slot];
  if (step.second_slot == Step::none) return store_tile(first, argument(step, 0), box, step.width);
  const Access& second = accesses_[step.second_slot];
  if (alternate(first, second, box)) return store_pairs(step, box);
  store_tile(first, argument(step, 0), box, step.width);
  store_tile(second, argument(step, 1), box, step.width);
}

inline void Interpreter::store_tile(const Access& access, const std::byte* tile, const Box& box,
                                    int width) const {
  std::byte* memory = address_of(access, width);
  if (memory == tile) return;
  if (!work_.streams && box.is_dense(access.strides)) {
    std::memcpy(memory, tile, box.size * width);
  } else {
    store_box(memory, access.strides, tile, box, width, work_.streams);
  }
}

/// Interleaves the two tiles, and stores them as one that has a last axis of 2.
void Interpreter::store_pairs(const Step& step, const Box& box) const {
  const Access& access = accesses_[step.slot];
  Dims strides = access.strides;
  Box pairs = box;
  pairs.axes[pairs.rank] = strides.size();
  pairs.extents[pairs.rank++] = 2;
  pairs.size *= 2;
  strides.push_back(1);

  std::byte* memory = address_of(access, step.width);
  const bool is_direct = !work_.streams && pairs.is_dense(strides);
  interleave(is_direct ? memory : spare_, argument(step, 0), argument(step, 1), box.size,
             step.width);
  if (!is_direct) store_box(memory, strides, spare_, pairs, step.width, work_.streams);
}

}  // namespace strida::cpu
