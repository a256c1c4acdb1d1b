#include "core/text/pattern.hpp"

#include <re2/re2.h>
#include <utf8.h>

#include <boost/container/small_vector.hpp>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// Older versions of RE2 know `(?<name>` only as `(?P<name>`.
std::string with_python_groups(std::string_view expression) {
  std::string respelled;
  while (!expression.empty()) {
    if (std::string_view rest = expression;
        consume_prefix(rest, "(?<") && contains(rest, ">") && is_identifier(take_until(rest, '>'))) {
      respelled += "(?P";
      expression.remove_prefix(2);
    }
    const std::string_view next = expression.substr(0, expression.front() == '\\' ? 2 : 1);
    respelled += next;
    expression.remove_prefix(next.size());
  }
  return respelled;
}

std::string as_rewrite(std::string_view replacement) {
  std::string rewrite;
  while (!replacement.empty()) {
    const char c = replacement.front();
    replacement.remove_prefix(1);
    const bool is_before_digit = !replacement.empty() && is_digit(replacement.front());
    if ((c == '$' || c == '\\') && is_before_digit) {
      rewrite += '\\';
    } else {
      rewrite.append(c == '\\' ? 2 : 1, c);
      if (c == '$') consume_prefix(replacement, "$");
    }
  }
  return rewrite;
}

}  // namespace

Pattern::Pattern(std::string_view expression)
    : compiled_(std::make_shared<const RE2>(with_python_groups(expression), RE2::Quiet)) {}

std::string Pattern::fault() const { return printable(compiled_->error()); }

bool Pattern::matches(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::vector<std::string> Pattern::group_names() const {
  std::vector<std::string> names(compiled_->NumberOfCapturingGroups());
  for (const auto& [number, name] : compiled_->CapturingGroupNames()) names[number - 1] = name;
  return names;
}

bool Pattern::capture(std::string_view text, std::vector<std::string_view>& groups) const {
  const int count = compiled_->NumberOfCapturingGroups() + 1;
  boost::container::small_vector<re2::StringPiece, 12> found(count);
  // `.` does not match invalid UTF-8, which would make a reader skip the line. So each such byte is matched
  // as a `?`.
  std::string valid(text);
  for (auto stray = valid.begin(); (stray = utf8::find_invalid(stray, valid.end())) != valid.end();)
    *stray = '?';
  if (!compiled_->Match(valid, 0, valid.size(), RE2::UNANCHORED, found.data(), count)) return false;
  groups.assign(count - 1, {});
  for (int i = 1; i < count; ++i) {
    if (found[i].data() != nullptr)
      groups[i - 1] = text.substr(found[i].data() - valid.data(), found[i].size());
  }
  return true;
}

std::string Pattern::fault_in(std::string_view replacement) const {
  std::string fault;
  return compiled_->CheckRewriteString(as_rewrite(replacement), &fault)
             ? ""
             : "it refers to a group that the pattern lacks";
}

std::string Pattern::replace_all(std::string_view text, std::string_view replacement) const {
  std::string result(text);
  RE2::GlobalReplace(&result, *compiled_, as_rewrite(replacement));
  return result;
}

}  // namespace stackpipe
