#include "core/engine/read_ahead.hpp"

#include <condition_variable>
#include <mutex>

#include "core/engine/cores.hpp"

namespace stackpipe {
namespace {

constexpr std::uint64_t chunks_in_a_small_file = 16;
constexpr std::uint64_t bytes_a_turn = 1 << 17;
constexpr std::size_t files_a_turn = 16;
constexpr std::size_t most_bytes_held = 1 << 24;

struct NotSmall {};

/// Nothing if it would take more than `room` bytes.
std::optional<ReadInput> read_whole(const Plan& plan, const PlannedInput& planned, Symbols& symbols,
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

class FileWorkers {
 public:
  FileWorkers(const Plan& plan, std::size_t first, Symbols& symbols,
              const std::function<void(const ReadInput&)>& commit)
      : plan_(plan), symbols_(symbols), commit_(commit), claimed_(first), committed_(first) {}

  void work() noexcept {
    try {
      while (take_turn()) {
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      has_stopped_ = true;
      turn_passed_.notify_all();
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  bool take_turn() {
    std::unique_lock lock(mutex_);
    const std::size_t first = claimed_;
    for (std::uint64_t bytes = 0;
         bytes < bytes_a_turn && claimed_ < first + files_a_turn && is_worth_reading_ahead(plan_, claimed_);)
      bytes += plan_.inputs[claimed_++].size.value_or(0);
    const std::size_t end = claimed_;
    if (has_stopped_ || end == first) return false;
    lock.unlock();

    std::vector<ReadInput> inputs;
    for (std::size_t room = most_bytes_held; first + inputs.size() < end;) {
      std::optional<ReadInput> read = read_whole(plan_, plan_.inputs[first + inputs.size()], symbols_, room);
      if (!read) break;
      inputs.push_back(std::move(*read));
    }

    lock.lock();
    turn_passed_.wait(lock, [&] { return has_stopped_ || committed_ == first; });
    if (has_stopped_) return false;
    lock.unlock();
    for (const ReadInput& input : inputs) commit_(input);
    lock.lock();
    committed_ += inputs.size();
    has_stopped_ = has_stopped_ || committed_ < end;
    turn_passed_.notify_all();
    return true;
  }

  const Plan& plan_;
  Symbols& symbols_;
  const std::function<void(const ReadInput&)>& commit_;
  std::mutex mutex_;
  std::condition_variable turn_passed_;
  std::size_t claimed_;
  std::size_t committed_;
  bool has_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

bool is_worth_reading_ahead(const Plan& plan, std::size_t input) {
  if (input >= plan.inputs.size()) return false;
  const PlannedInput& planned = plan.inputs[input];
  // One that is given up is read again, which neither a pipe nor the user's program may be.
  return planned.path != "-" &&
         planned.size.value_or(UINT64_MAX) <= chunks_in_a_small_file * plan.settings.chunk_size &&
         !plan.pipeline.readers[planned.reader].type->about.runs_programs;
}

void read_ahead(const Plan& plan, std::size_t first, Symbols& symbols,
                const std::function<void(const ReadInput&)>& commit) {
  FileWorkers workers(plan, first, symbols, commit);
  run_on_threads(static_cast<unsigned>(std::min<std::size_t>(plan.settings.jobs, plan.inputs.size() - first)),
                 [&] { workers.work(); });
  workers.rethrow_failure();
}

}  // namespace stackpipe
