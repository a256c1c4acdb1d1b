#include "readers/shared/number_spellings.hpp"

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

bool consume_thousands_mark(std::string_view& text, std::string_view usual) {
  for (const std::string_view mark : {usual, {" "}, {"'"}, {"\xC2\xA0"}, {"\xE2\x80\xAF"}}) {
    if (consume_prefix(text, mark)) return true;
  }
  return false;
}

std::optional<Decimal> read_with(std::string_view text, char decimal_mark) {
  const std::string_view thousands_mark = decimal_mark == '.' ? "," : ".";
  std::string plain = consume_prefix(text, "-") ? "-" : "";
  consume_prefix(text, "+");
  const std::string_view first = take_digits(text);
  plain += first;
  while (consume_thousands_mark(text, thousands_mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3 || first.empty() || first.size() > 3 || first.front() == '0') return std::nullopt;
    plain += group;
  }
  if (consume_prefix(text, {&decimal_mark, 1})) plain += '.';
  return parse_decimal(plain.append(text));
}

}  // namespace

std::optional<Decimal> Readings::under(DecimalMark mark) const {
  if (mark == DecimalMark::point) return with_point;
  if (mark == DecimalMark::comma) return with_comma;
  if (!with_point || !with_comma) return with_point ? with_point : with_comma;
  if (with_point->billionths == with_comma->billionths) return with_point;
  // The smaller reading is the one that takes the text's mark as the decimal one.
  const bool has_point = std::abs(with_point->to_double()) < std::abs(with_comma->to_double());
  return mark == DecimalMark::likely_point && has_point ? with_point : std::nullopt;
}

Readings read_number(std::string_view text) {
  if (is_digits(text)) {
    const auto number = parse_decimal(text);
    return {number, number};
  }
  return {read_with(text, '.'), read_with(text, ',')};
}

}  // namespace stackpipe
