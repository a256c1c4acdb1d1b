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

/// The pipeline that leads to a writer, as YAML that is fit to pass on. Each list has an entry in each item.
struct Recipe {
  std::string preamble;  ///< The lines before `readers`.
  std::vector<std::string> readers{};
  std::vector<std::string> baseline{};
  std::vector<std::string> filters{};
};

/// All that a writer works with. It lasts as long as the writer, and reading is over before it is made.
struct WriterContext {
  const Options& options;
  const ProfileTables& profile;
  std::size_t metric;  ///< The index of the metric that the option `metric` names, or of the default.
  Output& out;
  Notes& notes;
  std::string_view pipeline_hash{};  ///< An output may record this beside the program's version.
  std::string temp_dir{};
  std::function<Account()> account{};  ///< Call this only when the writer finishes.
  std::size_t inputs = 0;              ///< The number of inputs read, without the baseline's.
  std::size_t baseline_inputs = 0;
  unsigned jobs = 1;  ///< How many threads the writer may use.
  /// How many inputs each `Source::run` is made of. A run that is not listed has one input.
  std::map<std::uint64_t, std::size_t> inputs_in_runs{};
  std::string damage{};             ///< See `Report::damage`. It names no folder.
  const Report* reading = nullptr;  ///< The report as it was when reading ended.
  Needs needs{};                    ///< The whole pipeline's needs, which decided what reading kept.
  std::function<std::optional<Recipe>()> recipe{};
};

/// A writer is called by one thread at a time, not always the same one. Other writers may run meanwhile.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Called for every sample before the first `write`, if the writer needs a survey.
  virtual void survey(const Sample& /*sample*/) {}
  virtual void write(const Sample& sample) = 0;
  virtual void finish() = 0;
};

/// Adds `path` and `metric`, as the registry does for every writer.
void add_common_writer_options(About& about);

struct WriterType {
  About about;
  std::vector<std::string> endings;  ///< File endings for which `convert -o` picks it, with their dots.
  NeedsOf needs;
  std::function<std::unique_ptr<Writer>(const WriterContext&)> make;
  std::string advice_without_order{};  ///< Names an option that removes the need for time order, if any.
  std::string advice_for_calls{};      ///< Suggests an alternative for a call log, if counts are needed.
  std::shared_ptr<const Options> definition{};           ///< The definition, if this is a declared format.
  std::function<bool(const Options&)> merges_threads{};  ///< Whether it shows threads of one name as one.
};

}  // namespace stackpipe
