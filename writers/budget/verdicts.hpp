#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/component/writer.hpp"

namespace stackpipe::budget {

enum class Outcome : std::uint8_t { ok, unsure, over };

/// The result of checking one limit of one rule. All its text is safe to print.
struct Verdict {
  std::string rule;  ///< The rule's pattern.
  std::string kind;  ///< Such as `self 20%`, or `required`.
  Outcome outcome = Outcome::ok;
  std::string sentence{};
  std::vector<std::string> paths{};  ///< For a broken limit, the call paths that are most to blame.
};

/// `format` is text, markdown or junit.
void write_verdicts(const std::vector<Verdict>& verdicts, std::string_view format, Output& out);

}  // namespace stackpipe::budget
