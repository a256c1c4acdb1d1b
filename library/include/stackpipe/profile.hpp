#pragma once

#include <memory>
#include <span>
#include <stackpipe/run.hpp>

namespace stackpipe {
class LoadedProfile;
}

#pragma GCC visibility push(default)
namespace stackpipe {

/// How to read the inputs. Most fields are as the flags of `stackpipe convert`.
struct LoadOptions {
  std::string reader = "auto";  ///< As `name` or `name=YAML`.
  /// If false, equal samples are added up while reading. That is faster, but leaves nothing for a timeline.
  bool keep_times = true;
  Control control{};
  std::vector<std::string> plugins{};
  std::vector<const sp_plugin*>
      linked_plugins{};  ///< See `InProcess::plugins`. They must outlive the profile.
  std::map<std::string, std::string_view> bytes{};  ///< They stand in for the input at each path.
  std::vector<std::string> settings{};              ///< Such as "limits.depth=5000000".
  std::vector<std::string> symbol_path{};
  bool debuginfod = false;
  unsigned jobs = 0;  ///< 0 for all usable cores.
  bool strict = false;
  bool allow_exec = false;
  std::string temp_dir{};
};

struct TopOptions {
  std::string metric{};       ///< Empty for the default.
  std::size_t limit = 20;     ///< 0 for all rows.
  std::string sort = "self";  ///< Or "total" or "per_call". A comparison sorts by the size of the change.
  std::string granularity = "function";  ///< Or "file" or "line".
  bool by_thread = false;
  Control control{};
};

struct WriteOptions {
  std::string writer{};  ///< As `name` or `name=YAML`. By default the path's ending decides.
  bool force = false;    ///< The output may replace a recording that stackpipe did not write.
  Control control{};
};

/// Samples that have been read once, and can be asked about any number of times. What does not fit in a
/// fixed amount of memory is kept in a temporary file.
///
/// A profile never changes, and a copy shares its samples. Any thread may use one; calls on profiles that
/// share samples take turns. Amounts are doubles, and so exact up to 2^53. Writers get the exact values.
class Profile {
 public:
  struct Metric {
    std::string name;
    std::string unit;  ///< Such as "nanoseconds". Empty for a plain count.
    double total = 0;
    double baseline_total = 0;  ///< In a comparison. It is no part of `total`.
    bool is_default = false;
  };

  struct Frame {
    std::string_view name;
    std::string_view module;
    std::string_view file;
    std::uint32_t line = 0;
    bool is_inlined = false;
  };

  struct Label {
    std::string key;
    std::string text;                    ///< Such as "checkout", "12" or "12 ms".
    std::optional<std::int64_t> number;  ///< If the text is a whole number, perhaps with a unit.
    std::string unit;
  };

  /// Its views last until the visitor returns.
  struct Sample {
    std::span<const Frame> stack;  ///< Outermost first.
    bool is_truncated = false;     ///< Outer frames are missing, and the frame `[truncated]` stands for them.
    std::span<const double> values;  ///< One for each of `metrics()`. The first is how many samples this is.
    std::span<const Label> labels;
    std::optional<std::int64_t> time;  ///< In nanoseconds, on the input's clock.
    std::int64_t period = 0;           ///< How long one sample lasts, in nanoseconds. 0 if that is not known.
    bool is_wait = false;              ///< The thread was off the CPU.
    std::string_view thread;
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid;
    std::string_view event;
    std::string_view input;
  };

  /// A function's cost. In a comparison, each amount is the mean of its side's runs.
  struct Row {
    std::string name;
    std::string file;
    std::uint32_t line = 0;  ///< The function's first line, or with the granularity "line" the line itself.
    std::string thread;      ///< With `by_thread`.
    double self = 0;
    double total = 0;
    double baseline_self = 0;
    double baseline_total = 0;
    std::uint64_t calls = 0;  ///< Of all inputs together, where they count calls.
  };

  /// This profile after a filter, written as `name` or `name=YAML`: "focus=^parse". Its options are checked
  /// now, and it runs whenever the result is used.
  [[nodiscard]] Profile filter(const std::string& component) const;

  /// A comparison, for `top` and the writers that compare. Each side keeps its own filters.
  [[nodiscard]] Profile compared_with(const Profile& baseline, const Control& control = {}) const;

  /// The first is always `samples`, which totals only the default metric's event. Totals are those after the
  /// filters.
  [[nodiscard]] std::vector<Metric> metrics(const Control& control = {}) const;

  /// Visits each sample on the calling thread, in time order if times were kept. A baseline is left out.
  void for_each_sample(const std::function<void(const Sample&)>& visit, const Control& control = {}) const;

  /// The rows of the writer `top`.
  [[nodiscard]] std::vector<Row> top(const TopOptions& options = {}) const;

  /// Writes a file, whole or not at all. "-" is standard output.
  // NOLINTNEXTLINE(modernize-use-nodiscard): often only the file matters.
  RunResult write(const std::string& path, const WriteOptions& options = {}) const;

  /// What a writer, written as `name` or `name=YAML`, would put in a file.
  [[nodiscard]] std::string render(const std::string& writer, const Control& control = {}) const;

  /// What was read, skipped and left out, and what the filters did, as the program prints it.
  [[nodiscard]] std::string summary() const;

 private:
  friend Profile load(const std::vector<std::string>& paths, const LoadOptions& options);
  explicit Profile(std::shared_ptr<LoadedProfile> loaded) : loaded_(std::move(loaded)) {}

  std::shared_ptr<LoadedProfile> loaded_;
  std::vector<std::string> filters_;
};

/// Reads and merges files, folders and globs. "-" is standard input.
Profile load(const std::vector<std::string>& paths, const LoadOptions& options = {});

}  // namespace stackpipe
#pragma GCC visibility pop
