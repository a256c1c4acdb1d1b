#include "writers/flamegraph/search_index.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/text/escape.hpp"
#include "writers/shared/markup.hpp"

namespace stackpipe::flamegraph {

SearchIndex::SearchIndex(const MergedStacks& merged, const StackNames& names,
                         const std::vector<Value>& wholes)
    : merged_(merged),
      names_(names),
      compares_(wholes.size() > 1),
      numbers_(names.size()),
      hashes_(names.size()) {
  for (std::size_t i = 1; i < merged.paths().size(); ++i) {
    const auto path = id_at<PathId>(i);
    if (!merged.has_self(path)) continue;
    for (Int128 other : {merged.self(path).billionths(), merged.self_before(path).billionths()}) {
      if (other == 0 || other == unit_) continue;
      // std::gcd does not take 128 bits.
      for (std::swap(unit_, other); other != 0;) unit_ = std::exchange(other, unit_ % other);
    }
  }
  for (const Value whole : wholes) head_ += fmt::format("{} ", Value::from_billionths(unit_).share_of(whole));
  head_.back() = '\n';
}

bool SearchIndex::add_box(std::span<const PathId> paths, const std::function<NameId(PathId)>& function_at) {
  constexpr std::size_t largest = 16 << 20;
  for (push(paths); !pending_.empty() && head_.size() + boxes_.size() <= largest;) {
    const auto [path, hash, is_last] = pending_.back();
    pending_.pop_back();
    const NameId name = function_at(path);
    std::uint32_t& number = numbers_[index_of(name)];
    if (number == 0 && name != NameId::none) {
      number = ++names_listed_;
      (head_ += xml_text(names_.text(name))) += '\n';
    }
    const std::span<const PathId> callees = merged_.children(path);
    put(std::uint64_t{8} * number + (merged_.has_self(path) ? 4 : 0) + (callees.empty() ? 0 : 2) +
        (is_last ? 1 : 0));
    if (merged_.has_self(path)) {
      put(static_cast<Uint128>(merged_.self(path).billionths() / unit_));
      if (compares_) put(static_cast<Uint128>(merged_.self_before(path).billionths() / unit_));
    }
    push(callees);
  }
  boxes_ += '\n';
  return pending_.empty();
}

/// Ids differ from run to run, so siblings go in the order of their names' hashes, which is quicker to find
/// than that of the names.
void SearchIndex::push(std::span<const PathId> siblings) {
  const auto first = std::ssize(pending_);
  for (const PathId path : siblings)
    pending_.push_back({path, siblings.size() > 1 ? hash_of(merged_.paths().key(path)) : 0});
  const auto name_of = [&](const Pending& item) { return names_.text(merged_.paths().key(item.path)); };
  if (siblings.size() > 1)
    std::sort(pending_.begin() + first, pending_.end(), [&](const Pending& a, const Pending& b) {
      return a.hash != b.hash ? a.hash < b.hash : name_of(a) < name_of(b);
    });
  if (!siblings.empty()) pending_[first].is_last = true;
}

std::uint32_t SearchIndex::hash_of(NameId name) {
  std::uint32_t& hash = hashes_[index_of(name)];
  if (hash == 0) hash = static_cast<std::uint32_t>(hash_text(names_.text(name)));
  return hash;
}

void SearchIndex::put(Uint128 number) {
  for (; number >= 32; number >>= 5) boxes_ += static_cast<char>('_' + (number & 31));
  boxes_ += static_cast<char>('?' + number);
}

}  // namespace stackpipe::flamegraph
