#include "pipeline/mistakes.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "pipeline/tree.hpp"

namespace stackpipe {
namespace {

std::string shown(std::string_view text) { return printable(replaced(text, "\t", " ")); }

/// YAML takes a no-break space for a letter, so the mistake that it causes may be found on another line.
std::string invisible_characters_in(const std::string& file, std::string_view text) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trim(take_until(text, '\n'));
    if (as_it_looks(line) != line && !line.starts_with('#'))
      return fmt::format("\n{}:{}: this line has a character that YAML takes as part of a word: {}", file,
                         number, in_quotes(line));
  }
  return {};
}

std::string excerpt(const Position& position, std::string_view text) {
  constexpr std::size_t reach = 80;
  const std::string_view line = line_at(text, position.line - 1);
  if (line.empty()) return "";
  const std::size_t column = std::min(position.column - 1, line.size());
  const std::size_t start = column > reach ? column - reach : 0;
  const std::size_t indent = character_count(shown(line.substr(start, column - start)));
  return fmt::format("\n{:5} | {}\n{:5} | {:{}}^", position.line, shown(line.substr(start, 2 * reach)), "",
                     "", indent);
}

}  // namespace

void Mistakes::add(const std::string& place, const std::string& cause) {
  constexpr std::size_t most_told = 100;
  // An anchor or a variable can bring one mistake to many entries.
  if (std::find(all_.begin(), all_.end(), std::pair(place, cause)) != all_.end()) return;
  if (all_.size() < most_told) {
    all_.emplace_back(place, cause);
  } else {
    ++untold_;
  }
}

void Mistakes::throw_if_any(const SourceTexts& texts) const {
  if (all_.empty()) return;
  auto sorted = all_;
  std::ranges::stable_sort(sorted, {}, [](const auto& mistake) { return position_of(mistake.first); });
  std::string message;
  for (const auto& [place, cause] : sorted) {
    message += fmt::format("{}{}: {}", message.empty() ? "" : "\n", place, cause);
    const Position position = position_of(place);
    if (const auto text = texts.find(position.file); text != texts.end() && position.line > 0)
      message += excerpt(position, text->second);
  }
  if (untold_ > 0) message += "\nand " + count_of(untold_, "more mistake");
  for (const auto& [file, text] : texts) message += invisible_characters_in(file, text);
  throw UsageError(message);
}

}  // namespace stackpipe
