#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "core/component/registry.hpp"
#include "core/report/report.hpp"
#include "library/plan/settings.hpp"
#include "library/session.hpp"
#include "pipeline/overrides.hpp"

namespace stackpipe::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

/// The built-in components and the plugins that ship.
const Registry& registry();

std::string read_file(const std::string& path);

/// A file under tests/data.
std::string data(const std::string& name);

std::string repeated(const std::string& text, std::size_t times);
/// As `--allow-path` and `--allow-env` give them.
Overrides allowing(const std::string& path, const std::string& variable = "");

/// A fresh folder that is gone after the test.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] std::string path(const std::string& name = "") const { return path_ + '/' + name; }
  void write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path(name)); }
  [[nodiscard]] std::vector<std::string> names() const;

  struct Exit {
    int status;
    std::string out;
    std::string err;
  };

  /// Runs a shell script in the folder, with the built programs on the path.
  // NOLINTNEXTLINE(modernize-use-nodiscard): often only the files that it leaves matter.
  Exit shell(const std::string& script, const std::string& input = "") const;

 private:
  std::string path_;
};

/// A run of `convert` inside the test process. Components are written as on the command line.
struct Job {
  std::string input;
  std::string from = "auto";
  std::vector<std::string> filters{};
  std::string to = "folded";
  RunSettings settings{};
  std::vector<std::string> more_inputs{};
  const Registry* components = &registry();
};

struct Outcome {
  std::string output;  ///< With PIPELINE-HASH--- for that, so that the results of two pipelines can be equal.
  Report report;
  std::string summary;  ///< The inputs are called in0, in1 and so on.
};

Outcome convert(const Job& job);
std::string fold(const std::string& input, const std::string& from = "auto",
                 const std::string& to = "folded");

/// "usage: message" or "run: message"; "no failure" if there is none.
std::string failure_of(const Job& job);

/// Stacks with their whole-number values.
std::map<std::string, std::uint64_t> parse_folded(const std::string& text);
std::uint64_t total_of(const std::string& folded);
std::uint64_t self_of(const std::string& folded, const std::string& function);

struct Event {
  std::string phase;
  std::string name;
  std::string ts;
  std::string duration;
  std::string track;  ///< "pid/tid"
  std::string label;  ///< Of a metadata event.
};

std::vector<Event> parse_trace(const std::string& json);

/// The job's exact events, in seconds: "+main@1 -main@2".
std::string spans(Job job);

using Stack = std::vector<std::string>;

/// One thread's samples a second apart, from stacks such as "m;f".
std::string json_samples(const std::vector<std::string>& stacks);

/// The stacks after `filters`, in time order.
std::vector<std::string> filtered(const std::vector<std::string>& stacks,
                                  const std::vector<std::string>& filters);

/// Stacks over few names that wander as a program's do, so that runs, recursion and returns all occur.
std::vector<Stack> random_stacks(std::mt19937& random, std::size_t count);
std::string joined(const Stack& stack);

/// `perf script` text of several threads, with idle gaps, and slightly out of order.
std::string random_perf(std::mt19937& random, std::size_t count);

}  // namespace stackpipe::test
