#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "core/component/options.hpp"

namespace stackpipe {

/// What readers, filters and writers all declare.
struct About {
  std::string name;
  std::vector<std::string> aliases{};
  std::string summary;  ///< One line, for `list`.
  std::string example;  ///< An entry as it would stand in a pipeline.
  std::vector<OptionSpec> options{};
  std::function<void(const Options&)> check{};  ///< Rejects options that do not go together.
  /// Set if it runs a program of the user's choice, which needs `--allow-exec`. It gives the command.
  std::function<std::string(const Options&)> program{};
  std::string plugin{};      ///< The name of the one that it comes from, if any.
  bool has_no_file = false;  ///< A reader that makes its samples, or a writer that keeps them.
  bool is_gate = false;  ///< It judges the input, so it is never dropped silently nor given damaged input.
};

enum class Order {
  any,         ///< Equal samples may come merged, without their times.
  per_thread,  ///< Each thread's samples in time order.
  global,      ///< All samples in time order.
};

/// What a filter or a writer needs of the samples that it gets. The engine plans from this.
struct Needs {
  Order order = Order::any;
  bool survey = false;               ///< To see every sample in a first pass.
  bool consecutive_samples = false;  ///< It compares them, so input without time order is refused.
  bool timeline = false;             ///< It shows samples along time.
  bool sample_counts = false;        ///< Its result depends on how many samples a record stands for.
  bool labels = false;    ///< All of them. Labels that nothing needs are dropped, so that equal stacks merge.
  bool compares = false;  ///< A writer that gets the baseline's samples too.
  bool baseline = false;  ///< It cannot do without one.
  bool replaces = false;  ///< A filter that emits samples of its own, in any order, for those it gets.
  bool inputs = false;  ///< It tells inputs apart. Otherwise, unordered inputs that are alike share a source.
  std::vector<std::string> label_keys{};  ///< The labels that it needs, if not all.
  bool all_metrics = false;               ///< A writer that shows every metric, and not only the chosen one.
  bool squares = false;                   ///< It needs `Sample::squares`.
  bool addresses = false;   ///< It needs frames' locations. Otherwise they are dropped, as labels are.
  bool all_events = false;  ///< A writer that gets every event's samples, and not only those of its metric.
  bool lines = false;       ///< It uses frames' files and lines, which a reader may have to look up.
  bool symbolizes =
      false;  ///< A filter that names frames by their addresses, and reports those that it cannot.
  bool few_valued_labels = false;  ///< All labels that have at most `Symbols::few_values`.
  bool runs = false;               ///< It tells runs of the program apart, by `Source::run`.
  bool compared_runs = false;      ///< It needs `runs` and `squares` where there is a baseline.
  /// A writer that counts no calls, so even the samples of a log of calls may be added up for it. `add`
  /// leaves this alone, as it holds for a pipeline only if it does for all of its writers.
  bool only_sums = false;

  /// Makes these the needs of both.
  void add(const Needs& more);
};

/// How each filter and writer declares its needs.
using NeedsOf = std::function<Needs(const Options&)>;

/// For needs that no option changes.
inline NeedsOf always(const Needs& needs) {
  return [needs](const Options&) { return needs; };
}

/// What a run has to tell its user, each thing once. The texts must be safe to print.
struct Notes {
  std::vector<std::string> remarks;
  std::vector<std::string> warnings;  ///< The result may mislead. Shown even under `--quiet`.

  bool says_input_is_cut = false;     ///< Among the notes on one input.
  std::vector<std::string> breaches;  ///< Limits that were exceeded. The program then exits with 3.

  void remark(const std::string& text) { add(remarks, text); }
  void warn(const std::string& text) { add(warnings, text); }
  void add_all(const Notes& more) {
    for (const std::string& text : more.remarks) remark(text);
    for (const std::string& text : more.warnings) warn(text);
  }

 private:
  static void add(std::vector<std::string>& texts, const std::string& text) {
    // Each of 100,000 inputs may have something to say.
    constexpr std::size_t most = 50;
    if (texts.size() > most || std::find(texts.begin(), texts.end(), text) != texts.end()) return;
    texts.push_back(texts.size() < most ? text : "there are more than these");
  }
};

}  // namespace stackpipe
