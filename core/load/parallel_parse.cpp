#include "core/load/parallel_parse.hpp"

#include <vector>

#include "core/io/chunker.hpp"
#include "core/threads/ordered_workers.hpp"

namespace stackpipe {
namespace {

/// Each worker has its own cache line, because each is written by a different core.
struct alignas(64) ChunkWorker {
  Chunk chunk;
  Lines lines;
  std::unique_ptr<RecordParser> parser;

  void parse(const RecordReader& reader, ParsedChunk& parsed) {
    if (!parser) parser = reader.make_parser();
    lines.assign(chunk.text(), chunk.is_last, chunk.is_cut);
    parsed.lines = lines.size();
    parsed.bytes = chunk.size;
    parsed.is_last = chunk.is_last;
    parsed.batch.clear();
    parsed.batch.count_lines(lines.count_filled());
    parser->parse(lines, parsed.batch);
    if (!chunk.broken_line.empty()) parsed.batch.cut_off(lines.size(), chunk.broken_line);
  }
};

}  // namespace

void parse_in_parallel(ByteSource& text, const RecordReader& reader, unsigned jobs, std::size_t chunk_size,
                       const Limits& limits, const std::function<void(const ParsedChunk&)>& commit) {
  Chunker chunker(
      text, [&reader](std::string_view lines) { return reader.last_record_start(lines); }, limits.record_mib,
      chunk_size);
  std::vector<ChunkWorker> workers(jobs);
  std::vector<ParsedChunk> slots(jobs == 1 ? 1 : 4 * std::size_t{jobs});
  run_in_order(
      jobs, slots.size(),
      {.take = [&](std::size_t worker, std::size_t /*slot*/) { return chunker.next(workers[worker].chunk); },
       .process = [&](std::size_t worker, std::size_t slot) { workers[worker].parse(reader, slots[slot]); },
       .commit =
           [&](std::size_t slot) {
             commit(slots[slot]);
             return true;
           }});
}

}  // namespace stackpipe
