#include "library/checkpoint/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "core/files/paths.hpp"
#include "core/files/pending_file.hpp"
#include "core/model/measure.hpp"
#include "core/store/block_file.hpp"
#include "core/text/escape.hpp"
#include "library/checkpoint/collection_codec.hpp"
#include "pipeline/pipeline.hpp"
#include "readers/partial/report_codec.hpp"
#include "readers/partial/seal.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "stackpipe checkpoint\n";
constexpr std::uint64_t version = 3;

/// Returns a file's size, its modification time and a hash of pieces from all over it. Hashing the whole file
/// would cost much of the time that resuming saves.
std::string mark_of(const std::string& path) {
  constexpr std::uint64_t pieces = 64;
  const File file = File::open(path, O_RDONLY);
  const std::uint64_t size = file.size().value_or(0);
  const std::uint64_t piece_size = std::min<std::uint64_t>(4096, size / pieces + 1);
  std::string probed(std::min(size, pieces * piece_size), '\0');
  if (probed.size() == size) {
    file.read_at(0, probed.data(), size);
  } else {
    for (std::uint64_t i = 0; i < pieces; ++i) {
      file.read_at((size - piece_size) * i / (pieces - 1), probed.data() + i * piece_size, piece_size);
    }
  }
  return fmt::format("{} {} {}", size, file.status().modified_at, seal_of(probed));
}

/// Returns a line for each step, with the options that were given.
std::string describe_pipeline(const Plan& plan) {
  std::string text = plan.settings.strict ? "--strict\n" : "";
  if (!plan.settings.partial_path.empty()) text += "--partial\n";
  const auto add = [&](std::string_view kind, const auto& step) {
    text += fmt::format("{} {}{}\n", kind, step.type->about.name, step.options.to_string());
    if (const LoadedPlugin* plugin = plan.registry.plugin(step.type->about.plugin))
      text += fmt::format("plugin {} {}\n", plugin->name, plugin->version);
  };
  for (const ReaderStep& reader : plan.given.readers) {
    add(reader.is_baseline ? "baseline" : "reader", reader);
    if (const std::string formats = detectable_formats(reader, plan.registry); !formats.empty())
      text += "formats " + formats + '\n';
  }
  for (const FilterStep& filter : plan.given.filters) add("filter", filter);
  for (const WriterStep& writer : plan.given.writers) {
    add("writer", writer);
    for (const FilterStep& filter : writer.filters) add("its filter", filter);
  }
  return text;
}

/// Removes the filters of presets from a description, as they may change between releases. They run after
/// reading, so the saved samples stay valid. A checkpoint does not mark them, so they are matched by name.
std::string without_presets(std::string_view steps, const Pipeline& pipeline) {
  std::string text;
  while (!steps.empty()) {
    const std::string step = std::string(take_until(steps, '\n')) + ' ';
    const auto is_its_kind = [&](const FilterStep& filter) {
      return filter.is_from_preset && filter.needs().order == Order::any &&
             step.starts_with("filter " + filter.type->about.name + ' ');
    };
    if (std::ranges::none_of(pipeline.filters, is_its_kind)) text += step + '\n';
  }
  return text;
}

std::string first_difference(std::string_view before, std::string_view now) {
  for (;;) {
    const std::string_view old_step = take_until(before, '\n');
    const std::string_view new_step = take_until(now, '\n');
    const auto shown = [](std::string_view step) {
      return step.empty() ? "nothing" : '\'' + printable(step) + '\'';
    };
    if (old_step != new_step || old_step.empty())
      return fmt::format("it had {} where it has {}", shown(old_step), shown(new_step));
  }
}

bool is_stream(const std::string& path) {
  return is_standard_output(path) || is_special_file(path) || descriptor_named_by(path);
}

void require_regular_file(const std::string& path, const Options& options, std::string_view stream) {
  if (!is_stream(path)) return;
  options.reject(fmt::format("--checkpoint needs regular files, and a run with {} cannot be resumed",
                             path == "-" ? std::string(stream) : printable(path)),
                 "path");
}

}  // namespace

Checkpoint::Checkpoint(const Plan& plan) : plan_(plan), path_(plan.settings.checkpoint_path) {
  if (is_stream(path_)) throw UsageError("--checkpoint must name a regular file");
  for (const PlannedInput& input : plan.inputs)
    require_regular_file(input.bytes ? "-" : input.path, plan.pipeline.readers[input.reader].options,
                         input.bytes ? input.path : "standard input");
  for (const WriterStep& writer : plan.pipeline.writers) {
    if (!writer.type->about.has_no_file)
      require_regular_file(writer.options.text("path"), writer.options, "standard output");
  }
  for (const PlannedInput& input : plan.inputs)
    input_marks_.push_back(::access(input.path.c_str(), R_OK) == 0 ? mark_of(input.path) : "unreadable");
  const PendingFile can_be_written(path_);
}

