#include "readers/shared/line_pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// Whether PCRE2 may take a line: it must be printable ASCII, on which both libraries agree, and short, as
/// the limit on steps applies anew at each starting position.
bool is_plain_line(std::string_view text) {
  const auto is_odd = [](char c) {
    return static_cast<unsigned char>(
        static_cast<unsigned char>(static_cast<unsigned char>(c - ' ') > '~' - ' ') &
        static_cast<unsigned char>(c != '\t'));
  };
  if (text.size() > 2048) return false;
  unsigned char odd = 0;
  // GCC makes vector code only of a loop whose length it knows.
  constexpr std::size_t step = 16;
  for (; text.size() >= step; text.remove_prefix(step)) {
    for (std::size_t i = 0; i < step; ++i) odd |= is_odd(text[i]);
  }
  for (const char c : text) odd |= is_odd(c);
  return odd == 0;
}

}  // namespace

struct LinePattern::Compiled {
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match{nullptr, pcre2_match_data_free};
  std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context{nullptr,
                                                                                    pcre2_match_context_free};
  const PCRE2_SIZE* offsets = nullptr;
  std::size_t groups = 0;
};

LinePattern::LinePattern(std::string_view expression) : expression_(expression) {
  // RE2 takes `{,3}` literally, and PCRE2 may not.
  if (!is_plain_line(expression) || contains(expression, "{,")) return;
  auto compiled = std::make_unique<Compiled>();
  int error = 0;
  PCRE2_SIZE offset = 0;
  compiled->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression.data()), expression.size(), 0,
                                     &error, &offset, nullptr));
  if (!compiled->code || pcre2_jit_compile(compiled->code.get(), PCRE2_JIT_COMPLETE) != 0) return;
  compiled->match.reset(pcre2_match_data_create_from_pattern(compiled->code.get(), nullptr));
  compiled->context.reset(pcre2_match_context_create(nullptr));
  if (!compiled->match || !compiled->context) return;
  pcre2_set_match_limit(compiled->context.get(), 2000);
  compiled->offsets = pcre2_get_ovector_pointer(compiled->match.get());
  compiled->groups = pcre2_get_ovector_count(compiled->match.get()) - 1;
  compiled_ = std::move(compiled);
}

LinePattern::LinePattern(LinePattern&& other) noexcept = default;
LinePattern& LinePattern::operator=(LinePattern&& other) noexcept = default;
LinePattern::~LinePattern() = default;

bool LinePattern::capture(std::string_view line, std::vector<std::string_view>& groups) {
  if (compiled_ && !line.empty() && is_plain_line(line)) {
    const int found = pcre2_jit_match(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(line.data()),
                                      line.size(), 0, 0, compiled_->match.get(), compiled_->context.get());
    if (found == PCRE2_ERROR_NOMATCH) return false;
    if (found > 0) {
      groups.assign(compiled_->groups, {});
      for (std::size_t i = 1; i < static_cast<std::size_t>(found); ++i) {
        const PCRE2_SIZE start = compiled_->offsets[2 * i];
        if (start != PCRE2_UNSET) groups[i - 1] = line.substr(start, compiled_->offsets[2 * i + 1] - start);
      }
      return true;
    }
  }
  if (!linear_) linear_ = std::make_unique<Pattern>(expression_);
  return linear_->capture(line, groups);
}

}  // namespace stackpipe
