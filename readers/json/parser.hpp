#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/limits.hpp"

namespace stackpipe {

/// A parsed JSON value. Numbers keep their text, so that none passes through a double.
struct JsonValue {
  enum class Kind { null, boolean, number, string, array, object };

  Kind kind = Kind::null;
  std::string_view key;    ///< The member's name, if the value is in an object.
  std::string_view text;   ///< Set for a boolean, a number or a string.
  std::size_t extent = 1;  ///< Counts this value and its descendants, which follow it in memory.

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

  /// Returns the member `name`, or null if it is missing or is JSON's null. The function is inlined so that
  /// comparing with a literal costs no call.
  [[nodiscard, gnu::always_inline]] const JsonValue* find(std::string_view name) const {
    for (const JsonValue& member : *this) {
      if (member.key.size() == name.size() && std::memcmp(member.key.data(), name.data(), name.size()) == 0 &&
          member.kind != Kind::null)
        return &member;
    }
    return nullptr;
  }
};

constexpr std::string_view skip_json_space(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

/// As `JsonValue::find`, but `object` may be null.
[[gnu::always_inline]] inline const JsonValue* member_of(const JsonValue* object, std::string_view key) {
  return object != nullptr ? object->find(key) : nullptr;
}

/// As `member_of`, but a missing member is an empty array.
inline const JsonValue& list_in(const JsonValue* object, std::string_view key) {
  static constexpr JsonValue empty{.kind = JsonValue::Kind::array, .key = {}, .text = {}};
  const JsonValue* const list = member_of(object, key);
  return list != nullptr ? *list : empty;
}

/// Returns the text of a member, or an empty text if the member is missing or `object` is null.
[[gnu::always_inline]] inline std::string_view text_in(const JsonValue* object, std::string_view key) {
  const JsonValue* const member = member_of(object, key);
  return member != nullptr ? member->text : "";
}

/// Builds a JsonValue from parse events. The builder does not own the texts.
class JsonBuilder {
 public:
  explicit JsonBuilder(const Limit& record) : record_(record) {}

  void take_key(std::string_view key) { key_ = key; }
  void add(JsonValue::Kind kind, std::string_view text) {
    if (size_ == values_.size()) [[unlikely]]
      grow();
    values_[size_++] = {kind, std::exchange(key_, {}), text};
  }
  void open(JsonValue::Kind kind) {
    open_.push_back(size_);
    add(kind, {});
  }
  void close() {
    values_[open_.back()].extent = size_ - open_.back();
    open_.pop_back();
  }
  void clear() {
    size_ = 0;
    open_.clear();
    key_ = {};
  }

  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Returns the value that was begun when `size()` was `index`.
  [[nodiscard]] const JsonValue& value(std::size_t index = 0) const { return values_[index]; }

 private:
  void grow();

  Limit record_;
  std::vector<JsonValue> values_;  ///< Only the first `size_` are in use.
  std::size_t size_ = 0;
  std::vector<std::size_t> open_;
  std::string_view key_;
};

/// Replaces each escaped high surrogate that lacks its pair with U+FFFD. JavaScript writes such halves in
/// names that it truncated, and RapidJSON rejects them.
void replace_lone_surrogates(std::string& json);

/// Parses one small JSON text after another, in the same memory.
class JsonParser {
 public:
  explicit JsonParser(const Limits& limits = Limits::highest())
      : depth_(limits.json_depth), builder_(limits.record_mib) {}
  /// Returns null, and sets `complaint`, if `text` is not one JSON value. The result is valid until the next
  /// call. `line` is the place that a LimitAtLine reports.
  const JsonValue* parse(std::string_view text, std::uint64_t line = 0);
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  Limit depth_;
  std::string copy_;
  JsonBuilder builder_;
  std::string complaint_;
};

}  // namespace stackpipe
