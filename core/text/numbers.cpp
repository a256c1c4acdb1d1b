#include "core/text/numbers.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

constexpr Int128 ceiling = Int128{billion} * billion * billion * 1000;

/// Takes a sign off `text`, and says whether it was a minus.
bool take_sign(std::string_view& text) { return !consume_prefix(text, "+") && consume_prefix(text, "-"); }

}  // namespace

std::optional<Decimal> parse_decimal(std::string_view text) {
  if (const auto whole = parse_integer<std::uint64_t>(text)) return Decimal{Int128{*whole} * billion, false};

  const bool negative = take_sign(text);
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = consume_prefix(text, ".") ? take_digits(text) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  std::int64_t exponent = 0;
  if (consume_prefix(text, "e") || consume_prefix(text, "E")) {
    const bool small = take_sign(text);
    const auto size = parse_integer<std::uint16_t>(take_digits(text));
    if (!size) return std::nullopt;
    exponent = small ? -*size : *size;
  }
  if (!text.empty()) return std::nullopt;

  Decimal number;
  std::int64_t digits_to_keep = std::ssize(whole) + exponent + 9;
  for (const std::string_view part : {whole, fraction}) {
    for (const char digit : part) {
      if (digits_to_keep > 0) {
        number.billionths = std::min(ceiling, number.billionths * 10 + (digit - '0'));
      } else {
        number.rounded = number.rounded || digit != '0';
        if (digits_to_keep == 0 && digit >= '5') ++number.billionths;
      }
      --digits_to_keep;
    }
  }
  for (; digits_to_keep > 0 && number.billionths != 0 && number.billionths < ceiling; --digits_to_keep) {
    number.billionths = std::min(ceiling, number.billionths * 10);
  }
  if (negative) number.billionths = -number.billionths;
  return number;
}

std::string format_decimal(Int128 scaled, int places) {
  const Int128 magnitude = scaled < 0 ? -scaled : scaled;
  std::array<char, 48> buffer{};
  // 128-bit division is slow, and most numbers do not need it.
  char* const end =
      magnitude >> 64 == 0
          ? std::to_chars(buffer.begin(), buffer.end(), static_cast<std::uint64_t>(magnitude)).ptr
          : fmt::format_to(buffer.data(), "{}", magnitude);
  std::string_view whole(buffer.data(), end);
  const std::size_t decimals = std::min(whole.size(), static_cast<std::size_t>(places));
  std::string_view fraction = whole.substr(whole.size() - decimals);
  whole.remove_suffix(decimals);
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);

  std::string text;
  if (scaled < 0) text += '-';
  text += whole.empty() ? "0" : whole;
  if (!fraction.empty())
    text.append(1, '.').append(static_cast<std::size_t>(places) - decimals, '0').append(fraction);
  return text;
}

std::string group_thousands(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(number.find('.'), number.size()); at > first + 3;) {
    at -= 3;
    number.insert(at, 1, ',');
  }
  return number;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", group_thousands(fmt::to_string(count)), noun, count == 1 ? "" : "s");
}

std::string format_share(double share) {
  if (share <= 0) return "0%";
  if (share >= 1) return "100%";
  if (share < 0.0005) return "<0.1%";
  if (share >= 0.9995) return ">99.9%";
  return fmt::format("{:.1f}%", 100 * share);
}

}  // namespace stackpipe
