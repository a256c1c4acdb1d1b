#include "readers/pprof/forms.hpp"
#include "readers/pprof/report_text.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::pprof {
namespace {

/// The amount of a line such as `40ms   main.mix`, which starts a stack.
std::string_view leading_amount(std::string_view line) {
  const std::string_view word = take_word(line);
  return is_amount(word) && !line.empty() ? word : "";
}

/// A record lies between two separators: its labels, then the amount with the leaf, then the leaf's callers.
class TracesParser final : public RecordParser {
 public:
  explicit TracesParser(const ReportText& report) : report_(report) {}

  void parse(const Lines& lines, Batch& out) override {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = lines[i];
      if (line.empty()) continue;
      if (marks_traces(trim_left(line)) || (lines.may_be_cut(i) && line.starts_with('-'))) {
        end_record(out);
      } else if (!start_) {
        take_before_stack(lines, i, out);
      } else if (is_blank(line.front())) {
        frames_.push_back(report_.frame_for(line, known_));
      } else if (line.front() != '#') {
        out.skip(lines, i, "not a frame");
      }
    }
    // pprof closes the last stack with a separator too.
    if (start_ && lines.ending() != Lines::Ending::newline) {
      out.cut_off(*start_, lines[*start_]);
      value_.reset();
    } else if (start_) {
      out.warn_of_open_record();
    }
    end_record(out);
  }

 private:
  void take_before_stack(const Lines& lines, std::size_t index, Batch& out) {
    std::string_view line = trim_left(lines[index]);
    if (!leading_amount(line).empty()) {
      start_ = index;
      value_ = report_.value_of(take_word(line));
      if (!value_) out.skip(lines, index, "the amount is in another unit");
      frames_.push_back(report_.frame_for(line, known_));
    } else if (const std::size_t colon = std::min(line.find(":  "), line.find(":\t")); colon != npos) {
      labels_.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
    } else if (!report_.is_preamble(line)) {
      out.skip(lines, index, "neither a label nor an amount with a function");
    }
  }

  void end_record(Batch& out) {
    std::reverse(frames_.begin(), frames_.end());
    if (start_ && value_) report_.add(*start_, frames_, report_.intern(labels_), *value_, out);
    start_.reset();
    frames_.clear();
    labels_.clear();
  }

  const ReportText& report_;
  FingerprintCache<FrameId> known_;
  std::optional<std::size_t> start_;
  std::optional<ReportText::Amount> value_;
  std::vector<FrameId> frames_;
  Labels labels_;
};

bool follows_separator(std::string_view /*line*/, std::string_view previous) {
  return marks_traces(trim_left(previous));
}

}  // namespace

bool marks_traces(std::string_view line) {
  return consume_prefix(line, "-----------+-") && line.find_first_not_of('-') == npos;
}

bool fits_traces(std::string_view line) {
  // A table printed by a database client has such a separator too, but has `|` in the rows under it.
  const bool is_row = line.size() > 11 && line[11] == '|';
  const bool is_caller = line.size() - trim_left(line).size() >= 8;
  return !is_row &&
         (is_caller || !leading_amount(line).empty() || contains(line, ":  ") || is_report_preamble(line));
}

OpenedInput open_traces(const OpenRequest& request) {
  // The profile's own comments stand above the first separator, and may hold anything.
  const Lines& lines = request.head.lines();
  std::size_t preamble = 0;
  bool has_type = false;
  for (; preamble < lines.size() && !marks_traces(trim_left(lines[preamble])); ++preamble)
    has_type = has_type || trim_left(lines[preamble]).starts_with("Type:");
  // Without a `Type:` line, the start of the file is missing and those lines are a stack.
  if (!has_type) preamble = 0;
  ReportText report(request, "pprof -traces", leading_amount, preamble);
  report.take_total(lines, "Total samples = ");
  Contents contents = report.contents();
  contents.preamble_lines = preamble;
  return {contents, std::make_unique<DialectReader<TracesParser, ReportText>>(report, follows_separator)};
}

}  // namespace stackpipe::pprof
