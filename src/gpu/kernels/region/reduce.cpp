// Regions with reductions. A team of threads takes each row. A long row is cut into parts, whose
// partial results a further launch of the same kernel merges.

#include <algorithm>
#include <bit>

#include "core/layout.hpp"
#include "gpu/kernels/region/accumulator.hpp"
#include "gpu/kernels/region/frame.hpp"
#include "gpu/kernels/region/launches.hpp"

namespace strida::gpu {
namespace {

/// A thread adds this many sums in sequence at most, which bounds float32's rounding error.
constexpr int64_t max_rounds = 64;
constexpr int64_t min_rounds_of_a_part = 4;
constexpr int groups_per_processor = 16;
constexpr int streaming_lanes = 8;
constexpr int resident_lanes = 16;
constexpr int software_lanes = 2;  // there compiling costs more than running
constexpr int coalescing_threads = 32;

int power_of_two_from(int64_t value, int limit) {
  return static_cast<int>(std::bit_ceil(static_cast<uint64_t>(std::min<int64_t>(value, limit))));
}

int count_reductions(const Program& program) {
  return static_cast<int>(
      std::ranges::count(program.instructions, Instruction::Kind::reduce, &Instruction::kind));
}

/// How threads are laid over `rows` rows of `length` elements.
struct Teams {
  int size;                ///< Threads in a row's team.
  bool rows_are_adjacent;  ///< Neighbouring threads take neighbouring rows, not one row.
  int width;               ///< Elements in a vector.
  int vectors;             ///< That a thread takes in each round.
  int64_t rounds;          ///< For one part.
  int64_t parts;

  int rows_in_group() const { return region_group_size / size; }
  int per_round() const { return size * width * vectors; }
};

/// Rows are cut into parts for accuracy, and until there are `wanted_groups` groups.
Teams form_teams(const Abilities& abilities, const Program& program, int64_t rows, int64_t length,
                 bool rows_are_adjacent, int width, int64_t wanted_groups) {
  // With several passes, a row that fits the team's registers is loaded and computed only once.
  const int wanted_lanes = program.passes > 1 ? resident_lanes : streaming_lanes;
  const int lanes = lanes_per_thread(program, abilities.software ? software_lanes : wanted_lanes);
  Teams teams{1, rows_are_adjacent, width,
              power_of_two_from(ceil_div(length, width), std::max(lanes / width, 1))};
  const int widest = rows_are_adjacent
                         ? region_group_size / power_of_two_from(rows, coalescing_threads)
                         : region_group_size;
  teams.size = power_of_two_from(ceil_div(length, teams.per_round()), widest);
  const int subgroup = std::min(teams.size, coalescing_threads);
  if (program.passes == 1 && !rows_are_adjacent &&
      rows * subgroup >= wanted_groups * region_group_size &&
      length <= max_rounds * subgroup * width * teams.vectors) {
    teams.size = subgroup;  // there are rows enough to fill the device, so spare the barriers
  }
  const int64_t rounds = ceil_div(length, teams.per_round());
  const int64_t to_fill = std::min(ceil_div(wanted_groups, ceil_div(rows, teams.rows_in_group())),
                                   rounds / min_rounds_of_a_part);
  const int64_t parts =
      program.passes > 1 ? 1 : std::max({to_fill, ceil_div(rounds, max_rounds), int64_t{1}});
  teams.rounds = ceil_div(rounds, parts);
  teams.parts = ceil_div(rounds, teams.rounds);
  return teams;
}

/// Whether the largest load moves fastest along a row axis.
bool has_adjacent_rows(const Region& block) {
  int64_t largest = 0;
  bool adjacent = false;
  for (const Instruction& load : block.program->instructions) {
    if (load.kind != Instruction::Kind::load && load.kind != Instruction::Kind::gather) continue;
    const Layout layout{block.shape, block.accesses[load.slot].strides};
    if (load.level != Level::element || distinct_size(layout) <= largest) continue;
    largest = distinct_size(layout);
    for (const int64_t axis : axes_by_stride(layout.strides)) {
      if (layout.strides[axis] != 0 && layout.shape[axis] > 1) adjacent = axis < block.row_rank;
    }
  }
  return adjacent;
}

/// [reduction, value or position, part, row], as u64s.
struct Partials {
  BufferRef buffer;
  int64_t parts = 0;
};

Partials allocate_partials(Runtime& runtime, const Region& block, int64_t parts) {
  return {runtime.allocate(count_reductions(*block.program) * 2 * parts * block.rows() *
                           itemsize(uint64)),
          parts};
}

class ReductionKernel {
 public:
  /// Reads `from` in the place of the block's elements if it has parts, and writes to the parts of
  /// `to` from `first_part` in the place of the block's rows if that has.
  ReductionKernel(Runtime& runtime, const Region& block, const Teams& teams,
                  const Vectorization* vectorization, const Partials& from, const Partials& to,
                  int64_t first_part)
      : launch_(runtime, "reduce", teams.size, teams.rows_are_adjacent, teams.vectors,
                teams.rounds == 1, from.parts > 0, to.parts > 0),
        teams_(teams),
        vectorization_(vectorization),
        arguments_(launch_, runtime.abilities(), block),
        program_(*block.program),
        rows_(launch_, block, axis_range(0, block.row_rank)),
        columns_(launch_, block, axis_range(block.row_rank, block.shape.size())),
        row_groups_(launch_, ceil_div(block.rows(), teams.rows_in_group())),
        part_length_(launch_.u32(teams.rounds * teams.per_round())) {
    if (vectorization != nullptr) vectorization->add_to_key(launch_);
    if (from.parts > 0) from_ = {launch_.input(*from.buffer, uint64), launch_.u32(from.parts)};
    if (to.parts > 0)
      to_ = {launch_.output(*to.buffer, uint64), launch_.u32(to.parts), launch_.u32(first_part)};
  }

