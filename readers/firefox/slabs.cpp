#include "readers/firefox/slabs.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe::firefox {
namespace {

class Container {
 public:
  Container(std::string_view bytes, std::string name, const Limits& limits)
      : bytes_(bytes), name_(std::move(name)), limit_(limits.whole_mib) {}

  std::string to_json() {
    read_table();
    append_slab(field_at(root_field), root_field);
    while (!unread_.empty()) {
      const auto place = static_cast<std::size_t>(unread_.back().data() - bytes_.data());
      const std::size_t written = json_.size();
      if (const std::optional<std::uint32_t> slab = copy_to_placeholder(unread_.back())) {
        append_slab(*slab, place + json_.size() - written);
      } else {
        unread_.pop_back();
      }
      limit_.check_bytes(json_.size());
    }
    return std::move(json_);
  }

 private:
  static constexpr std::size_t version_field = 8, count_field = 12, root_field = 16, table_start = 20;
  static constexpr std::size_t entry_size = 12;
  static constexpr std::uint32_t json_type = 10;

  struct Slab {
    std::uint32_t type;
    std::string_view bytes;
    bool is_used = false;
  };

  void read_table() {
    if (const std::uint32_t version = field_at(version_field); version != 1)
      fail(version_field, fmt::format("it is in version {} of JsonSlabs, and version 1 is read", version));
    for (std::size_t i = 0, count = field_at(count_field); i < count; ++i) {
      const std::size_t entry = table_start + i * entry_size;
      const std::size_t start = field_at(entry + 4);
      const std::size_t size = field_at(entry + 8);
      if (start + size > bytes_.size()) fail(bytes_.size(), fmt::format("the file is cut off in slab {}", i));
      if (field_at(entry) > json_type) fail(entry, fmt::format("slab {} has an unknown type", i));
      slabs_.push_back({field_at(entry), bytes_.substr(start, size)});
    }
  }

  /// Moves text from `rest` to the result, up to the next placeholder, and returns that one's slab. A string
  /// cannot hold a placeholder, as its quotes would be escaped.
  std::optional<std::uint32_t> copy_to_placeholder(std::string_view& rest) {
    for (std::size_t at = rest.find('{'); at != npos; at = rest.find('{', at + 1)) {
      std::string_view after = rest.substr(at + 1);
      const auto take = [&](std::string_view token) {
        after = skip_json_space(after);
        return consume_prefix(after, token);
      };
      if (!take("\"$s\"") || !take(":")) continue;
      after = skip_json_space(after);
      const std::string_view digits = after.substr(0, after.find_first_not_of("0123456789"));
      after.remove_prefix(digits.size());
      if (!take("}")) continue;
      json_ += std::exchange(rest, after).substr(0, at);
      return parse_integer<std::uint32_t>(digits).value_or(UINT32_MAX);
    }
    json_ += rest;
    return std::nullopt;
  }

  void append_slab(std::uint32_t index, std::size_t place) {
    static constexpr std::array appenders{
        &Container::append<std::int8_t>,  &Container::append<std::uint8_t>,
        &Container::append<std::int16_t>, &Container::append<std::uint16_t>,
        &Container::append<std::int32_t>, &Container::append<std::uint32_t>,
        &Container::append<float>,        &Container::append<double>,
        &Container::append<std::int64_t>, &Container::append<std::uint64_t>};
    if (index >= slabs_.size())
      fail(place,
           fmt::format("slab {} is needed, but the file has {}", index, count_of(slabs_.size(), "slab")));
    Slab& slab = slabs_[index];
    if (slab.type != json_type) return (this->*appenders.at(slab.type))(slab.bytes);
    // This rules out a slab that contains itself.
    if (std::exchange(slab.is_used, true))
      fail(place, fmt::format("the JSON of slab {} is used twice", index));
    unread_.push_back(slab.bytes);
  }

  template <typename Number>
  void append(std::string_view items) {
    if (items.size() % sizeof(Number) != 0)
      fail(static_cast<std::size_t>(items.data() - bytes_.data()), "a slab ends within a number");
    json_ += '[';
    for (std::size_t at = 0; at < items.size(); at += sizeof(Number)) {
      Number number{};
      std::memcpy(&number, items.data() + at, sizeof number);
      if (at > 0) json_ += ',';
      json_ += std::isfinite(number) ? fmt::to_string(+number) : "null";
      limit_.check_bytes(json_.size());
    }
    json_ += ']';
  }

  [[nodiscard]] std::uint32_t field_at(std::size_t offset) const {
    std::uint32_t field = 0;
    if (offset + sizeof field > bytes_.size())
      fail(bytes_.size(), "the file is cut off in its table of slabs");
    std::memcpy(&field, bytes_.data() + offset, sizeof field);
    return field;
  }

  [[noreturn]] void fail(std::size_t offset, const std::string& cause) const {
    throw RunError(fmt::format("{}: byte {}: {}", printable(name_), offset, cause));
  }

  std::string_view bytes_;
  std::string name_;
  Limit limit_;
  std::vector<Slab> slabs_;
  std::vector<std::string_view> unread_;  ///< What is left of each JSON slab that is open, outermost first.
  std::string json_;
};

}  // namespace

std::string json_from_slabs(std::string_view bytes, const std::string& name, const Limits& limits) {
  return Container(bytes, name, limits).to_json();
}

}  // namespace stackpipe::firefox
