#pragma once

#include <memory_resource>
#include <string_view>

#include "core/limits.hpp"
#include "core/model/id_index.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {

/// Gives equal items one id. `Item` is a struct without padding.
template <typename Id, typename Item>
class Interned {
 public:
  explicit Interned(const Limit& limit) : limit_(limit) {}

  Id intern(const Item& item) {
    return ids_.find_or_add(
        Hash()(item), [&](Id id) { return (*this)[id] == item; },
        [&] {
          limit_.check(items_.size() + 1);
          items_.push_back(item);
          return id_at<Id>(items_.size() - 1);
        });
  }

  const Item& operator[](Id id) const { return items_[index_of(id)]; }
  [[nodiscard]] std::size_t size() const { return items_.size(); }

 private:
  Limit limit_;
  LargeVector<Item> items_;
  IdIndex<Id> ids_;
};

/// Gives equal texts one id; the empty text has id 0. Views of the texts last as long as the table, and a
/// NUL follows each.
template <typename Id>
class InternedTexts {
 public:
  explicit InternedTexts(const Limit& limit = Limits::highest().names) : limit_(limit) { intern(""); }
  InternedTexts(const InternedTexts&) = delete;
  InternedTexts& operator=(const InternedTexts&) = delete;

  Id intern(std::string_view text) {
    restore_index();
    return ids_.find_or_add(
        hash_text(text), [&](Id id) { return (*this)[id] == text; }, [&] { return add(text); });
  }

  std::optional<Id> find(std::string_view text) {
    restore_index();
    return ids_.find(hash_text(text), [&](Id id) { return (*this)[id] == text; });
  }

  /// Frees the memory that only `intern` and `find` need. They rebuild it.
  void drop_index() { ids_ = {}; }

  std::string_view operator[](Id id) const { return views_[index_of(id)]; }
  [[nodiscard]] std::size_t size() const { return views_.size(); }

 private:
  Id add(std::string_view text) {
    limit_.check(views_.size());
    char* const copy = static_cast<char*>(storage_.allocate(text.size() + 1, 1));
    copy[text.copy(copy, text.size())] = '\0';
    views_.emplace_back(copy, text.size());
    return id_at<Id>(views_.size() - 1);
  }

  void restore_index() {
    if (!ids_.is_empty()) return;
    for (std::size_t i = 0; i < views_.size(); ++i) ids_.add(hash_text(views_[i]), id_at<Id>(i));
  }

  Limit limit_;
  std::pmr::monotonic_buffer_resource storage_;
  LargeVector<std::string_view> views_;
  IdIndex<Id> ids_;
};

}  // namespace stackpipe
