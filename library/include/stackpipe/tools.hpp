#pragma once

#include <exception>
#include <memory>
#include <stackpipe/run.hpp>

namespace stackpipe {
class Session;
}

#pragma GCC visibility push(default)
namespace stackpipe {

/// Such as "1.2.0".
std::string version();

/// The arguments of `stackpipe convert`. A component is written as `name` or `name=YAML`.
struct Conversion {
  std::string from{};
  std::vector<std::string> filters{};
  std::string to{};
  std::vector<std::string> outputs{};
  std::string baseline{};  ///< A path, which is read as the inputs are.
  std::string metric{};    ///< For each writer that names none itself.
  std::string
      pipeline{};  ///< A file or a preset whose filters come first. Without `from`, its reader is used.
};

/// Each command of the program as a function. Plugins are loaded once, by the constructor.
class Tools {
 public:
  explicit Tools(const RunOptions& options = {}, const InProcess& own = {});

  // NOLINTBEGIN(modernize-use-nodiscard): often only the files that a call writes matter.
  RunResult run(const std::string& pipeline) const;
  RunResult convert(const Conversion& conversion) const;
  // NOLINTEND(modernize-use-nodiscard)

  struct Outcome {
    std::string input;
    RunResult result{};
    std::exception_ptr failure{};  ///< If it is set, there is no result.
  };
  /// Runs a pipeline once for each input, side by side. `tell` is called as each run ends, by one thread at a
  /// time.
  void run_each(const std::string& pipeline, const std::function<void(const Outcome&)>& tell) const;

  /// A pipeline file that does the same as the conversion.
  [[nodiscard]] std::string pipeline_for(const Conversion& conversion) const;

  struct Checked {
    std::string hash;
    std::string reach;  ///< A line for each thing that the pipeline reads, writes, runs or locks.
    std::string yaml;   ///< The pipeline as one file, with its variables filled in.
    std::vector<std::string> warnings;
  };
  /// Throws an Error that lists every mistake in a pipeline file. It reads no input.
  [[nodiscard]] Checked check(const std::string& pipeline) const;

  struct Tested {
    std::string text;  ///< A line or more for each test.
    std::size_t tests = 0;
    std::size_t failed = 0;
    std::size_t updated = 0;
  };
  /// Runs the tests in a pipeline file. With `update`, each test that fails is made to expect what it got.
  [[nodiscard]] Tested test(const std::string& pipeline, bool update = false) const;

  /// Runs the tests that every component must pass. A target is a loaded plugin's file or name, or a
  /// component as
  /// `[KIND:]NAME[=YAML]`. `input` replaces the readers' samples.
  [[nodiscard]] Tested test_components(const std::vector<std::string>& targets,
                                       const std::string& input = "") const;

  /// The reading of a run as JSON Lines, with a piece for each file or range of about `piece_size` bytes.
  [[nodiscard]] std::string split(const std::string& pipeline, std::uint64_t piece_size) const;

  /// Writes a commented pipeline to a new file, or to standard output for "-". It fits `input`, if that is
  /// given.
  void init(const std::string& input, const std::string& output) const;

  /// Prints how a declared format takes each line of `input`, or of its own sample if that is empty.
  void trace_format(const std::string& format, const std::string& input) const;

  // Each describes the components, those of plugins too.
  [[nodiscard]] std::string list() const;
  [[nodiscard]] std::string explain(const std::string& name) const;
  [[nodiscard]] std::string reference() const;
  [[nodiscard]] std::string schema() const;

 private:
  std::shared_ptr<const Session> session_;
};

struct ComponentSummary {
  std::string kind;  ///< "reader", "filter" or "writer".
  std::string name;
  std::string summary;
};
std::vector<ComponentSummary> built_in_components();

/// Whether a target of `test_components`, or a format, is named by its file and so must be among the plugins.
bool names_plugin_file(const std::string& target);

/// Writes a plugin's project into the new folder `name`, or for the kind "format" a YAML file. Returns what
/// to do next.
std::string new_plugin(const std::string& name, const std::string& kind);

}  // namespace stackpipe
#pragma GCC visibility pop
