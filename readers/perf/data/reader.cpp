#include "readers/perf/data/reader.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/threads/ordered_workers.hpp"
#include "readers/perf/data/file/record_stream.hpp"
#include "readers/perf/data/names/site_namer.hpp"
#include "readers/perf/data/replay.hpp"

namespace stackpipe::perf_data {
namespace {

class Reader final : public RandomAccessReader {
 public:
  Reader(Recording recording, const OpenRequest& request)
      : cache_(request.cache),
        recording_(std::move(recording)),
        plan_(plan_events(recording_, request)),
        symbolizer_(request.options, {wants_inlined_calls(request.options), request.needs.lines},
                    request.symbols),
        finder_(symbolizer_.search(), recording_),
        namer_(symbolizer_, finder_, request.needs.keeps_addresses(), request.symbols,
               cache_->get<SymbolCache>()),
        replay_(recording_, plan_, finder_, request.symbols, request.limits),
        notes_(request.notes) {}

  [[nodiscard]] const Contents& contents() const { return plan_.contents; }

  /// One thread goes through the records, while another names the stacks of an earlier chunk.
  void read(Batch& out, unsigned jobs) override {
    std::array<SampleChunk, 8> chunks;
    run_in_order(
        std::min(jobs, 2U), chunks.size(),
        {.take = [&](std::size_t /*worker*/, std::size_t slot) { return replay_.fill(chunks[slot]); },
         .process = [](std::size_t /*worker*/, std::size_t /*slot*/) {},
         .commit =
             [&](std::size_t slot) {
               namer_.add(chunks[slot].new_sites, chunks[slot].kernel, jobs);
               add_samples(chunks[slot], out);
               return true;
             }});
    replay_.tally(out);
    namer_.report(notes_);
  }

 private:
  [[nodiscard]] bool wants_inlined_calls(const Options& options) const {
    return options.is_given("inline") ? options.flag("inline") : recording_.header.has_stack_dumps();
  }

  void add_samples(const SampleChunk& chunk, Batch& out) {
    std::vector<Value> values(plan_.contents.metrics.size());
    for (const SampleChunk::Entry& entry : chunk.entries) {
      namer_.name(std::span(chunk.sites).subspan(entry.first_site, entry.end_site - entry.first_site),
                  frames_);
      std::ranges::fill(values, Value{});
      for (const SampleChunk::Amount& amount : {entry.amount, entry.second_amount})
        values[amount.metric] = Value::whole(amount.value);
      values[0] = Value::whole(entry.is_counted ? 1 : 0);
      out.count_lines(1);
      out.add(entry.record, frames_, values);
    }
  }

  std::shared_ptr<InputCache> cache_;
  Recording recording_;
  EventPlan plan_;
  Symbolizer symbolizer_;
  ModuleFinder finder_;
  SiteNamer namer_;
  Replay replay_;
  Notes& notes_;
  std::vector<FrameId> frames_;
};

/// Lists the files `data.0`, `data.1` and so on in the folder of `path`.
std::vector<std::string> parts_beside(const std::string& path) {
  std::vector<std::string> parts;
  for (std::error_code ignored;;) {
    std::string part = fmt::format("{}.{}", path, parts.size());
    if (!std::filesystem::is_regular_file(part, ignored)) return parts;
    parts.push_back(std::move(part));
  }
}

}  // namespace

/// perf writes a file for each of its buffers, and its index of event ids has their numbers.
bool lacks_part(const Recording& recording, const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::directory_iterator folder(std::filesystem::absolute(path).parent_path(), ignored);
  const auto files =
      static_cast<std::size_t>(std::count_if(begin(folder), end(folder), [](const auto& entry) {
        const std::string name = entry.path().filename();
        return name.starts_with("data.") && is_digits(name.substr(5));
      }));
  if (files != recording.parts.size()) return true;
  // A folder without such files comes from `perf record --kcore`.
  if (files == 0) return false;
  RecordStream stream(recording.file, recording.header.data_start, recording.header.data_end,
                      RecordStream::Compressed::skip);
  for (RawRecord record; stream.next(record);) {
    if (record.type != RecordType::id_index) continue;
    ByteCursor in = record.fields();
    for (std::uint64_t left = in.u64(); left > 0; --left) {
      const auto [id, buffer, cpu, tid] = in.read<std::array<std::uint64_t, 4>>();
      if (buffer >= files) return true;
    }
  }
  return false;
}

bool needs_perf_script(std::string_view start) {
  try {
    return !read_header(File::in_memory("the start of a recording", start)).undecodable_part().empty();
  } catch (const RunError&) {
    // The header may be cut off here, or `ulimit -f` may forbid the copy. Any real problem is found again
    // when the whole file is read.
    return false;
  }
}

std::vector<std::string> companions_of(const std::string& path) {
  const std::optional<File> file = base_name(path) == "data" ? open_regular_file(path) : std::nullopt;
  if (!file || read_range(*file, 0, magic.size()) != magic) return {};
  std::vector<std::string> companions = parts_beside(path);
  // `perf record --kcore` adds these.
  for (const char* name : {"kallsyms", "kcore", "modules"})
    companions.push_back(std::filesystem::path(path).replace_filename("kcore_dir") / name);
  return companions;
}

OpenedInput open(const OpenRequest& request) {
  const File& file = request.seekable();
  Recording recording{file, request.name, read_header(file),
                      request.written_at.value_or(file.status().modified_at)};
  if (const std::string_view part = recording.header.undecodable_part(); !part.empty())
    request.fail(
        fmt::format("it holds {}, which only perf decodes; set the reader's option via: perf", part));
  if (recording.header.is_folder) {
    for (const std::string& path : parts_beside(request.name))
      recording.parts.push_back(File::open(path, O_RDONLY));
    const std::string next = fmt::format("{}.{}", request.name, recording.parts.size());
    if (base_name(request.name) == "data" && lacks_part(recording, request.name))
      request.fail(
          fmt::format("{} is missing, with the samples of one of the threads of 'perf record --threads'",
                      printable(next)));
    if (recording.parts.empty() &&
        !std::filesystem::is_directory(std::filesystem::path(request.name).replace_filename("kcore_dir")))
      request.fail("this is one file of a folder that 'perf record --threads' wrote; give the folder");
  }
  const std::string program = recording.header.program;
  auto reader = std::make_unique<Reader>(std::move(recording), request);
  Contents contents = reader->contents();
  contents.origin.program = program;
  return {contents, std::move(reader)};
}

}  // namespace stackpipe::perf_data
