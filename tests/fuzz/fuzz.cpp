// The libFuzzer targets. $FUZZ_TARGET picks one: a reader's name, `perf.data`, `jfr-file`, `pipeline` or
// `checkpoint`. `./dev fuzz` runs them.
#include <sys/mman.h>

#include <cstdlib>

#include "core/files/file.hpp"
#include "core/files/temporary_folder.hpp"
#include "library/registry.hpp"
#include "library/run/run.hpp"
#include "pipeline/printing.hpp"
#include "readers/partial/seal.hpp"
#include "readers/perf/data/reader.hpp"

namespace stackpipe {
namespace {

const Registry& registry() {
  static const Registry all = make_registry({BUILD_DIR "/plugins/gpu_memory.so"});
  return all;
}

/// The path of a file in memory that now holds `bytes`.
std::string file_of(std::string_view bytes) {
  static File file(::memfd_create("input", 0), "input");
  file.truncate(0);
  file.seek(0);
  file.write(bytes);
  return "/proc/self/fd/" + std::to_string(file.descriptor());
}

/// With a checksum that matches, or no change would get past that.
std::string resealed(std::string_view bytes) {
  const std::string_view body = bytes.substr(0, bytes.size() - std::min(bytes.size(), seal_size));
  return std::string(body) + seal_of(body);
}

/// What a reader makes of the bytes goes on through writers, another for each size.
void fuzz_reader(const std::string& name, std::string_view bytes) {
  static const std::vector<Pipeline> pipelines = [&] {
    const std::string reader = name == "regex"       ? registry().readers().find(name)->about.example
                               : name == "perf.data" ? "perf"
                               : name == "jfr-file"  ? "jfr"
                                                     : name;
    std::vector<Pipeline> all;
    const char* const filtered =
        "chrome: {path: /dev/null, filters: [demangle, min_samples, smooth, min_count]}";
    for (const char* writer :
         {"folded: /dev/null", "chrome: /dev/null", "flamegraph: /dev/null", "pprof: /dev/null",
          "speedscope: /dev/null", "perfetto: /dev/null", "top: /dev/null", "samples: /dev/null",
          "html: /dev/null", "flamegraph: {path: /dev/null, layout: chart}", filtered}) {
      all.push_back(parse_pipeline(fmt::format("readers:\n- {}\nwriters:\n- {}", reader, writer), "fuzz",
                                   {{file_of("")}}, registry()));
    }
    return all;
  }();
  file_of(name == "partial" ? resealed(bytes) : bytes);
  run_pipeline(pipelines[bytes.size() % pipelines.size()], {.jobs = 1, .chunk_size = 200, .samples_held = 20},
               registry());
}

/// What is valid must print as something that is valid too.
void fuzz_pipeline(std::string_view bytes) {
  const std::string printed =
      print_pipeline(load_pipeline(file_of(bytes), {.leaves_input_open = true}, registry()));
  if (printed.size() > 1 << 16) return;
  try {
    parse_pipeline(printed, "printed", {.leaves_input_open = true}, registry());
  } catch (const UsageError& error) {
    throw std::logic_error(error.what());
  }
}

/// The bytes change a real checkpoint, as pairs of a place and a value.
void fuzz_checkpoint(std::string_view bytes) {
  static const TemporaryFolder folder;
  static const Pipeline pipeline =
      parse_pipeline("{readers: [perf: " SOURCE_DIR "/tests/data/cases/last-sample.perf], writers: [top]}",
                     "fuzz", {.settings = {"writers.0.path=" + folder.path("out")}}, registry());
  static const RunSettings settings{.jobs = 1, .checkpoint_path = folder.path("state"), .chunk_size = 50};
  static const std::string real = [] {
    struct Stopped {};
    RunSettings stopping = settings;
    stopping.checkpoint_interval = {};
    stopping.on_progress = [](const Progress& progress) {
      if (progress.phase == Progress::Phase::writing) throw Stopped{};
    };
    try {
      run_pipeline(pipeline, stopping, registry());
    } catch (const Stopped&) {
      return read_whole_file(settings.checkpoint_path);
    }
    throw std::logic_error("no checkpoint was left");
  }();
  std::string changed = real;
  for (; bytes.size() >= 3; bytes.remove_prefix(3))
    changed[(static_cast<unsigned char>(bytes[0]) * 256U + static_cast<unsigned char>(bytes[1])) %
            changed.size()] = bytes[2];
  write_whole_file(settings.checkpoint_path, resealed(changed));
  run_pipeline(pipeline, settings, registry());
}

}  // namespace
}  // namespace stackpipe

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const chosen = std::getenv("FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  static const std::string target = chosen != nullptr ? chosen : "auto";
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // These would start perf, which is not ours to test.
  if (bytes.starts_with("2ELIFREP") ||
      (bytes.starts_with("PERFILE2") && stackpipe::perf_data::needs_perf_script(bytes)))
    return 0;
  try {
    target == "pipeline"     ? stackpipe::fuzz_pipeline(bytes)
    : target == "checkpoint" ? stackpipe::fuzz_checkpoint(bytes)
                             : stackpipe::fuzz_reader(target, bytes);
  } catch (const stackpipe::RunError&) {
    // A clear error is a right answer. Any other exception is a finding.
  } catch (const stackpipe::UsageError&) {
  }
  return 0;
}
