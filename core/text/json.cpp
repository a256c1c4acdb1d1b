#include "core/text/json.hpp"

#include <fmt/core.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

/// RapidJSON writes the structure. Strings come to it escaped, as it would let invalid UTF-8 through.
class Container {
 public:
  explicit Container(Json::Spacing spacing) : spacing_(spacing) {}

  /// An array's item, or a member's key.
  void add_item(const std::string& json) {
    add(std::exchange(is_empty_, false) ? spacing_.before_first : spacing_.after_comma, json);
  }
  void add(std::string_view space, const std::string& json) {
    const std::string spaced = std::string(space) + json;
    writer.RawValue(spaced.data(), spaced.size(), rapidjson::kStringType);
  }

  [[nodiscard]] Json closed() const {
    std::string text(buffer.GetString(), buffer.GetSize());
    if (!is_empty_) text.insert(text.size() - 1, spacing_.after_last);
    return Json::verbatim(std::move(text));
  }

  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};

 private:
  Json::Spacing spacing_;
  bool is_empty_ = true;
};

}  // namespace

Json::Json(std::string_view text) : text_(json_string(text)) {}
Json::Json(double number) : text_(fmt::format("{}", number)) {}

Json Json::lossless(std::string_view text) { return verbatim(lossless_json_string(text)); }

Json Json::verbatim(std::string json) {
  Json value;
  value.text_ = std::move(json);
  return value;
}

Json Json::object(const Members& members, Spacing spacing) {
  Container object(spacing);
  object.writer.StartObject();
  for (const auto& [key, value] : members) {
    if (value.text_.empty()) continue;
    object.add_item(lossless_json_string(key));
    object.add(spacing.after_colon, value.text_);
  }
  object.writer.EndObject();
  return object.closed();
}

std::string Json::object_start(const Members& members) {
  std::string text = object(members).text();
  text.back() = ',';
  return text;
}

Json Json::array(const Items& items, Spacing spacing) {
  Container array(spacing);
  array.writer.StartArray();
  for (const Json& item : items) {
    if (!item.text_.empty()) array.add_item(item.text_);
  }
  array.writer.EndArray();
  return array.closed();
}

}  // namespace stackpipe
