#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/component/reader.hpp"
#include "readers/pprof/differences.hpp"

namespace stackpipe::pprof {

/// Returns unordered contents whose default metric is the last of `metrics`. The metric `samples` counts
/// records unless `metrics` includes it.
Contents merged_contents(const OpenRequest& request, std::string format, const std::vector<Metric>& metrics);

/// Where the values of one sample type go.
struct Column {
  std::optional<std::size_t> metric;  ///< Unset if the sample type is left out.
  std::int64_t scale;
  std::string name;
};

struct TypedContents {
  Contents contents;
  std::vector<Column> columns;
  Signs signs;
  Values values{};  ///< A buffer for `add`.

  /// Adds a sample, which has an amount for each column, to the profile. In a comparison, its decreases go to
  /// the baseline, whose thread is `threads[1]`. `records` is the count if the profile has no sample counts.
  void add(Record record, std::array<ThreadId, 2> threads, std::span<const FrameId> frames,
           std::span<const Int128> amounts, std::uint64_t records, Batch& out);
};

/// Builds the contents of a profile that lists the name and unit of each sample type. `default_type` may be
/// empty. `is_negative` tells for each type whether it has a negative value.
TypedContents typed_contents(const OpenRequest& request, std::string format,
                             const std::vector<std::pair<std::string_view, std::string_view>>& types,
                             std::string_view default_type, const std::vector<bool>& is_negative);

/// Stores the period type. If that is a time and the profile counts samples, also sets the source's period.
void apply_period(const PeriodType& type, Source& source);

/// The name of a function without a C++ argument list, as pprof shows it.
std::string shown_name(std::string_view name);

/// Moves a trailing `file:line` or `file:line:column` from `text` into `frame`.
void take_source_place(std::string_view& text, FrameText& frame);

/// What the reports `-traces` and `-top` share: a preamble, and rounded amounts of one sample type.
class ReportText {
 public:
  /// `first_amount` returns a line's amount, if any. Amounts in the first `preamble` lines are ignored.
  ReportText(const OpenRequest& request, const std::string& format,
             std::string_view (*first_amount)(std::string_view line), std::size_t preamble = 0);

  /// Takes the amount after `words` in the preamble as the report's total.
  void take_total(const Lines& head, std::string_view words);

  [[nodiscard]] const Contents& contents() const { return contents_; }

  /// Like `is_report_preamble`, but also accepts comments. Throws a RunError at a report of another type.
  [[nodiscard]] bool is_preamble(std::string_view line) const;

  struct Amount {
    Value size;
    bool is_negative = false;
  };

  /// Returns nullopt if the amount is malformed or in the wrong kind of unit.
  [[nodiscard]] std::optional<Amount> value_of(std::string_view amount) const;

  /// Interns a function as reports print it: `[address] name [file:line] [(inline)]`.
  [[nodiscard]] FrameId frame_for(std::string_view text, FingerprintCache<FrameId>& known) const;
  [[nodiscard]] LabelsId intern(const Labels& labels) const { return symbols_.intern(labels); }

  void add(std::uint64_t line, std::span<const FrameId> frames, LabelsId labels, Amount amount,
           Batch& out) const;

 private:
  std::string_view (*first_amount_)(std::string_view line);
  Symbols& symbols_;
  std::string type_name_;
  std::string unit_;
  Contents contents_;
  ThreadId thread_;
  Signs signs_;
};

/// Whether a line is one of those that pprof prints above a report.
bool is_report_preamble(std::string_view line);

/// Whether a word is a number with or without a unit, such as `0`, `-20ms` or `1.50MB`.
bool is_amount(std::string_view word);

}  // namespace stackpipe::pprof
