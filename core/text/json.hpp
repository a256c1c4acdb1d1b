#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stackpipe {

/// A parsed JSON value. Numbers keep their text, so that none passes through a double.
struct JsonValue {
  enum class Kind { null, boolean, number, string, array, object };

  Kind kind = Kind::null;
  std::string_view key;    ///< In an object.
  std::string_view text;   ///< Of a boolean, a number or a string.
  std::size_t extent = 1;  ///< It and all that it holds, which follows it in memory.

  class Iterator {
   public:
    explicit Iterator(const JsonValue* at) : at_(at) {}
    const JsonValue& operator*() const { return *at_; }
    void operator++() { at_ += at_->extent; }
    bool operator==(const Iterator&) const = default;

   private:
    const JsonValue* at_;
  };

  /// The items of an array or the members of an object.
  [[nodiscard]] Iterator begin() const { return Iterator(this + 1); }
  [[nodiscard]] Iterator end() const { return Iterator(this + extent); }

  /// A member that is there and is not null.
  [[nodiscard]] const JsonValue* find(std::string_view name) const;
};

/// JavaScript writes half a surrogate pair for a name that it cut short, and RapidJSON refuses that.
void replace_lone_surrogates(std::string& json);

/// Parses one small JSON text after another, at any nesting depth, in the same memory.
class JsonParser {
 public:
  /// Null if `text` is not one JSON value; then see `complaint`. The result lasts until the next call.
  const JsonValue* parse(std::string_view text);
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  class Builder;

  std::string copy_;
  std::vector<JsonValue> values_;
  std::vector<std::size_t> open_;
  std::string complaint_;
};

}  // namespace stackpipe
