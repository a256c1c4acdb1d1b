#include "core/load/read_ahead.hpp"

#include "core/threads/ordered_workers.hpp"

namespace stackpipe {
namespace {

constexpr std::uint64_t chunks_in_a_small_file = 16;
constexpr std::uint64_t bytes_in_a_group = 1 << 17;
constexpr std::size_t files_in_a_group = 16;
constexpr std::size_t most_bytes_held = 1 << 24;

struct NotSmall {};

/// Returns nothing if the input is a call log, or if its batches would take more than `room` bytes.
std::optional<ReadInput> read_whole(const LoadPlan& plan, const PlannedInput& planned, Symbols& symbols,
                                    std::size_t& room) {
  ReadInput read{planned.path};
  try {
    InputReading reading(plan, planned, symbols);
    if (reading.contents().call_log) return std::nullopt;
    reading.read(
        1, std::nullopt,
        [&](const Batch& batch, std::uint64_t first_line, std::optional<InputReading::Offset> /*next*/) {
          if (batch.bytes() > room) throw NotSmall{};
          room -= batch.bytes();
          read.batches.emplace_back(batch, first_line);
        });
    read.name = reading.name();
    read.contents = reading.contents();
    read.notes = std::move(reading.notes);
  } catch (const NotSmall&) {
    return std::nullopt;
  } catch (const std::exception&) {
    read.failure = std::current_exception();
  }
  return read;
}

/// Consecutive files that one worker reads.
struct FileGroup {
  std::size_t first = 0;
  std::size_t end = 0;
  std::vector<ReadInput> inputs{};  ///< Ends early at a file that turned out not to be small.
};

FileGroup group_from(const LoadPlan& plan, std::size_t first) {
  FileGroup group{first, first};
  for (std::uint64_t bytes = 0; bytes < bytes_in_a_group && group.end < first + files_in_a_group &&
                                is_worth_reading_ahead(plan, group.end);)
    bytes += plan.inputs[group.end++].size.value_or(0);
  return group;
}

void read_group(const LoadPlan& plan, Symbols& symbols, FileGroup& group) {
  for (std::size_t room = most_bytes_held, next = group.first; next < group.end; ++next) {
    std::optional<ReadInput> read = read_whole(plan, plan.inputs[next], symbols, room);
    if (!read) return;
    group.inputs.push_back(std::move(*read));
  }
}

}  // namespace

bool is_worth_reading_ahead(const LoadPlan& plan, std::size_t input) {
  if (input >= plan.inputs.size()) return false;
  const PlannedInput& planned = plan.inputs[input];
  // An input that turns out to be large is opened again, which a pipe or the user's program cannot be.
  return planned.path != "-" &&
         planned.size.value_or(UINT64_MAX) <= chunks_in_a_small_file * plan.resources.chunk_size &&
         !plan.readers[planned.reader].type->about.program;
}

void read_ahead(const LoadPlan& plan, std::size_t first, Symbols& symbols,
                const std::function<void(const ReadInput&)>& commit) {
  const auto jobs =
      static_cast<unsigned>(std::min<std::size_t>(plan.resources.jobs, plan.inputs.size() - first));
  std::vector<FileGroup> groups(jobs);
  run_in_order(
      jobs, groups.size(),
      {.take =
           [&](std::size_t /*worker*/, std::size_t slot) {
             groups[slot] = group_from(plan, first);
             first = groups[slot].end;
             return groups[slot].first < groups[slot].end;
           },
       .process = [&](std::size_t /*worker*/, std::size_t slot) { read_group(plan, symbols, groups[slot]); },
       .commit =
           [&](std::size_t slot) {
             const FileGroup group = std::move(groups[slot]);
             for (const ReadInput& input : group.inputs) commit(input);
             return group.first + group.inputs.size() == group.end;
           }});
}

}  // namespace stackpipe
