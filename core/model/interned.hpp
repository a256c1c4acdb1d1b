#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "core/limits.hpp"
#include "core/model/ids.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {

/// Gives equal items one id. `Item` is a struct without padding.
template <typename Id, typename Item>
class Interned {
 public:
  explicit Interned(const Limit& limit) : limit_(limit) {}

  Id intern(const Item& item) {
    if (const auto known = ids_.find(item); known != ids_.end()) return known->second;
    limit_.check(items_.size() + 1);
    items_.push_back(item);
    return ids_.emplace(item, id_at<Id>(items_.size() - 1)).first->second;
  }

  const Item& operator[](Id id) const { return items_[index_of(id)]; }
  [[nodiscard]] std::size_t size() const { return items_.size(); }

 private:
  Limit limit_;
  std::vector<Item> items_;
  tsl::robin_map<Item, Id, Hash> ids_;
};

/// Gives equal texts one id; the empty text has id 0. Views of the texts last as long as the table.
template <typename Id>
class InternedTexts {
 public:
  explicit InternedTexts(const Limit& limit = Limits::highest().names) : limit_(limit) { intern(""); }
  InternedTexts(const InternedTexts&) = delete;
  InternedTexts& operator=(const InternedTexts&) = delete;

  Id intern(std::string_view text) {
    if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
    limit_.check(views_.size());
    const Id id = id_at<Id>(views_.size());
    views_.emplace_back(storage_.emplace_back(text));
    ids_.emplace(views_.back(), id);
    return id;
  }

  std::string_view operator[](Id id) const { return views_[index_of(id)]; }
  [[nodiscard]] std::size_t size() const { return views_.size(); }

 private:
  using Entry = std::pair<std::string_view, Id>;
  static constexpr bool store_hashes = true;

  Limit limit_;
  std::deque<std::string> storage_;
  std::vector<std::string_view> views_;
  tsl::robin_map<std::string_view, Id, Hash, std::equal_to<>, std::allocator<Entry>, store_hashes> ids_;
};

}  // namespace stackpipe
