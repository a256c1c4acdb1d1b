#include "core/text/strings.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

/// Swapping two adjacent characters counts as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  for (std::size_t at = 0; at < from.size(); ++at) {
    const std::vector<std::size_t> before_last = std::exchange(last, row);
    row[0] = at + 1;
    for (std::size_t i = 1; i < row.size(); ++i) {
      row[i] = std::min({last[i - 1] + (from[at] == to[i - 1] ? 0 : 1), last[i] + 1, row[i - 1] + 1});
      if (at > 0 && i > 1 && from[at] == to[i - 2] && from[at - 1] == to[i - 1])
        row[i] = std::min(row[i], before_last[i - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = 0; (at = text.find(from)) != npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  result.append(text);
  return result;
}

std::string_view line_at(std::string_view text, std::size_t index) {
  for (; index > 0 && !text.empty(); --index) take_until(text, '\n');
  return trim_right(take_until(text, '\n'));
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string wrap(std::string_view text, std::size_t columns, std::size_t indent) {
  std::string lines;
  std::string line;
  while (!trim(text).empty()) {
    std::string_view after = text;
    const std::string_view word = first_characters(take_word(after), columns - indent);
    text.remove_prefix(static_cast<std::size_t>(word.data() - text.data()) + word.size());
    if (!line.empty() && line.size() + 1 + word.size() > columns) {
      lines += line + '\n';
      line.clear();
    }
    line.append(line.empty() ? indent : 1, ' ').append(word);
  }
  return lines + line + '\n';
}

std::string list_in_words(const std::vector<std::string>& items, std::string_view conjunction) {
  std::string words;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) words += i + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    words += items[i];
  }
  return words;
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& valid) {
  if (valid.empty()) return "there is none to choose";
  const std::string typed = to_lower(wrong.substr(0, 100));
  const auto distance = [&](const std::string& name) {
    const bool shortened = typed.size() >= 3 && (name.starts_with(typed) || typed.starts_with(name));
    return std::min(edit_distance(typed, name), shortened ? 2 : npos);
  };
  const auto nearest = std::ranges::min_element(valid, {}, distance);
  if (distance(*nearest) <= std::max<std::size_t>(2, nearest->size() / 3) &&
      distance(*nearest) < nearest->size()) {
    return fmt::format("did you mean {}?", in_quotes(*nearest));
  }
  return "choose from " + printable(list_in_words(valid, "or"));
}

}  // namespace stackpipe
