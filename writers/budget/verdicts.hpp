#pragma once

#include "core/component/writer.hpp"
#include "core/text/json.hpp"
#include "writers/budget/tally.hpp"

namespace stackpipe::budget {

enum class Outcome : std::uint8_t { ok, unsure, over };

/// The result of checking one limit of one rule, or under `each` of one function. All its text is safe to
/// print.
struct Verdict {
  std::string rule;  ///< The rule's pattern.
  std::string kind;  ///< self, total, increase or required.
  std::string limit{};
  Outcome outcome = Outcome::ok;
  std::string sentence{};
  std::string function{};            ///< Set under `each`.
  FrameText place{};                 ///< For a limit that may be broken, the matching frame that costs most.
  std::vector<std::string> paths{};  ///< For a broken limit, the call paths that are most to blame.
  Json::Members figures{};
};

/// Writes the verdicts in the writer's `format`. `fails` says whether the run exits with 3.
void write_verdicts(const std::vector<Verdict>& verdicts, bool fails, const Tally& tally,
                    const WriterContext& context);

}  // namespace stackpipe::budget
