#pragma once

#include <utility>

#include "core/model/interned.hpp"

namespace stackpipe {

struct StoredFrame {
  TextId name;
  TextId module;
  TextId file;
  std::uint32_t line;
  std::uint32_t start_line;
  LocationId location;
  std::uint8_t kind;
  std::uint8_t inlined;
  std::uint8_t unfinished;
  std::uint8_t unsymbolized;
  TextId name_with_mark = TextId::empty;  ///< Empty if the name has no mark.

  friend bool operator==(const StoredFrame&, const StoredFrame&) = default;
};

/// Gives equal frames one id. Frames in a row that differ only in name, as all do in many formats, share the
/// rest.
class StoredFrames {
 public:
  StoredFrames(const Limit& limit, LargeVector<TextId>& names) : limit_(limit), names_(names) {}

  FrameId intern(const StoredFrame& frame) {
    for (; indexed_ < size(); ++indexed_) {
      if (std::uint32_t& first = first_of_name_[names_[indexed_]]; first == 0) first = indexed_ + 1;
    }
    // Most names have one frame, and finding that by its name saves a cache miss in the hash table.
    std::uint32_t& first = first_of_name_[frame.name];
    if (first == 0) first = index_of(add(frame)) + 1;
    const auto is_it = [&](FrameId id) { return (*this)[id] == frame; };
    if (is_it(id_at<FrameId>(first - 1))) return id_at<FrameId>(first - 1);
    return later_frames_.find_or_add(Hash()(frame), is_it, [&] { return add(frame); });
  }

  StoredFrame operator[](FrameId id) const {
    StoredFrame frame = unnamed_[places_[index_of(id)]];
    frame.name = names_[index_of(id)];
    return frame;
  }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

  void drop_index() {
    first_of_name_ = {};
    indexed_ = 0;
  }

 private:
  FrameId add(StoredFrame frame) {
    limit_.check(size() + 1);
    names_.push_back(std::exchange(frame.name, TextId::empty));
    if (unnamed_.empty() || unnamed_.back() != frame) unnamed_.push_back(frame);
    places_.push_back(static_cast<std::uint32_t>(unnamed_.size() - 1));
    return id_at<FrameId>(size() - 1);
  }

  Limit limit_;
  LargeVector<TextId>& names_;
  LargeVector<std::uint32_t> places_;  ///< Each frame's index in `unnamed_`.
  LargeVector<StoredFrame> unnamed_;
  IdMap<TextId, std::uint32_t> first_of_name_;  ///< A FrameId plus 1.
  std::uint32_t indexed_ = 0;                   ///< The frames that `first_of_name_` has seen.
  IdIndex<FrameId> later_frames_;
};

}  // namespace stackpipe
