#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "core/component/batch.hpp"
#include "core/component/call_log.hpp"
#include "core/component/component.hpp"
#include "core/component/head.hpp"
#include "core/component/input_cache.hpp"
#include "core/model/metric.hpp"
#include "core/model/origin.hpp"
#include "core/model/source.hpp"
#include "core/model/symbols.hpp"

namespace stackpipe {

struct History;
class File;
class Input;
class Registry;

/// The total that an input's header states. The user is warned if the records add up to less.
struct StatedTotal {
  Value amount;
  std::string unit;
  double tolerance = 0;  ///< The share that may be missing because the numbers are rounded.
};

/// A metric that the user declared as a multiple of another. It is the input's last.
struct DerivedMetric {
  std::size_t from = 0;
  Int128 factor = 0;  ///< In billionths.
};

/// What a reader learned from the head of an input.
struct Contents {
  std::string format;           ///< The format's name, for the summary.
  std::vector<Source> sources;  ///< The reader's threads refer to these by index.
  std::vector<Metric> metrics{Metric::samples()};
  std::size_t default_metric = 0;

  std::optional<CallLog> call_log{};  ///< Set by a reader that gives call events in place of samples.

  std::size_t preamble_lines = 0;  ///< Leading lines that a RecordReader has consumed. Its parsers skip them.

  /// Why the input's counts may not be samples, or its order not time order. Relying on either is refused.
  std::string count_doubt{};
  std::string order_doubt{};
  /// Why the profile is meaningless without its baseline. A writer that does not compare is refused.
  std::string one_side_doubt{};

  std::shared_ptr<const History> history{};  ///< Set if the input stands for others that were read earlier.
  std::optional<StatedTotal> stated_total{};
  Origin origin{};
  bool has_byte_offsets = false;           ///< The engine sets it for a RandomAccessReader.
  std::optional<DerivedMetric> derived{};  ///< The engine sets it from the reader's options.
};

/// Parses pieces of one input on one thread. Each piece starts at a record and holds whole records. Pieces
/// come in any order, so a parser may keep caches between them and nothing else.
class RecordParser {
 public:
  virtual ~RecordParser() = default;
  virtual void parse(const Lines& lines, Batch& out) = 0;
};

/// A format of records that stand alone. The engine cuts the input between them and parses in parallel.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  /// Whether the input may be cut just before `line`. It must not be true inside a record.
  [[nodiscard]] virtual bool starts_record(std::string_view /*line*/, std::string_view /*previous*/) const {
    return true;
  }
  /// Override this if two lines do not show where a record starts. `lines` are whole and start at a record.
  /// Returns the offset of a record near their end, or 0 to ask for more. Called by one thread at a time.
  [[nodiscard]] virtual std::size_t last_record_start(std::string_view lines) const;

  /// False if the format needs `last_record_start`, so that reading cannot start in the middle of a file.
  [[nodiscard]] virtual bool can_start_anywhere() const { return true; }

  [[nodiscard]] virtual std::unique_ptr<RecordParser> make_parser() const = 0;
};

/// A format that has to be read from start to end. Its line indexes count from the start of the input.
class StreamReader {
 public:
  virtual ~StreamReader() = default;
  virtual void read(ByteSource& input, Batch& out) = 0;
};

/// A binary format that is read in any order, from `OpenRequest::seekable`. Positions are byte offsets.
class RandomAccessReader {
 public:
  virtual ~RandomAccessReader() = default;
  /// The reader may use `jobs` threads, but only one at a time may call `out`. The result must not depend on
  /// `jobs`.
  virtual void read(Batch& out, unsigned jobs) = 0;
};

/// Damage in a binary input. The engine adds the input's name.
class CorruptInput : public RunError {
 public:
  CorruptInput(std::uint64_t offset, const std::string& cause) : RunError(cause), offset(offset) {}

  std::uint64_t offset;
};

struct OpenedInput {
  Contents contents;
  std::variant<std::unique_ptr<RecordReader>, std::unique_ptr<StreamReader>,
               std::unique_ptr<RandomAccessReader>>
      reader;
};

/// How much the head of an input looks like a format.
enum class Likeness {
  none,
  ambiguous,  ///< The reader would accept the input, but it may not be a profile. `auto` refuses it.
  possible,
  likely,
  certain,
};

