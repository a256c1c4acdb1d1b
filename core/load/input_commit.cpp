#include "core/load/input_commit.hpp"

#include "core/load/admission.hpp"
#include "core/load/thresholds.hpp"

namespace stackpipe {
namespace {

/// Rows of one file's ranges are merged, and their edges show whether one is missing.
void mark_as_piece(Report::Input& input, const std::string& path, const PlannedInput::Range& range) {
  input.name = path;
  input.is_piece = true;
  if (range.start < range.end) input.range_edges = {{range.start, 1}, {range.end, -1}};
}

}  // namespace

void InputCommit::begin(const std::string& name, const Contents& contents) {
  Collection::Position& position = collection_.position;
  if (!position.is_entered) admit_input(name, contents, plan_, collection_);
  position.is_entered = true;
  std::vector<std::size_t> places = metric_places(contents, collection_.profile);
  // A position restored from a checkpoint must match the input.
  if (!contents.sources.empty())
    Decoder::require(position.sources.size() == contents.sources.size() &&
                     std::ranges::max(places) < collection_.profile.metrics.size());
  intake_.start_input(std::move(places), planned().labels, contents.has_byte_offsets);
}

void InputCommit::record_skips(const Batch& batch, std::uint64_t first_line) {
  intake_.record_skips(batch, first_line);
  check_not_plainly_wrong(collection_.report, plan_.readers[planned().reader].options);
}

void InputCommit::end(const Contents& contents, const Notes& notes) {
  Report& report = collection_.report;
  report.notes.add_all(notes);
  if (report.inputs.back().records == 0 && !contents.history && !planned().range)
    fail_without_samples(report, report.inputs.back());
  Report::Input input = std::move(report.inputs.back());
  report.inputs.pop_back();
  if (contents.history) return report.absorb(contents.history->report, input);
  input.is_cut = input.is_cut || notes.says_input_is_cut;
  if (const auto& range = planned().range) mark_as_piece(input, planned().path, *range);
  report.add_input(std::move(input));
}

void InputCommit::add_whole(const ReadInput& input) {
  if (input.failure) std::rethrow_exception(input.failure);
  begin(input.name, input.contents);
  for (const auto& [batch, first_line] : input.batches) record_skips(batch, first_line);
  for (const auto& [batch, first_line] : input.batches) add_samples(batch, first_line);
  end(input.contents, input.notes);
}

}  // namespace stackpipe
