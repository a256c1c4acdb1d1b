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
  bool runs_programs = false;  ///< Those of the user's choice, and so only with `--allow-exec`.
  std::string plugin{};        ///< The name of the one that it comes from, if any.
};

enum class Order {
  any,         ///< Equal samples may come merged, without their times.
  per_thread,  ///< Each thread's samples in time order.
  global,      ///< All samples in time order.
};

/// What a filter or a writer needs of the samples that it gets. The engine plans from this.
struct Needs {
  Order order = Order::any;
  bool survey = false;  ///< To see every sample once before it gets the first.
  bool consecutive_samples =
      false;                   ///< It compares consecutive samples, so input without time order is refused.
  bool timeline = false;       ///< It shows samples along time.
  bool sample_counts = false;  ///< Its result depends on how many samples a record stands for.
  bool labels = false;    ///< Unless one needs them, none gets them: they keep equal stacks from merging.
  bool compares = false;  ///< It gets the baseline's samples too. Other writers get only the profile's.
  bool baseline = false;  ///< It cannot do without one.
  bool replaces = false;  ///< A filter that emits samples of its own making, in any order, for those it gets.
  bool inputs =
      false;  ///< It tells inputs apart. Unless one does, or needs order, like ones become one source.
  std::vector<std::string> label_keys{};  ///< The labels that it needs, if not all.
  bool all_metrics = false;               ///< A writer that shows every metric, and not only the chosen one.
  bool squares = false;                   ///< It needs `Sample::squares`.
};

/// What a run has to tell its user, each thing once. The texts must be safe to print.
struct Notes {
  std::vector<std::string> remarks;
  std::vector<std::string> warnings;  ///< The result may mislead. Shown even under `--quiet`.

  std::vector<std::string> breaches;  ///< Limits that were passed. The program then exits with 3.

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