struct ReaderType;

struct Match {
  const ReaderType* reader = nullptr;
  Likeness likeness = Likeness::none;
};

/// An input to open. Only `symbols` and `notes` last beyond the call.
struct OpenRequest {
  const std::string& name;  ///< The path, or "standard input".
  Head& head;
  const Options& options;
  Symbols& symbols;
  Notes& notes;
  const Registry& registry;
  Match best_match;  ///< The registry's reader that matches the head best.
  std::string temp_dir{};
  Limits limits{};
  /// Returns the input as a file, for a RandomAccessReader whose `prepare_input` has kept the bytes. The file
  /// lives as long as the reader. The call invalidates views of the head.
  std::function<const File&()> seekable{};
  Needs needs{};      ///< The whole pipeline's needs, so that a reader can skip work.
  unsigned jobs = 1;  ///< The threads that a StreamReader may use. Its result must not depend on them.
  std::vector<std::string> shown_metrics{};  ///< Each writer's option `metric`; empty for the default.

  std::optional<std::int64_t> written_at{};  ///< See `Input::written_at`.
  std::shared_ptr<InputCache> cache = std::make_shared<InputCache>();

  /// Throws a RunError that names the input.
  [[noreturn]] void fail(std::string_view cause) const;
};

/// An input that has not been decoded yet.
struct RawInput {
  Input& input;
  const Options& options;
  const Registry& registry;
  bool is_chosen;  ///< The user named this reader. Else the input may be of any format.
};

/// The options that the registry adds to every reader.
inline constexpr std::array<std::string_view, 7> common_reader_options{
    "path", "labels", "path_labels", "measures", "per_count", "max_skipped", "max_unreadable"};

void add_common_reader_options(About& about);

inline bool is_common_reader_option(std::string_view name) {
  return std::ranges::find(common_reader_options, name) != common_reader_options.end();
}
struct ReaderType {
  About about;
  std::function<Likeness(const Head&)> sniff;  ///< Empty if the format cannot be detected.
  std::function<OpenedInput(const OpenRequest&)> open;
  /// For binary formats: keeps the bytes undecoded or pipes them through a program. Returns true if so.
  std::function<bool(const RawInput&)> prepare_input{};
  /// For a recording that is a folder: returns the other files that are read along with the given one.
  std::function<std::vector<std::string>(const std::string&)> companions{};
  std::string sample{};  ///< A short input that its example reads, for `explain` and `plugin check`.
  bool has_custom_format = false;  ///< The user's options or program say what the format is.
  std::string expected{};          ///< The expected stacks of `sample` as text, if there are any.

  std::shared_ptr<const Options> definition{};  ///< The definition, if this is a declared format.
  bool may_hold_baseline = false;               ///< One input may contain both a profile and its baseline.
  bool detects = false;  ///< The reader detects each input's format and delegates to its reader.
  /// Rates how likely it is that stackpipe wrote a file of this format, so that an output may replace it.
  /// Returns `certain` for a file that names stackpipe as its producer.
  std::function<Likeness(Head&)> is_own_output{};
  /// An input for which this is true goes to this reader, whichever reader the pipeline names.
  std::function<bool(Lookahead& bytes)> claims{};
};

/// Opens an input with a reader, unless it is empty or plainly of another format.
OpenedInput open_input(const ReaderType& type, const OpenRequest& request);

/// Returns an `is_own_output` for a format in which stackpipe's files start with `start`.
std::function<Likeness(Head&)> own_outputs_start_with(std::string_view start);

/// The options `frequency` and `max_gap`, for readers of input in time order.
OptionSpec frequency_option();
OptionSpec max_gap_option();

/// Sets the period from the option `frequency`. Returns false if that option is not given.
bool apply_frequency(const Options& options, Source& source);
void apply_max_gap(const Options& options, Source& source);

/// Calls `visit(lines, index of the first)` for all of a stream, a piece at a time, and counts the lines.
void for_each_piece(ByteSource& input, const Limits& limits, Batch& out,
                    const std::function<void(const Lines&, std::uint64_t)>& visit);

}  // namespace stackpipe
