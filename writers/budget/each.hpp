#pragma once

#include "writers/budget/judge.hpp"

namespace stackpipe::budget {

/// Checks a limit for each function that a rule matches, by name. Returns a verdict for each function that
/// breaks it or may do so, the worst first, or else one verdict for all.
std::vector<Verdict> judge_each(const WriterContext& context, const Tally& tally, const Options& rule,
                                std::string_view kind);

}  // namespace stackpipe::budget
