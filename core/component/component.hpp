#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "core/component/options.hpp"
#include "core/model/labels.hpp"

namespace stackpipe {

/// What readers, filters and writers all declare.
struct About {
  std::string name;
  std::vector<std::string> aliases{};
  std::string summary;  ///< One line, for `list`.
  std::string example;  ///< An example of the component's entry in a pipeline.
  std::vector<OptionSpec> options{};
  std::function<void(const Options&)> check{};  ///< Rejects options that do not go together.
  /// Returns the user's command that the component runs, which needs `--allow-exec`. Empty if it runs none.
  std::function<std::string(const Options&)> program{};
  std::string plugin{};      ///< The name of the component's plugin. Empty if it is built in.
  bool has_no_file = false;  ///< True for a reader that generates samples or a writer that keeps them.
  bool is_gate = false;  ///< A gate judges the input, so it is never dropped silently or given damaged input.

  [[nodiscard]] bool has_option(std::string_view key) const {
    return std::ranges::count(options, key, &OptionSpec::name) > 0;
  }
};

enum class Order {
  any,    ///< Equal samples may come merged, without their times.
  calls,  ///< As `any`, but the samples of a call log stay apart and in order, so that calls can be counted.
  per_thread,  ///< Each thread's samples come in time order.
  global,      ///< All samples come in time order.
};

/// What a filter or a writer needs of its samples. Reading drops whatever no component needs.
struct Needs {
  /// `relied_on` means that the result depends on which sample follows which. Unordered input is then
  /// refused.
  enum class Time { unused, shown, relied_on };
  enum class Baseline { ignored, compared, required };
  /// Whether `Source::run` must tell the runs of the program apart.
  enum class Runs { merged, apart_if_compared, apart };
  /// `unnamed` asks readers not to symbolize either, because the component does that with its own options.
  enum class Addresses { dropped, kept, unnamed };

  Order order = Order::any;
  bool survey = false;  ///< The component sees every sample in a first pass.
  Time time = Time::unused;
  bool counts = false;  ///< The result depends on how many samples a record stands for.
  WantedLabels labels{};
  Baseline baseline = Baseline::ignored;  ///< For writers. Filters always get the baseline's samples.
  Runs runs = Runs::merged;
  bool inputs = false;   ///< Keeps inputs apart. Otherwise, similar unordered inputs share a source.
  bool metrics = false;  ///< A writer gets every metric and event, and not only the chosen metric's.
  bool squares = false;  ///< The component uses `Sample::squares`.
  Addresses addresses = Addresses::dropped;
  bool lines = false;  ///< The component uses frames' files and lines, which a reader may have to look up.

  [[nodiscard]] bool is_ordered() const { return order >= Order::per_thread; }
  [[nodiscard]] bool compares() const { return baseline != Baseline::ignored; }
  [[nodiscard]] bool keeps_addresses() const { return addresses != Addresses::dropped; }

  /// Widens these needs to cover `more` too.
  void add(const Needs& more);
};

/// How each filter and writer declares its needs.
using NeedsOf = std::function<Needs(const Options&)>;

/// Declares needs that do not depend on the options.
inline NeedsOf always(const Needs& needs) {
  return [needs](const Options&) { return needs; };
}

/// Messages for the user, without duplicates. The texts must be safe to print.
struct Notes {
  std::vector<std::string> remarks;
  std::vector<std::string> warnings;  ///< The result may mislead. Shown even under `--quiet`.

  bool says_input_is_cut = false;     ///< Set in one input's notes if that input is cut off.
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
