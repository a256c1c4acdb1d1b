#include "core/load/input_reading.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/load/measures.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

class FirstBytes final : public ByteSource {
 public:
  FirstBytes(ByteSource& source, std::uint64_t count) : source_(source), left_(count) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = left_ == 0 ? 0 : source_.read(buffer, std::min<std::uint64_t>(size, left_));
    left_ -= got;
    return got;
  }
  [[nodiscard]] bool is_cut() const override { return source_.is_cut(); }
  [[nodiscard]] bool goes_on() const override { return left_ == 0; }

 private:
  ByteSource& source_;
  std::uint64_t left_;
};

/// Finds the first record that starts after two line ends in `text`, which may itself start mid-line.
std::optional<std::size_t> first_record_start(const RecordReader& reader, std::string_view text) {
  std::string_view rest = text.substr(0, line_start(text, text.size()));
  const std::size_t size = rest.size();
  take_until(rest, '\n');
  for (std::string_view previous = take_until(rest, '\n'); !rest.empty();) {
    const std::size_t start = size - rest.size();
    const std::string_view line = take_until(rest, '\n');
    if (reader.starts_record(trim_right(line), trim_right(std::exchange(previous, line)))) return start;
  }
  return std::nullopt;
}

}  // namespace

InputReading::InputReading(const LoadPlan& plan, const PlannedInput& planned, Symbols& symbols)
    : plan_(plan), planned_(planned), input_(planned.path, plan.resources.temp_dir, planned.bytes) {
  try {
    open(symbols);
  } catch (const CorruptInput& error) {
    throw RunError(describe_place(name_, error.offset, true) + ": " + error.what());
  } catch (const LimitError& error) {
    throw error.at(printable(input_.name()));
  }
  if (planned.range && planned.range->start > 0)
    name_ += fmt::format(" (from byte {})", planned.range->start);
}

void InputReading::open(Symbols& symbols) {
  const Limits& limits = plan_.limits;
  const ReaderStep& step = plan_.readers[planned_.reader];
  const auto& readers = plan_.registry.readers();
  const auto claimant = std::ranges::find_if(readers, [&](const ReaderType& reader) {
    return reader.claims && !step.needs_no_input() && reader.claims(input_.bytes());
  });
  const ReaderType& type = claimant != readers.end() ? *claimant : *step.type;
  if (type.prepare_input) type.prepare_input({input_, step.options, plan_.registry, true});
  head_ = std::make_unique<Head>(input_.text(), limits);
  if (plan_.check_start) plan_.check_start(planned_, *head_);
  name_ = input_.name();
  if (head_->text().empty() && !input_.warning().empty())
    throw RunError(fmt::format("{} is empty; {}", printable(name_), input_.warning()));
  Match match = plan_.registry.best_reader_for(*head_);
  if (plan_.accepts_bare_input && match.likeness == Likeness::ambiguous) match.likeness = Likeness::possible;
  opened_ = open_input(
      type, {name_, *head_, step.options, symbols, notes, plan_.registry, match, plan_.resources.temp_dir,
             limits, [this]() -> const File& { return input_.seekable(); }, plan_.needs, plan_.resources.jobs,
             plan_.shown_metrics, input_.written_at(), plan_.cache});
  settle_measures(opened_.contents, step.options, plan_);
  opened_.contents.has_byte_offsets =
      std::holds_alternative<std::unique_ptr<RandomAccessReader>>(opened_.reader);
}

void InputReading::read(unsigned jobs, std::optional<Offset> from, const Take& take) {
  Value found_total;
  read_all(jobs, from, [&](const Batch& batch, std::uint64_t first_line, std::optional<Offset> next) {
    found_total += batch.found_total();
    take(batch, first_line, next);
  });
  input_.check_unchanged();
  if (!input_.warning().empty()) notes.warn(input_.warning());
  if (std::ranges::any_of(contents().sources, &Source::is_incomplete))
    report_missing_part(printable(name_) + " was made from input that was cut off or had skipped records");
  if (input_.has_grown())
    report_missing_part(printable(name_) + " grew while it was read, so its end may be missing");
  if (input_.text().is_cut()) return report_missing_part(printable(name_) + " is cut off");
  // A piece, or the rest after a checkpoint, has only some of the records.
  const std::optional<StatedTotal>& stated = contents().stated_total;
  if (!stated || from || planned_.range || found_total >= stated->amount ||
      found_total.share_of(stated->amount) > 1 - stated->tolerance)
    return;
  report_missing_part(fmt::format("{} is cut off or filtered, as it holds {} and its header says {}",
                                  printable(name_), format_amount(found_total, stated->unit),
                                  format_amount(stated->amount, stated->unit)));
}

