#pragma once

#include <functional>
#include <memory>

#include "core/component/component.hpp"
#include "core/io/output.hpp"
#include "core/model/profile.hpp"

namespace stackpipe {

/// All that a writer works with. It lasts as long as the writer, and reading is over before it is made.
struct WriterContext {
  const Options& options;
  const Profile& profile;
  std::size_t metric;  ///< The one that the option `metric` names, else the default.
  Output& out;
  Notes& notes;
  std::string_view pipeline_hash{};  ///< For an output to carry, beside the program's version.
};

class Writer {
 public:
  virtual ~Writer() = default;

  /// Called for every sample before the first `write`, if the writer needs a survey.
  virtual void survey(const Sample& /*sample*/) {}
  virtual void write(const Sample& sample) = 0;
  virtual void finish() = 0;
};

/// For writers that compare.
inline OptionSpec normalize_option() {
  return {.name = "normalize",
          .type = OptionType::flag,
          .fallback = "false",
          .help = "Scale the baseline to the same total, for recordings of different lengths."};
}

/// The registry adds the options `path` and `metric` to every writer.
struct WriterType {
  About about;
  std::vector<std::string> endings;  ///< File endings for which `convert -o` picks it, such as ".svg".
  std::function<Needs(const Options&)> needs;
  std::function<std::unique_ptr<Writer>(const WriterContext&)> make;
};

}  // namespace stackpipe
