#include "core/engine/parallel_parse.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

#include "core/engine/cores.hpp"
#include "core/io/chunker.hpp"

namespace stackpipe {
namespace {

/// Each worker reads a chunk, parses it while it is in its core's cache, and puts the result in a ring of
/// slots. Whoever finds the oldest slot ready commits it, so no worker waits for its turn.
class ChunkWorkers {
 public:
  ChunkWorkers(ByteSource& text, const RecordReader& reader, unsigned jobs, std::size_t chunk_size,
               const Limits& limits, const std::function<void(const ParsedChunk&)>& commit)
      : reader_(reader),
        commit_(commit),
        chunker_(
            text, [&reader](std::string_view lines) { return reader.last_record_start(lines); },
            limits.record_mib, chunk_size),
        slots_(jobs == 1 ? 1 : 4 * std::size_t{jobs}) {}

  void work() noexcept {
    Chunk chunk;
    Lines lines;
    std::unique_ptr<RecordParser> parser;
    while (Slot* const slot = read_next(chunk)) {
      try {
        if (!parser) parser = reader_.make_parser();
        if (!slot->failure) parse(*parser, chunk, lines, slot->parsed);
      } catch (...) {
        slot->failure = std::current_exception();
      }
      deliver(*slot);
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Slot {
    ParsedChunk parsed;
    std::exception_ptr failure;
    bool is_ready = false;
  };

  static void parse(RecordParser& parser, const Chunk& chunk, Lines& lines, ParsedChunk& parsed) {
    lines.assign(chunk.text(), chunk.is_last, chunk.is_cut);
    parsed.lines = lines.size();
    parsed.bytes = chunk.size;
    parsed.is_last = chunk.is_last;
    parsed.batch.clear();
    parsed.batch.count_lines(lines.count_filled());
    parser.parse(lines, parsed.batch);
    if (!chunk.broken_line.empty()) parsed.batch.cut_off(lines.size(), chunk.broken_line);
  }

  /// The slot for the chunk that was read, or null when there is no more to do.
  Slot* read_next(Chunk& chunk) {
    const std::scoped_lock reading(input_mutex_);
    if (input_ended_) return nullptr;
    {
      std::unique_lock lock(slots_mutex_);
      slot_freed_.wait(lock, [&] { return failure_ || read_ - committed_ < slots_.size(); });
      if (failure_) return nullptr;
    }
    Slot& slot = slots_[read_ % slots_.size()];
    try {
      input_ended_ = !chunker_.next(chunk);
      if (input_ended_) return nullptr;
    } catch (...) {
      slot.failure = std::current_exception();
      input_ended_ = true;
    }
    ++read_;
    return &slot;
  }

  void deliver(Slot& slot) {
    std::unique_lock lock(slots_mutex_);
    slot.is_ready = true;
    if (is_committing_) return;
    is_committing_ = true;
    while (!failure_ && slots_[committed_ % slots_.size()].is_ready) {
      Slot& oldest = slots_[committed_ % slots_.size()];
      lock.unlock();
      try {
        if (!oldest.failure) commit_(oldest.parsed);
      } catch (...) {
        oldest.failure = std::current_exception();
      }
      lock.lock();
      failure_ = oldest.failure;
      oldest.is_ready = false;
      ++committed_;
      slot_freed_.notify_all();
    }
    is_committing_ = false;
  }

  const RecordReader& reader_;
  const std::function<void(const ParsedChunk&)>& commit_;

  std::mutex input_mutex_;
  Chunker chunker_;
  std::uint64_t read_ = 0;
  bool input_ended_ = false;

  std::mutex slots_mutex_;
  std::condition_variable slot_freed_;
  std::vector<Slot> slots_;
  std::uint64_t committed_ = 0;
  bool is_committing_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void parse_in_parallel(ByteSource& text, const RecordReader& reader, unsigned jobs, std::size_t chunk_size,
                       const Limits& limits, const std::function<void(const ParsedChunk&)>& commit) {
  ChunkWorkers workers(text, reader, jobs, chunk_size, limits, commit);
  run_on_threads(jobs, [&] { workers.work(); });
  workers.rethrow_failure();
}

}  // namespace stackpipe
