#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/component/component.hpp"
#include "core/io/output.hpp"
#include "core/model/profile_tables.hpp"

namespace stackpipe {

struct Report;

/// What happened to the samples on their way to a writer, in sentences that are safe to print.
struct Account {
  std::vector<std::string> steps;
  std::vector<std::string> losses;  ///< What was skipped, left out or may mislead.
};

/// All that a writer works with. It lasts as long as the writer, and reading is over before it is made.
struct WriterContext {
  const Options& options;
  const ProfileTables& profile;
  std::size_t metric;  ///< The one that the option `metric` names, else the default.
  Output& out;
  Notes& notes;
  std::string_view pipeline_hash{};  ///< For an output to carry, beside the program's version.
  std::string temp_dir{};
  std::function<Account()> account{};  ///< For when the writer finishes.
  std::size_t inputs = 0;              ///< How many were read, without the baseline's.
  std::size_t baseline_inputs = 0;
  unsigned jobs = 1;  ///< How many threads it may use.
  /// How many inputs each `Source::run` is made of. One that is missing is a single input.
  std::map<std::uint64_t, std::size_t> inputs_in_runs{};
  std::string damage{};             ///< See `Report::damage`. It names no folder.
  const Report* reading = nullptr;  ///< The report as it was when reading ended.
  Needs needs{};                    ///< Those of the whole pipeline, which decided what reading kept.
};

/// It is called by one thread at a time, though not always the same one, and other writers may run meanwhile.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Called for every sample before the first `write`, if the writer needs a survey.
  virtual void survey(const Sample& /*sample*/) {}
  virtual void write(const Sample& sample) = 0;
  virtual void finish() = 0;
};

/// For writers of binary formats.
inline void refuse_terminal(const WriterContext& context) {
  if (context.out.terminal_columns() > 0)
    context.options.reject("this format is binary, and would garble the terminal; give it a path");
}

/// For writers that compare.
inline OptionSpec normalize_option() {
  return {.name = "normalize",
          .type = OptionType::flag,
          .default_value = "false",
          .help = "Scale the baseline to the same total, for recordings of different lengths."};
}

/// Adds `path` and `metric`, as the registry does for every writer.
void add_common_writer_options(About& about);

struct WriterType {
  About about;
  std::vector<std::string> endings;  ///< File endings for which `convert -o` picks it, with their dots.
  NeedsOf needs;
  std::function<std::unique_ptr<Writer>(const WriterContext&)> make;
  std::string advice_without_order{};  ///< How to make it do without time order, if an option can.
  std::string advice_for_calls{};      ///< What to use on a call log, if it needs sample counts.
};

}  // namespace stackpipe
