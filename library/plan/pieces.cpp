#include <fmt/format.h>

#include <utility>

#include "core/files/paths.hpp"
#include "core/files/provenance.hpp"
#include "core/load/input_reading.hpp"
#include "core/text/escape.hpp"
#include "core/text/json.hpp"
#include "library/plan/named_files.hpp"
#include "library/plan/plan.hpp"
#include "pipeline/printing.hpp"
#include "readers/json/parser.hpp"
#include "readers/partial/format.hpp"

namespace stackpipe {
namespace {

std::string line_for(const PlannedInput& input) {
  Json::Members labels;
  for (const auto& [key, value] : input.labels) labels.emplace_back(key, Json::lossless(value));
  const PlannedInput::Range range = input.range.value_or(PlannedInput::Range{0, UINT64_MAX});
  const Json piece =
      Json::object({{"reader", input.reader},
                    {"path", Json::lossless(input.path)},
                    {"labels", Json::object(labels)},
                    {"run", input.run},
                    {"must_be_profile", Json(true).only_if(input.must_be_profile)},
                    {"file_size", Json(input.size.value_or(0)).only_if(input.range.has_value())},
                    {"start", Json(range.start).only_if(input.range.has_value())},
                    {"end", Json(range.end).only_if(range.end != UINT64_MAX)},
                    {"bytes", std::min(range.end, input.size.value_or(0)) - range.start}});
  return piece.text() + '\n';
}

/// An input that cannot be opened is left to the worker, who reports it as any run does.
std::vector<std::uint64_t> boundaries_in(const Plan& plan, const PlannedInput& input,
                                         std::uint64_t piece_size) {
  try {
    Symbols symbols(plan.pipeline.limits);
    const LoadPlan loading = plan.loading();
    InputReading reading(loading, input, symbols);
    std::ranges::for_each(reading.contents().sources, partial::require_summable);
    // A file is left out whole or not at all, which only one worker can decide.
    return input.size > piece_size && !input.may_be_left_out ? reading.find_boundaries(piece_size)
                                                             : std::vector<std::uint64_t>{};
  } catch (const RunError&) {
    return {};
  }
}

std::uint64_t number_in(const JsonValue& piece, std::string_view key, std::uint64_t if_absent) {
  const JsonValue* const field = piece.find(key);
  return field != nullptr ? parse_integer<std::uint64_t>(field->text).value_or(if_absent) : if_absent;
}

}  // namespace

std::string split_into_pieces(const Pipeline& pipeline, RunSettings settings, const Registry& registry,
                              std::uint64_t piece_size) {
  require_summable(pipeline);
  const Plan plan(pipeline, std::move(settings), registry);
  Pipeline for_workers = pipeline;
  // A list of all inputs would be past the limit on a pipeline's size, and the pieces stand in for it.
  for (ReaderStep& reader : for_workers.readers) reader.options.set("path", {"pieces"}, "");
  const Json::Items warnings(plan.notes.warnings.begin(), plan.notes.warnings.end());
  std::string text =
      Json::object({{"pipeline", print_pipeline(for_workers)}, {"warnings", Json::array(warnings)}}).text() +
      '\n';

  std::size_t last_reader = npos;
  for (PlannedInput input : plan.inputs) {
    if (input.bytes || input.path == "-" || is_special_file(input.path))
      pipeline.readers[input.reader].options.reject(
          "workers can read only files, and not standard input or a pipe", "path");
    // Each reader's first input is opened too, so that an unsuitable format is refused before any worker
    // starts.
    const bool is_first = std::exchange(last_reader, input.reader) != input.reader;
    const bool is_opened =
        (is_first || input.size > piece_size) && !pipeline.readers[input.reader].type->about.program;
    std::uint64_t start = 0;
    for (const std::uint64_t boundary :
         is_opened ? boundaries_in(plan, input, piece_size) : std::vector<std::uint64_t>{}) {
      input.range = {std::exchange(start, boundary), boundary};
      text += line_for(input);
    }
    if (input.range) input.range = {start, UINT64_MAX};
    text += line_for(input);
  }
  return text;
}

std::vector<PlannedInput> read_pieces(const std::string& path, const Pipeline& pipeline) {
  const std::string text = read_text_file(path);
  std::vector<PlannedInput> inputs;
  JsonParser parser;
  std::size_t line = 0;
  for (std::string_view rest = text; !rest.empty(); ++line) {
    const JsonValue* const piece = parser.parse(take_until(rest, '\n'));
    if (piece != nullptr && piece->find("pipeline") != nullptr) continue;
    const bool is_piece = piece != nullptr && piece->find("path") != nullptr &&
                          number_in(*piece, "reader", npos) < pipeline.readers.size() &&
                          number_in(*piece, "start", 0) <= number_in(*piece, "end", UINT64_MAX);
    if (!is_piece)
      throw UsageError(fmt::format("{}:{}: this is no piece that 'stackpipe split' gives for this pipeline",
                                   printable(path), line + 1));
    PlannedInput& input = inputs.emplace_back(
        PlannedInput{restore_bytes(piece->find("path")->text), number_in(*piece, "reader", 0), {}});
    input.size = size_of_input(input.path);
    input.fingerprint = file_fingerprint(input.path);
    input.run = number_in(*piece, "run", 0);
    input.is_piece = true;
    input.must_be_profile = piece->find("must_be_profile") != nullptr;
    if (const JsonValue* labels = piece->find("labels")) {
      for (const JsonValue& label : *labels)
        input.labels.emplace_back(restore_bytes(label.key), restore_bytes(label.text));
    }
    if (piece->find("start") == nullptr) {
      input.may_be_left_out = may_be_left_out(input.path, pipeline.readers[input.reader].options);
      continue;
    }
    input.range = {number_in(*piece, "start", 0), number_in(*piece, "end", UINT64_MAX)};
    require_readable(input.path);
    if (input.size != number_in(*piece, "file_size", 0))
      throw RunError(printable(input.path) + " has changed since it was split");
  }
  if (inputs.empty()) throw UsageError(printable(path) + " lists no pieces");
  std::ranges::stable_sort(inputs, {}, &PlannedInput::reader);
  return inputs;
}

}  // namespace stackpipe
