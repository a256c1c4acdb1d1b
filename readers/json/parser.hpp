#pragma once

#include <cstdint>
#include <optional>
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

  /// A member that is there and is not null. It is inline so that comparing with a literal costs no call.
  [[nodiscard]] const JsonValue* find(std::string_view name) const {
    for (const JsonValue& member : *this) {
      if (member.key == name && member.kind != Kind::null) return &member;
    }
    return nullptr;
  }
};

inline constexpr std::string_view json_space = " \t\r\n";

/// The text of a member. Empty if it is not there, or `object` is null.
inline std::string_view text_in(const JsonValue* object, std::string_view key) {
  const JsonValue* const member = object != nullptr ? object->find(key) : nullptr;
  return member != nullptr ? member->text : "";
}

/// Lays out a value as its parts come. It does not own their texts.
class JsonBuilder {
 public:
  explicit JsonBuilder(const Limit& record) : record_(record) {}

  void take_key(std::string_view key) { key_ = key; }
  void add(JsonValue::Kind kind, std::string_view text) {
    // A value takes far more room here than its text may, so each counts as eight bytes at least.
    record_.check_bytes(8 * (values_.size() + 1));
    values_.push_back({kind, std::exchange(key_, {}), text});
  }
  void open(JsonValue::Kind kind) {
    open_.push_back(values_.size());
    add(kind, {});
  }
  void close() {
    values_[open_.back()].extent = values_.size() - open_.back();
    open_.pop_back();
  }
  void clear() {
    values_.clear();
    open_.clear();
    key_ = {};
  }

  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  /// The one that was begun when the size was `index`.
  [[nodiscard]] const JsonValue& value(std::size_t index = 0) const { return values_[index]; }

 private:
  Limit record_;
  std::vector<JsonValue> values_;
  std::vector<std::size_t> open_;
  std::string_view key_;
};

/// JavaScript writes half a surrogate pair for a name that it cut short, and RapidJSON refuses that.
void replace_lone_surrogates(std::string& json);

/// Parses one small JSON text after another, in the same memory.
class JsonParser {
 public:
  explicit JsonParser(const Limits& limits = Limits::highest())
      : depth_(limits.json_depth), builder_(limits.record_mib) {}
  /// Null if `text` is not one JSON value; then see `complaint`. The result lasts until the next call. `line`
  /// is for a LimitAtLine.
  const JsonValue* parse(std::string_view text, std::uint64_t line = 0);
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  Limit depth_;
  std::string copy_;
  JsonBuilder builder_;
  std::string complaint_;
};

}  // namespace stackpipe