void Checkpoint::restore(Collection& collection) {
  Resources resources = plan_.resources();
  resources.temp_dir = nearest_existing_folder(resolve_path(path_));
  collection.store = resources.make_store(plan_.needs.is_ordered());
  std::error_code ignored;
  // An empty file is what mktemp leaves.
  if (!fs::exists(path_, ignored) || fs::is_empty(path_, ignored)) return require_free_spool_path();
  const File file = File::open(path_, O_RDONLY);
  const std::uint64_t size = file.size().value_or(0);
  std::string bytes(std::min<std::uint64_t>(size, first_line.size()), '\0');
  file.read_at(0, bytes.data(), bytes.size());
  if (!first_line.starts_with(bytes)) {
    throw UsageError(
        fmt::format("--checkpoint {}: this is not a checkpoint, or its start is damaged", printable(path_)));
  }
  bytes.resize(size);
  file.read_at(0, bytes.data(), bytes.size());
  try {
    load(bytes, collection);
  } catch (const RunError& error) {
    refuse(error.what());
  }
  require_free_spool_path();
  collection.report.resumed_at = collection.stored_bytes + collection.position.stored_bytes;
}

void Checkpoint::require_free_spool_path() const {
  const std::string spool = plan_.settings.checkpoint_spool_path();
  if (std::error_code ignored; !fs::exists(fs::symlink_status(spool, ignored)) || BlockFile::is_one(spool))
    return;
  throw UsageError(
      fmt::format("--checkpoint keeps samples in {}, and another file is there; move that, or give the "
                  "checkpoint another name",
                  printable(spool)));
}

void Checkpoint::load(std::string_view bytes, Collection& collection) const {
  const std::optional<std::string_view> body = unsealed(bytes, first_line);
  if (!body) refuse("it is damaged, as its checksum does not match");
  Decoder in(*body);
  const std::uint64_t found = in.number();
  if (found < 1 || found > version) {
    refuse(fmt::format("it is of version {}, and this stackpipe reads versions up to {}", found, version));
  }
  check_unchanged(in);
  collection.profile.symbols.clean_texts(false);
  found == 1 ? version1::load_collection(in, plan_.registry.counters(), collection)
             : load_collection(in, found, plan_.registry.counters(), collection);
  collection.profile.symbols.clean_texts(true);
  if (found < 3) migrate_to_version3(collection.profile.sources, collection.report);
  if (ProfileTables& profile = collection.profile; found < 3 && !profile.sources.empty()) {
    for (Metric& metric : profile.metrics) metric.measure = measure_of(metric);
    const Source& first = profile.sources.front();
    collection.weighings = {
        {profile.default_metric, profile.default_metric, first.event.name, printable(first.name)}};
  }
  check_collection(collection, plan_);
  collection.store->load(in, plan_.settings.checkpoint_spool_path(), sample_check(collection, plan_));
}

void Checkpoint::check_unchanged(Decoder& in) const {
  const std::string_view before = in.text();
  const std::string now = describe_pipeline(plan_);
  if (without_presets(before, plan_.given) != without_presets(now, plan_.given))
    refuse("the pipeline has changed: " + first_difference(before, now));
  if (in.number() != plan_.inputs.size()) refuse("the list of inputs has changed");
  for (std::size_t i = 0; i < plan_.inputs.size(); ++i) {
    if (in.text() != plan_.inputs[i].path) refuse("the list of inputs has changed");
    if (in.text() != input_marks_[i])
      refuse(fmt::format("the input {} has changed", printable(plan_.inputs[i].path)));
  }
}

void Checkpoint::save_if_due(Collection& collection) {
  if (Clock::now() - saved_ >= plan_.settings.checkpoint_interval) save(collection);
}

void Checkpoint::save_after_reading(Collection& collection) {
  if (Clock::now() - started_ >= plan_.settings.checkpoint_interval) save(collection);
}

void Checkpoint::save(Collection& collection) {
  Encoder out;
  out.put_number(version);
  out.put_text(describe_pipeline(plan_));
  out.put_number(plan_.inputs.size());
  for (std::size_t i = 0; i < plan_.inputs.size(); ++i) {
    out.put_text(plan_.inputs[i].path);
    out.put_text(input_marks_[i]);
  }
  save_collection(collection, out);
  // The spool is saved before the checkpoint and only grows, so the previous checkpoint stays valid.
  collection.store->save(out, plan_.settings.checkpoint_spool_path());

  const std::string sealed = std::string(first_line).append(out.bytes());
  PendingFile pending(path_);
  pending.file().write(sealed);
  pending.file().write(seal_of(sealed));
  pending.file().sync();
  Publication publication(Publication::Access::owner_only);
  pending.add_to(publication);
  publication.commit();
  // The interval starts after saving, so that a slow disk still leaves time for reading.
  saved_ = Clock::now();
}

void Checkpoint::remove() const {
  discard_file(path_);
  if (const std::string spool = plan_.settings.checkpoint_spool_path(); BlockFile::is_one(spool))
    discard_file(spool);
}

void Checkpoint::refuse(std::string_view cause) const {
  throw UsageError(fmt::format("cannot resume from the checkpoint {}: {}; delete it to start over",
                               printable(path_), cause));
}

}  // namespace stackpipe
