#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stackpipe {

/// A JSON value, held as its text. Large outputs are written as a stream of these.
class Json {
 public:
  /// The white space in an object or array.
  struct Spacing {
    std::string_view before_first;
    std::string_view after_comma;
    std::string_view after_last;
    std::string_view after_colon;
  };
  static constexpr Spacing compact{"", "", "", ""};
  static constexpr Spacing spaced{"", " ", "", " "};

  using Members = std::vector<std::pair<std::string, Json>>;
  using Items = std::vector<Json>;

  /// Makes an absent value, which objects and arrays leave out.
  Json() = default;

  /// Bytes that are not UTF-8 are spelled out, as by `json_string`.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool flag) : text_(flag ? "true" : "false") {}
  Json(double number);
  template <std::integral Integer>
  Json(Integer number) : text_(std::to_string(number)) {}

  static Json null() { return verbatim("null"); }
  /// A string that keeps all its bytes, as by `lossless_json_string`.
  static Json lossless(std::string_view text);
  /// Wraps text that is JSON already, such as an exact decimal.
  static Json verbatim(std::string json);

  /// Keys are encoded as by `lossless_json_string`.
  static Json object(const Members& members, Spacing spacing = compact);
  static Json array(const Items& items, Spacing spacing = compact);

  /// The first members of an object, with a comma after them. The caller streams the rest.
  static std::string object_start(const Members& members);

  /// An array of `convert(item)` for each item.
  template <typename Range, typename Convert>
  static Json array_of(const Range& range, Convert convert, Spacing spacing = compact) {
    Items items;
    for (const auto& item : range) items.emplace_back(convert(item));
    return array(items, spacing);
  }

  [[nodiscard]] Json only_if(bool is_wanted) const { return is_wanted ? *this : Json(); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace stackpipe
