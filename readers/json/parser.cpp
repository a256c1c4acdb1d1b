#include "readers/json/parser.hpp"

#include "readers/json/events.hpp"

namespace stackpipe {

[[gnu::noinline]] void JsonBuilder::grow() {
  // A parsed value takes far more memory than its text, so each counts as eight bytes against the limit.
  constexpr std::size_t least_bytes = 8;
  record_.check_bytes(least_bytes * (size_ + 1));
  values_.resize(std::min(size_ + std::min<std::size_t>(size_ + 16, 4096), record_.bytes() / least_bytes));
}

void replace_lone_surrogates(std::string& json) {
  const auto is_surrogate = [&](std::size_t at, std::string_view second_digits) {
    const std::string_view escape = std::string_view(json).substr(std::min(at, json.size()), 6);
    return escape.size() == 6 && (escape.starts_with("\\ud") || escape.starts_with("\\uD")) &&
           contains(second_digits, escape.substr(3, 1));
  };
  for (std::size_t at = json.find('\\'); at != npos; at = json.find('\\', at + 2)) {
    if (is_surrogate(at, "89abAB") && !is_surrogate(at + 6, "cdefCDEF")) json.replace(at, 6, "\\ufffd");
  }
}

const JsonValue* JsonParser::parse(std::string_view text, std::uint64_t line) {
  copy_ = text;
  replace_lone_surrogates(copy_);
  builder_.clear();
  WholeValue handler(builder_, depth_.most);
  rapidjson::InsituStringStream stream(copy_.data());
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<json_flags | rapidjson::kParseInsituFlag>(stream, handler);
  if (!result.IsError() && stream.Tell() == text.size()) return &builder_.value();
  if (result.Code() == rapidjson::kParseErrorTermination) throw LimitAtLine(depth_, line);
  complaint_ = "not valid JSON (" + cause_of(result) + ')';
  return nullptr;
}

}  // namespace stackpipe
