#include "readers/perf/data/names/kallsyms.hpp"

#include <algorithm>

#include "core/text/strings.hpp"

namespace stackpipe::perf_data {
namespace {

/// Returns 0 for a text that is no address. `std::from_chars` would take a tenth of a short recording's time.
std::uint64_t address_in(std::string_view digits) {
  if (digits.size() > 16 || !is_hex(digits)) return 0;
  std::uint64_t address = 0;
  for (const char digit : digits)
    address = address << 4 | static_cast<unsigned>((digit & 15) + (digit >> 6) * 9);
  return address;
}

}  // namespace

Kallsyms::Kallsyms(std::string text) : text_(std::make_unique<std::string>(std::move(text))) {
  symbols_.reserve(std::ranges::count(*text_, '\n') + 1);
  for (std::string_view rest = *text_; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::uint64_t address = address_in(take_until(line, ' '));
    // The types are code, weak, data and zeroed data. A name with $ marks a kind of instructions on ARM.
    if (address != 0 && line.size() > 2 && contains("tTwWdDbB", line.substr(0, 1)) && line[2] != '$')
      symbols_.push_back({address, line.substr(2)});
  }
  // Of several names for one address, perf takes the last.
  if (!std::ranges::is_sorted(symbols_, {}, &Symbol::address))
    std::ranges::stable_sort(symbols_, {}, &Symbol::address);
}

std::optional<std::uint64_t> Kallsyms::address_of(std::string_view name) const {
  const auto found = std::ranges::find(symbols_, name, &Symbol::line);
  return found != symbols_.end() ? std::optional(found->address) : std::nullopt;
}

std::string_view Kallsyms::name_at(std::uint64_t address, std::string_view module) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (after == symbols_.begin()) return {};
  std::string_view line = std::prev(after)->line;
  const std::string_view name = take_word(line);
  std::string_view owner = take_word(line);
  if (consume_prefix(owner, "[")) consume_suffix(owner, "]");
  // kallsyms gives no sizes, so an address this far past a symbol is taken to be outside it.
  constexpr std::uint64_t longest = 1 << 20;
  return owner == module && address - std::prev(after)->address < longest ? name : "";
}

}  // namespace stackpipe::perf_data
