#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "readers/folded/line.hpp"
#include "readers/folded/survey.hpp"

namespace stackpipe::folded {
namespace {

/// Whether a name ends in a file and line, as in `grind (mill.py:9)` or `JS:*fib app.js:8:13`.
bool has_source_place(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == npos) return false;
  name.remove_prefix(dot + 1);
  const std::string_view ending = take_until(name, ':');
  return !ending.empty() && ending.size() <= 4 && std::ranges::all_of(ending, is_letter) &&
         !take_digits(name).empty() && (name.starts_with(':') || name == ")");
}

/// Matches functions of the C, Go and Java runtimes, which appear in nearly every profile.
bool is_runtime_function(std::string_view name) {
  constexpr std::array prefixes{"runtime.",   "runtime/", "main.",   "java.lang.",
                                "java/lang/", "__libc_",  "pthread_"};
  return name == "main" || name == "malloc" || name == "memcpy" || contains(name, ".(*") ||
         std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Whether a stack has a name that only a program's function would have.
bool has_symbol(std::string_view stack) {
  while (!stack.empty()) {
    const std::string_view name = trim(take_until(stack, ';'));
    const bool is_marked = name.size() > 4 && name.ends_with(']') && name.substr(name.size() - 4, 2) == "_[";
    const bool has_arguments = name.ends_with(')') && name.find('(') < name.find(' ') && is_letter(name[0]);
    const bool is_qualified =
        !contains(name, " ") && (contains(name, "::") || std::ranges::count(name, '`') == 1);
    if (is_runtime_function(name) || name == "[unknown]" || name == "[empty]" || name.starts_with("_Z") ||
        is_marked || has_arguments || has_source_place(name) || is_qualified)
      return true;
  }
  return false;
}

/// Stacks of one program have frames in common, where rows of a table need not.
bool share_a_frame(const std::vector<std::string_view>& stacks) {
  std::set<std::string_view> seen;
  for (std::string_view stack : stacks) {
    while (!stack.empty()) {
      if (!seen.insert(take_until(stack, ';')).second) return true;
    }
  }
  return false;
}

Likeness likeness_with_counts(const std::vector<std::string_view>& stacks, std::size_t records) {
  const auto nested = static_cast<std::size_t>(std::ranges::count_if(stacks, is_nested));
  // Without nested stacks, the file is just words and numbers, like many files of settings or statistics.
  if (nested == 0)
    return stacks.size() == records && std::ranges::any_of(stacks, has_symbol) ? Likeness::possible
                                                                               : Likeness::ambiguous;
  constexpr std::size_t many = 10;
  if (nested >= many && !share_a_frame(stacks)) return Likeness::ambiguous;
  if (2 * nested > records) return Likeness::likely;
  return 2 * nested == records || 10 * stacks.size() >= 9 * records ? Likeness::possible
                                                                    : Likeness::ambiguous;
}

/// False for a statement of source code, and for a row of a table that ends in a number.
bool could_be_bare_stack(std::string_view line) {
  const std::string_view last_field = line.substr(line.find_last_of(",;") + 1);
  const bool has_assignment = contains(line, "=") && !contains(line, "operator");
  return !last_field.empty() && !looks_like_count(trim(last_field)) &&
         !contains("{}", line.substr(line.size() - 1)) && !has_assignment && !contains(line, "\"");
}

/// Without counts each line is one sample, so stacks and their roots are expected to repeat.
Likeness likeness_without_counts(const std::vector<std::string_view>& records) {
  const auto nested = static_cast<std::size_t>(std::ranges::count_if(records, is_nested));
  if (nested == 0 || 3 * nested < records.size()) return Likeness::none;
  const auto plain = static_cast<std::size_t>(std::ranges::count_if(records, could_be_bare_stack));
  if (10 * plain < 9 * records.size()) return Likeness::ambiguous;
  const auto root_of = [](std::string_view line) { return take_until(line, ';'); };
  const bool repeats = std::set(records.begin(), records.end()).size() < records.size() &&
                       std::ranges::count(records, root_of(records[0]), root_of) > 1;
  constexpr std::ptrdiff_t deep = 100;
  const bool is_deep = std::ranges::count(records[0], ';') > deep || records[0].size() > (1U << 19);
  return repeats || is_deep || std::ranges::any_of(records, has_symbol) ? Likeness::possible
                                                                        : Likeness::ambiguous;
}

/// Whether all rows have the same width and a number in the same column, as in `app::parse;1200;worker 1`.
/// The first line may be a header.
bool has_column_of_numbers(const std::vector<std::string_view>& records) {
  const auto width = std::ranges::count(records[0], ';');
  std::vector<bool> is_numeric(static_cast<std::size_t>(width), true);
  const bool has_header = records.size() > 1 && !looks_like_count(split_last_field(records[0]).last);
  for (std::string_view line : std::span(records).subspan(has_header ? 1 : 0)) {
    if (std::ranges::count(line, ';') != width) return false;
    for (std::size_t column = 0; column < is_numeric.size(); ++column)
      is_numeric[column] = looks_like_count(trim(take_until(line, ';'))) && is_numeric[column];
  }
  // A process id may be a stack's root.
  return width > 1 && std::find(is_numeric.begin() + 1, is_numeric.end(), true) != is_numeric.end();
}

/// Detects a header without a number above rows of the same width: `host;model` and `web1;PowerEdge 640`.
bool is_semicolon_table(const std::vector<std::string_view>& records) {
  const auto separators = [](std::string_view line) { return std::ranges::count(line, ';'); };
  return records.size() > 1 && separators(records[0]) > 0 &&
         !looks_like_count(split_last_field(records[0]).last) && std::ranges::all_of(records, [&](auto line) {
           return separators(line) == separators(records[0]) && !has_symbol(line);
         });
}

}  // namespace

Likeness likeness_of(const std::vector<std::string_view>& records) {
  std::vector<std::string_view> counted;
  for (const std::string_view line : records) {
    if (const Fields fields = split_last_field(line); looks_like_count(fields.last))
      counted.push_back(fields.stack);
  }
  if (!counted.empty() && 2 * counted.size() >= records.size())
    return is_semicolon_table(records) || has_column_of_numbers(records)
               ? Likeness::ambiguous
               : likeness_with_counts(counted, records.size());
  const Likeness uncounted = likeness_without_counts(records);
  return std::ranges::any_of(counted, is_nested) ? std::max(uncounted, Likeness::ambiguous) : uncounted;
}

}  // namespace stackpipe::folded