  void run() {
    launch_.run(ceil_div(arguments_.region.rows(), teams_.rows_in_group()) * teams_.parts,
                region_group_size, [&] { emit(); });
  }

 private:
  struct BoundPartials {
    Memory memory;
    Value parts;
    Value first_part = {};
  };

  struct Running {
    int instruction;
    Accumulator algebra;
    Variable value;
    std::optional<Variable> position;

    Partial get() const {
      return {value.get(), position ? std::optional(position->get()) : std::nullopt};
    }
  };

  void emit() {
    const int spacing = teams_.rows_are_adjacent ? teams_.rows_in_group() : 1;
    member_ = thread_index() / spacing % teams_.size;
    part_ = row_groups_.quotient(group_index());
    const Value team =
        teams_.rows_are_adjacent ? thread_index() % spacing : thread_index() / teams_.size;
    const Value row_index =
        (group_index() - part_ * row_groups_.value()) * teams_.rows_in_group() + team;
    row_ = lanes_from(rows_, row_index, 1, {{}, constant(Type::boolean, true)})[0];
    const Value is_leader = row_.is_valid & (member_ == 0);

    std::optional<Memory> scratch;
    const auto get_scratch = [&] {
      return scratch ? *scratch : scratch.emplace(group_array(uint64, 2 * region_group_size));
    };
    Frame row(arguments_, {row_});
    for (int pass = 0; pass < program_.passes; ++pass) {
      row.hoist(Level::element, pass);
      const std::vector<Running> running = start_reductions(pass);
      sweep(pass, row, running);
      for (size_t index = 0; index < running.size(); ++index) {
        const Running& reduction = running[index];
        Partial total =
            reduction.algebra.merge_across_team(reduction.get(), teams_.size, spacing, get_scratch);
        if (total.position && !from_) {
          const Value origin =
              arguments_.accesses[program_.instructions[reduction.instruction].slot].origin;
          total.position = bitcast(origin, Type::u64) + convert(*total.position, Type::u64);
        }
        if (to_) {
          if_(is_leader, [&] {
            reduction.algebra.save(to_->memory, place_in(*to_, index, to_->first_part + part_),
                                   to_->parts * rows_.size(), total);
          });
        }
        row.set(reduction.instruction,
                {total.position ? bitcast(*total.position, Type::i64) : total.value});
      }
    }
    if (to_) return;
    if_(is_leader, [&] {
      for (const Store& store : program_.stores) {
        if (store.level == Level::row) row.store(store);
      }
    });
  }

  Value place_in(const BoundPartials& partials, size_t reduction, Value part) const {
    return (partials.parts * (2 * reduction) + part) * rows_.size() + row_.places[0].flat;
  }

  std::vector<Running> start_reductions(int pass) const {
    std::vector<Running> running;
    for (size_t index = 0; index < program_.instructions.size(); ++index) {
      const Instruction& reduce = program_.instructions[index];
      if (reduce.kind != Instruction::Kind::reduce || reduce.stage != pass + 1) continue;
      const Accumulator algebra{reduce.reduction, program_.operand_dtype(reduce),
                                from_ ? Type::u64 : Type::u32};
      const Partial start = algebra.identity();
      running.push_back({static_cast<int>(index), algebra, Variable(start.value),
                         start.position ? std::optional(Variable(*start.position)) : std::nullopt});
    }
    return running;
  }

  void sweep(int pass, const Frame& row, const std::vector<Running>& running) {
    const Value begin = part_ * part_length_;
    const Value own = member_ * teams_.width;
    if (teams_.rounds == 1) {
      take_round(pass, begin + own, row, running);
      return;
    }
    const Value end = min(begin + part_length_, from_ ? from_->parts : columns_.size());
    for_(begin + own, end, teams_.per_round(), [&](Value first) {
      frames_.clear();
      take_round(pass, first, row, running);
    });
  }

