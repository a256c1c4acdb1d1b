#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "core/component/batch.hpp"
#include "core/component/call_log.hpp"
#include "core/component/component.hpp"
#include "core/component/head.hpp"
#include "core/model/metric.hpp"
#include "core/model/source.hpp"
#include "core/model/symbols.hpp"

namespace stackpipe {

struct History;
class File;
class Input;
class Registry;

/// What a header says that the records add up to. The user is warned if they add up to less.
struct StatedTotal {
  Value amount;
  std::string unit;
  double tolerance = 0;  ///< The share that may be missing because the numbers are rounded.
};

/// What a reader learned from the head of an input.
struct Contents {
  std::string format;           ///< Its name, for the summary.
  std::vector<Source> sources;  ///< The reader's threads refer to these, from 0.
  std::vector<Metric> metrics{Metric::samples()};
  std::size_t default_metric = 0;

  std::optional<CallLog> call_log{};  ///< Set by a reader that gives call events in place of samples.

  std::size_t preamble_lines =
      0;  ///< Lines of the head that a RecordReader has dealt with, and is not given.

  /// Why its counts may not be samples, or its order not time. A pipeline that depends on that is refused.
  std::string count_doubt{};
  std::string order_doubt{};
  /// Why its profile means nothing without its baseline. A writer that does not compare is refused.
  std::string one_side_doubt{};

  std::shared_ptr<const History> history{};  ///< Set if the input stands for others that were read earlier.
  std::optional<StatedTotal> stated_total{};
  bool has_byte_offsets = false;  ///< The engine sets it for a RandomAccessReader.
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
  /// For formats in which two lines do not tell. Gets whole lines that start at a record, and returns where a
  /// late record starts, or 0 to see more. Called by one thread at a time.
  [[nodiscard]] virtual std::size_t last_record_start(std::string_view lines) const;

  /// False if it needs `last_record_start`, and so cannot be entered in the middle of a file.
  [[nodiscard]] virtual bool can_start_anywhere() const { return true; }

  [[nodiscard]] virtual std::unique_ptr<RecordParser> make_parser() const = 0;
};

/// A format that has to be read from start to end. Its line indexes count from the start of the input.
class StreamReader {
 public:
  virtual ~StreamReader() = default;
  virtual void read(ByteSource& input, Batch& out) = 0;
};

/// A binary format that is read in any order, from `OpenRequest::seekable`. Its places are byte offsets.
class RandomAccessReader {
 public:
  virtual ~RandomAccessReader() = default;
  /// It may use `jobs` threads, of which one at a time may call `out`. The result must not depend on their
  /// number.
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
  ambiguous,  ///< The reader would take it, but it could as well be no profile. `auto` refuses it.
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
  Match best_match;  ///< Among the registry's readers.
  std::string temp_dir{};
  Limits limits{};
  /// For a RandomAccessReader, whose `prepare_input` has kept the bytes. The file lasts as long as the
  /// reader, and views of the head end.
  std::function<const File&()> seekable{};
  Needs needs{};      ///< Of the whole pipeline, so that a reader can spare itself work.
  unsigned jobs = 1;  ///< The threads that a StreamReader may use. Its result must not depend on them.
  std::vector<std::string> shown_metrics{};  ///< The writers' options `metric`, empty for the default.

  std::optional<std::int64_t> written_at{};  ///< See `Input::written_at`.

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
inline constexpr std::array<std::string_view, 5> common_reader_options{"path", "labels", "path_labels",
                                                                       "max_skipped", "max_unreadable"};

void add_common_reader_options(About& about);

inline bool is_common_reader_option(std::string_view name) {
  return std::ranges::find(common_reader_options, name) != common_reader_options.end();
}
struct ReaderType {
  About about;
  std::function<Likeness(const Head&)> sniff;  ///< Empty for a reader that content cannot pick.
  std::function<OpenedInput(const OpenRequest&)> open;
  /// For what is not text: it may keep the bytes, or pipe them through a program. Says whether it did.
  std::function<bool(const RawInput&)> prepare_input{};
  /// For a recording that is a folder: the other files that are read as part of the one at a path.
  std::function<std::vector<std::string>(const std::string&)> companions{};
  std::string sample{};  ///< A short input that its example reads, for `explain` and `plugin check`.
  bool has_custom_format = false;  ///< The user's options or program say what the format is.
  std::string expected{};          ///< The stacks of `sample` as text, if it declares them.

  std::shared_ptr<const Options> definition{};  ///< Of a declared format.
  bool may_hold_baseline = false;  ///< An input can have sources that are the baseline of its others.
  bool detects = false;            ///< It hands each input to the reader that its content picks.
  /// How much a file of its format looks like one that stackpipe wrote, which an output may replace. It is
  /// `certain` for a file that names its producer.
  std::function<Likeness(Head&)> is_own_output{};
  /// An input for which this is true goes to this reader, whichever reader the pipeline names.
  std::function<bool(Lookahead& bytes)> claims{};
};

/// Opens an input with a reader, unless it is empty or plainly of another format.
OpenedInput open_input(const ReaderType& type, const OpenRequest& request);

/// For `is_own_output`, where stackpipe's files start with `start`.
std::function<Likeness(Head&)> own_outputs_start_with(std::string_view start);

/// The options `frequency` and `max_gap`, for readers of input in time order.
OptionSpec frequency_option();
OptionSpec max_gap_option();

OptionSpec time_unit_option(const std::string& default_value);

/// Sets the period from `frequency`, if that is given, and says whether it is.
bool apply_frequency(const Options& options, Source& source);
void apply_max_gap(const Options& options, Source& source);

/// Calls `visit(lines, index of the first)` for all of a stream, a piece at a time, and counts the lines.
void for_each_piece(ByteSource& input, const Limits& limits, Batch& out,
                    const std::function<void(const Lines&, std::uint64_t)>& visit);

}  // namespace stackpipe
