#include "core/text/numbers.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

constexpr Int128 ceiling = Int128{billion} * billion * billion * 1000;

/// Takes a sign off `text`, and says whether it was a minus.
bool take_sign(std::string_view& text) { return !consume_prefix(text, "+") && consume_prefix(text, "-"); }

/// Returns the value of `digits` after padding them with zeros on the right to `places` digits.
std::int64_t value_of(std::string_view digits, std::size_t places) {
  std::int64_t value = 0;
  for (std::size_t at = 0; at < places; ++at)
    value = value * 10 + (at < digits.size() ? digits[at] - '0' : 0);
  return value;
}

}  // namespace

std::optional<Decimal> parse_any_decimal(std::string_view text) {
  const bool negative = take_sign(text);
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = consume_prefix(text, ".") ? take_digits(text) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  // The usual number, such as 12.5, needs neither rounding nor 128 bits for its digits.
  if (text.empty() && whole.size() < 19 && fraction.size() <= 9) {
    const Int128 billionths = Int128{value_of(whole, whole.size())} * billion + value_of(fraction, 9);
    return Decimal{negative ? -billionths : billionths};
  }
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
  while (!fraction.empty() && fraction.back() == '0') fraction.remove_suffix(1);
  if (whole.empty()) whole = "0";

  // The string starts as zeros at its final size, because appending is slow.
  const std::size_t point = (scaled < 0 ? 1 : 0) + whole.size();
  const std::size_t zeros = static_cast<std::size_t>(places) - decimals;
  std::string text(fraction.empty() ? point : point + 1 + zeros + fraction.size(), '0');
  if (scaled < 0) text.front() = '-';
  whole.copy(text.data() + point - whole.size(), whole.size());
  if (fraction.empty()) return text;
  text[point] = '.';
  fraction.copy(text.data() + point + 1 + zeros, fraction.size());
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
  if (share < 0.00001) return "<0.001%";
  // One decimal would show 0.051% as 0.1%, so a small share gets two significant digits.
  if (share < 0.00995) return fmt::format("{:#.2g}%", 100 * share);
  if (share >= 0.9995) return ">99.9%";
  return fmt::format("{:.1f}%", 100 * share);
}

}  // namespace stackpipe
