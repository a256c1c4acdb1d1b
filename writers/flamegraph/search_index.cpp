#include <array>
#include <charconv>
#include <utility>

#include "core/text/escape.hpp"
#include "writers/flamegraph/svg.hpp"

namespace stackpipe::flamegraph {

std::string search_index(const Boxes& boxes, const StackNames& names) {
  constexpr std::size_t largest = 3 << 20;
  std::vector<NameId> sorted;
  std::size_t size = 0;
  for (std::size_t i = 1; i < boxes.totals.size(); ++i) {
    if (boxes.totals[i].now.is_zero() && boxes.totals[i].before.is_zero()) continue;
    size += 10 + names.text(sorted.emplace_back(id_at<NameId>(i))).size();
  }
  for (const Box& box : boxes.all) size += 2 * box.hidden_names.size();
  if (size > largest) return {};
  std::ranges::sort(sorted, {}, [&](NameId name) { return names.text(name); });

  const Box& all = boxes.all.front();
  // Shares are rounded down, because the viewer may show them as lower bounds.
  const auto share = [](Value part, Value whole) {
    return format_decimal(static_cast<Int128>(part.share_of(whole) * 1e7 + 1e-6), 7) + '\t';
  };
  std::string text;
  std::vector<std::uint32_t> numbers(names.size());
  for (std::uint32_t number = 1; const NameId name : sorted) {
    const NameTotal& total = boxes.totals[index_of(name)];
    text += all.change ? share(total.now, all.change->second) + share(total.before, all.change->first)
                       : share(total.now, all.width);
    (text += xml_text(names.text(name))) += '\n';
    numbers[index_of(name)] = number++;
  }
  std::vector<std::uint32_t> hidden;
  for (const Box& box : boxes.all) {
    if (box.kind != Box::Kind::too_narrow) continue;
    hidden.clear();
    for (const NameId name : box.hidden_names) hidden.push_back(numbers[index_of(name)]);
    std::ranges::sort(hidden);
    text += '\n';
    for (std::uint32_t last = 0; const std::uint32_t number : hidden) {
      std::array<char, 8> digits{};
      text.append(
          digits.data(),
          std::to_chars(digits.begin(), digits.end(), number - std::exchange(last, number), 36).ptr) += ' ';
    }
  }
  return text;
}

}  // namespace stackpipe::flamegraph