void InputReading::report_missing_part(const std::string& cause) {
  if (plan_.strict) throw RunError(cause);
  notes.warn(cause + "; what it holds was read");
  notes.says_input_is_cut = true;
}

void InputReading::read_all(unsigned jobs, std::optional<Offset> from, const Take& take) {
  if (const auto* records = std::get_if<std::unique_ptr<RecordReader>>(&opened_.reader)) {
    const bool is_small = head_->is_whole_input() && head_->text().size() <= 4 * plan_.resources.chunk_size;
    Offset start{head_->lines().text_of_first(contents().preamble_lines).size(), contents().preamble_lines};
    if (planned_.range && planned_.range->start > 0) start = {planned_.range->start, 0};
    read_records(**records, is_small ? 1 : jobs, from.value_or(start), take);
  } else {
    if (planned_.range)
      throw RunError(printable(input_.name()) + " cannot be read in pieces; has it changed?");
    Batch batch;
    batch.drain_with([&](const Batch& full) { take(full, 0, std::nullopt); });
    try {
      if (const auto* stream = std::get_if<std::unique_ptr<StreamReader>>(&opened_.reader)) {
        (*stream)->read(input_.text(), batch);
      } else {
        std::get<std::unique_ptr<RandomAccessReader>>(opened_.reader)->read(batch, jobs);
      }
    } catch (const CorruptInput& error) {
      throw RunError(describe_place(name_, error.offset, true) + ": " + error.what());
    } catch (const LimitAtLine& error) {
      const bool is_offset = contents().has_byte_offsets;
      throw error.at(describe_place(name_, error.line + (is_offset ? 0 : 1), is_offset));
    } catch (const LimitError& error) {
      throw error.at(printable(name_));
    }
    take(batch, 0, std::nullopt);
  }
}

void InputReading::read_records(const RecordReader& reader, unsigned jobs, Offset offset, const Take& take) {
  input_.skip_text(offset.text_bytes);
  FirstBytes text(input_.text(), (planned_.range ? planned_.range->end : UINT64_MAX) - offset.text_bytes);
  try {
    parse_in_parallel(text, reader, jobs, plan_.resources.chunk_size, plan_.limits,
                      [&](const ParsedChunk& chunk) {
                        const std::uint64_t first_line = offset.lines;
                        offset = {offset.text_bytes + chunk.bytes, offset.lines + chunk.lines};
                        // Reading cannot resume after the last chunk, where it would count a cut-off end
                        // twice, nor in the output of a program, which may differ next time.
                        take(chunk.batch, first_line,
                             chunk.is_last || input_.is_piped() ? std::nullopt : std::optional(offset));
                      });
  } catch (const LimitAtLine& error) {
    throw error.at(fmt::format("{}:{}", printable(name_), offset.lines + error.line + 1));
  } catch (const LimitError& error) {
    throw error.at(printable(name_));
  }
}

std::vector<std::uint64_t> InputReading::find_boundaries(std::uint64_t distance) {
  const auto* records = std::get_if<std::unique_ptr<RecordReader>>(&opened_.reader);
  std::vector<std::uint64_t> boundaries;
  if (records == nullptr || !(*records)->can_start_anywhere() || !input_.is_plain() || contents().call_log)
    return boundaries;
  constexpr std::size_t window = 1 << 18;
  for (std::uint64_t offset = distance; offset < planned_.size.value_or(0); offset += distance) {
    input_.skip_text(distance);
    const auto start = first_record_start(**records, input_.text().peek(window));
    if (start && (boundaries.empty() || boundaries.back() < offset + *start))
      boundaries.push_back(offset + *start);
  }
  return boundaries;
}

}  // namespace stackpipe
