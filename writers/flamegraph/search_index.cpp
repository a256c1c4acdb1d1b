#include "writers/flamegraph/search_index.hpp"

#include <fmt/core.h>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

#include "writers/shared/markup.hpp"

namespace stackpipe::flamegraph {
namespace {

constexpr std::size_t largest_index = 16 << 20;

}  // namespace

SearchIndex::SearchIndex(MergedStacks& merged, const StackNames& names, const std::vector<Value>& wholes)
    : merged_(merged),
      names_(names),
      compares_(wholes.size() > 1),
      numbers_(names.size()),
      hashes_(names.size()) {
  for (const std::span<const Value> side : merged.self_values()) {
    for (const Value value : side) {
      // std::gcd does not take 128 bits.
      for (Int128 other = std::exchange(unit_, value.billionths()); other != 0;)
        unit_ = std::exchange(other, unit_ % other);
    }
  }
  for (const Value whole : wholes) head_ += fmt::format("{} ", Value::from_billionths(unit_).share_of(whole));
  head_.back() = '\n';
}

bool SearchIndex::add_box(std::span<const PathId> paths) {
  for (push(paths); !pending_.empty() && head_.size() + boxes_.size() <= largest_index;) {
    PathId path = pending_.back().path;
    bool is_last = pending_.back().is_last;
    pending_.pop_back();
    // Most frames have one callee, which needs no sorting.
    for (; merged_.children(path).size() == 1; path = merged_.children(path).front())
      put_frame(path, true, std::exchange(is_last, true));
    put_frame(path, !merged_.children(path).empty(), is_last);
    push(merged_.children(path));
  }
  boxes_.push_back('\n');
  return head_.size() + boxes_.size() <= largest_index;
}

std::string SearchIndex::finish() {
  head_.append("\n").append(boxes_.data(), boxes_.size());
  return std::move(head_);
}

/// Ids differ from run to run, so siblings go in the order of their names' hashes, which is quicker to find
/// than that of the names.
void SearchIndex::push(std::span<const PathId> siblings) {
  if (siblings.empty()) return;
  const auto first = std::ssize(pending_);
  for (const PathId path : siblings) merged_.prefetch(path);
  for (const PathId path : siblings) {
    const NameId name = merged_.paths().key(path);
    std::uint64_t& hash = hashes_[index_of(name)];
    if (hash == 0) hash = hash_text(names_.text(name));
    pending_.push_back({hash, path});
  }
  boost::sort::pdqsort_branchless(pending_.begin() + first, pending_.end(),
                                  [](const Pending& a, const Pending& b) { return a.hash < b.hash; });
  pending_[first].is_last = true;
}

[[gnu::flatten]] inline void SearchIndex::put_frame(PathId path, bool has_callees, bool is_last) {
  const NameId name = merged_.function_at(path);
  std::uint32_t& number = numbers_[index_of(name)];
  if (number == 0 && name != NameId::none) number = list_name(name);
  const bool has_self = merged_.has_self(path);
  put(std::uint64_t{8} * number + (has_self ? 4 : 0) + (has_callees ? 2 : 0) + (is_last ? 1 : 0));
  if (!has_self) return;
  put(static_cast<Uint128>(merged_.self(path).billionths() / unit_));
  if (compares_) put(static_cast<Uint128>(merged_.self_before(path).billionths() / unit_));
}

[[gnu::noinline]] std::uint32_t SearchIndex::list_name(NameId name) {
  (head_ += xml_text(names_.text(name))) += '\n';
  return ++names_listed_;
}

void SearchIndex::put(Uint128 number) {
  for (; number >= 32; number >>= 5) boxes_.push_back(static_cast<char>('_' + (number & 31)));
  boxes_.push_back(static_cast<char>('?' + number));
}

}  // namespace stackpipe::flamegraph