  void take_round(int pass, Value first, const Frame& row, const std::vector<Running>& running) {
    for (int vector = static_cast<int>(frames_.size()); !from_ && vector < teams_.vectors;
         ++vector) {
      frames_.emplace_back(
          arguments_,
          lanes_from(columns_, first + vector * teams_.size * teams_.width, teams_.width, row_),
          vectorization_);
    }
    for (Frame& frame : frames_) frame.inherit(row);
    for (size_t index = 0; index < running.size(); ++index) {
      const Running& reduction = running[index];
      const Accumulator& algebra = reduction.algebra;
      const Partial total = algebra.merge(
          reduction.get(), algebra.merge_all(from_ ? stored_terms(algebra, index, first)
                                                   : computed_terms(reduction)));
      reduction.value = total.value;
      if (total.position) *reduction.position = *total.position;
    }
    for (const Store& store : program_.stores) {
      if (store.level != Level::element || program_.instructions[store.value].stage != pass)
        continue;
      for (Frame& frame : frames_) frame.get(store.value);
      for (Frame& frame : frames_) frame.store(store);
    }
  }

  std::vector<Partial> computed_terms(const Running& reduction) {
    const Instruction& reduce = program_.instructions[reduction.instruction];
    std::vector<Partial> terms;
    for (Frame& frame : frames_) {
      const Values values = frame.get(reduce.arguments[0]);
      for (int lane = 0; lane < teams_.width; ++lane) {
        Partial term{reduction.algebra.term(values[lane])};
        if (reduction.position) term.position = frame.address(reduce.slot, lane);
        terms.push_back(reduction.algebra.only_if(frame.lanes()[lane].is_valid, term));
      }
    }
    return terms;
  }

  std::vector<Partial> stored_terms(const Accumulator& algebra, size_t reduction,
                                    Value first) const {
    std::vector<Partial> terms;
    for (int vector = 0; vector < teams_.vectors; ++vector) {
      const Value part = first + vector * teams_.size;
      const Value place = place_in(*from_, reduction, min(part, from_->parts - 1));
      terms.push_back(algebra.only_if(
          part < from_->parts, algebra.restore(from_->memory, place, from_->parts * rows_.size())));
    }
    return terms;
  }

  Launch launch_;
  const Teams& teams_;
  const Vectorization* vectorization_;
  const RegionArguments arguments_;
  const Program& program_;
  const AxisGroup rows_, columns_;
  const Divisor row_groups_;
  const Value part_length_;
  std::optional<BoundPartials> from_, to_;

  Value member_, part_;
  Lane row_;
  std::vector<Frame>
      frames_;  ///< Of the current round. A row's only round keeps them for every pass.
};

}  // namespace

void launch_reduction(Runtime& runtime, std::span<const Region> blocks) {
  const Region& first = blocks.front();
  const Program& program = *first.program;
  std::vector<Vectorization> vectorizations;
  std::vector<Teams> teams;
  int64_t parts = 0;
  for (const Region& block : blocks) {
    const bool adjacent = has_adjacent_rows(block);
    vectorizations.push_back(
        adjacent
            ? Vectorization(1, {})
            : Vectorization(block, axis_range(block.row_rank, block.shape.size()), Level::element));
    teams.push_back(form_teams(runtime.abilities(), program, block.rows(), block.row_length(),
                               adjacent, vectorizations.back().width,
                               int64_t{runtime.abilities().processors} * groups_per_processor));
    parts += teams.back().parts;
  }

  Partials partials = parts > 1 ? allocate_partials(runtime, first, parts) : Partials();
  int64_t first_part = 0;
  for (size_t index = 0; index < blocks.size(); ++index) {
    ReductionKernel(runtime, blocks[index], teams[index], &vectorizations[index], {}, partials,
                    first_part)
        .run();
    first_part += teams[index].parts;
  }
  while (partials.parts > 0) {
    const Teams merging =
        form_teams(runtime.abilities(), program, first.rows(), partials.parts, true, 1, 1);
    Partials fewer =
        merging.parts > 1 ? allocate_partials(runtime, first, merging.parts) : Partials();
    ReductionKernel(runtime, first, merging, nullptr, partials, fewer, 0).run();
    partials = std::move(fewer);
  }
}

int64_t reduction_scratch_bytes(const Abilities& abilities, const Region& block,
                                int64_t block_count) {
  const int64_t parts =
      block_count * form_teams(abilities, *block.program, block.rows(), block.row_length(),
                               has_adjacent_rows(block), 1,
                               int64_t{abilities.processors} * groups_per_processor)
                        .parts;
  return parts == 1
             ? 0
             : count_reductions(*block.program) * 2 * itemsize(uint64) * parts * block.rows();
}

}  // namespace strida::gpu
