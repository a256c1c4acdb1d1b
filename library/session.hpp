// Turns the library's public options, results and errors into the private ones, and back.
#pragma once

#include <stackpipe/tools.hpp>
#include <system_error>

#include "core/files/file.hpp"
#include "library/plan/settings.hpp"

namespace stackpipe {

/// The components and settings that a caller's options stand for.
class Session {
 public:
  Session(const RunOptions& options, const InProcess& own);

  /// Runs a pipeline, and hands over the outputs that are to be in memory if it succeeds.
  [[nodiscard]] RunResult run(const Pipeline& pipeline) const;
  [[nodiscard]] RunResult result_of(Report report) const;

  Notes plugin_notes;
  Registry registry;
  Overrides overrides;
  RunSettings settings;

 private:
  bool is_quiet_;
};

/// See `Tools::run_each`. A mistake in the pipeline, or two runs that would write one file, is a UsageError
/// before any run starts. The paths in the settings may have ${input.stem}.
void run_for_each_input(const std::string& pipeline, const Session& session,
                        const std::function<void(const Tools::Outcome&)>& tell);

/// The pipeline that does a conversion. Throws a UsageError that gives the place and the cause of every
/// mistake.
Pipeline conversion_pipeline(const Conversion& conversion, Overrides overrides, const Registry& registry);

/// For `RunSettings::on_progress`. It throws Interrupted once a stop is requested.
std::function<void(const Progress&)> watch_with(const Control& control);

/// Calls `work`, and turns what it throws into the public errors. The caller's own exceptions pass through.
template <typename Work>
auto with_public_errors(Work work) {
  try {
    return work();
  } catch (const Interrupted&) {
    throw Cancelled();
  } catch (const ClosedPipe& error) {
    throw OutputClosed(error.what());
  } catch (const UsageError& error) {
    throw Error(error.what(), 2);
  } catch (const RunError& error) {
    throw Error(error.what(), 1);
  } catch (const std::system_error& error) {
    throw Error(error.what(), 1);
  }
}

}  // namespace stackpipe
