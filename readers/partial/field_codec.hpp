// A stored format lists its fields once, in a function template that is run with a Saver or a Loader.
#pragma once

#include <algorithm>
#include <map>

#include "core/component/counters.hpp"
#include "core/io/binary.hpp"
#include "core/model/value.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {

class Saver {
 public:
  explicit Saver(Encoder& out) : out_(out) {}

  /// Whether the file has the fields that a version added. A file that is being saved has them all.
  static bool has_version(std::uint64_t /*version*/) { return true; }

  void field(const std::string& text) { out_.put_text(text); }
  void field(Int128 number) { out_.put_wide(static_cast<Uint128>(number)); }
  void field(Value value) { field(value.billionths()); }
  void field(const Tally& tally) {
    out_.put_text(tally.counter->code);
    out_.put_text(tally.detail);
    out_.put_text(tally.second_detail);
  }

  template <typename Number>
  void field(Number number) {
    out_.put_number(static_cast<std::uint64_t>(number));
  }

  template <typename Items, typename Each>
  void list(const Items& items, Each each) {
    out_.put_number(items.size());
    for (const auto& item : items) each(item);
  }

 private:
  Encoder& out_;
};

class Loader {
 public:
  explicit Loader(Decoder& in, std::span<const Counter* const> counters = {},
                  std::uint64_t version = UINT64_MAX)
      : in_(in), counters_(counters), version_(version) {}

  [[nodiscard]] bool has_version(std::uint64_t version) const { return version_ >= version; }

  void field(std::string& text) { text = in_.text(); }
  void field(Int128& number) { number = static_cast<Int128>(in_.wide()); }
  void field(Value& value) {
    value = Value::from_billionths(static_cast<Int128>(in_.wide()));
    Decoder::require(value >= Value{} && value <= Value::largest());
  }

  void field(Tally& tally) {
    const std::string_view code = in_.text();
    tally = {nullptr, printable(in_.text()), printable(in_.text())};
    const auto found = std::ranges::find(counters_, code, &Counter::code);
    if (found != counters_.end()) {
      tally.counter = *found;
    } else {
      tally = {core_counter("later_version"), printable(code)};
    }
  }

  template <typename Number>
  void field(Number& number) {
    number = static_cast<Number>(in_.number());
  }

  template <typename Items, typename Each>
  void list(Items& items, Each each) {
    items.clear();
    for (std::size_t count = in_.count(); count > 0; --count) {
      auto item = blank_item(items);
      each(item);
      items.insert(items.end(), std::move(item));
    }
  }

 private:
  template <typename Items>
  static typename Items::value_type blank_item(const Items& /*items*/) {
    return {};
  }

  template <typename Key, typename Mapped>
  static std::pair<Key, Mapped> blank_item(const std::map<Key, Mapped>& /*items*/) {
    return {};
  }

  Decoder& in_;
  std::span<const Counter* const> counters_;
  std::uint64_t version_;
};

template <typename Codec, typename... Fields>
void transfer_fields(Codec& codec, Fields&... all) {
  (codec.field(all), ...);
}

}  // namespace stackpipe
