#include "core/text/pattern.hpp"

#include <re2/re2.h>
#include <utf8.h>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

std::shared_ptr<const RE2> compile(std::string_view expression, RE2::Options::Encoding encoding) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_encoding(encoding);
  return std::make_shared<const RE2>(std::string(expression), options);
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
    : for_utf8_(compile(expression, RE2::Options::EncodingUTF8)),
      for_bytes_(compile(expression, RE2::Options::EncodingLatin1)) {}

std::string Pattern::fault() const { return printable(for_utf8_->error()); }

bool Pattern::matches(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, suiting(text));
}

std::string Pattern::fault_in(std::string_view replacement) const {
  std::string fault;
  return for_utf8_->CheckRewriteString(as_rewrite(replacement), &fault)
             ? ""
             : "it refers to a group that the pattern lacks";
}

std::string Pattern::replace_all(std::string_view text, std::string_view replacement) const {
  std::string result(text);
  RE2::GlobalReplace(&result, suiting(text), as_rewrite(replacement));
  return result;
}

const RE2& Pattern::suiting(std::string_view text) const {
  return utf8::is_valid(text.begin(), text.end()) || !for_bytes_->ok() ? *for_utf8_ : *for_bytes_;
}

}  // namespace stackpipe
