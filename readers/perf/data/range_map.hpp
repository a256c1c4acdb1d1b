#pragma once

#include <cstdint>
#include <map>

namespace stackpipe::perf_data {

/// Ranges of addresses, of which a new one covers the older ones as a new mapping does.
template <typename Entry>
class RangeMap {
 public:
  void insert(std::uint64_t start, std::uint64_t end, Entry entry) {
    if (start >= end) return;
    split_at(start);
    split_at(end);
    const auto piece = pieces_.erase(pieces_.lower_bound(start), pieces_.lower_bound(end));
    pieces_.emplace_hint(piece, start, Piece{end, std::move(entry)});
  }

  [[nodiscard]] const Entry* find(std::uint64_t address) const {
    auto piece = pieces_.upper_bound(address);
    return piece != pieces_.begin() && address < (--piece)->second.end ? &piece->second.entry : nullptr;
  }

 private:
  struct Piece {
    std::uint64_t end;
    Entry entry;
  };

  void split_at(std::uint64_t address) {
    const auto next = pieces_.lower_bound(address);
    if (next == pieces_.begin()) return;
    Piece& piece = std::prev(next)->second;
    if (piece.end <= address) return;
    pieces_.emplace_hint(next, address, piece);
    piece.end = address;
  }

  std::map<std::uint64_t, Piece> pieces_;
};

}  // namespace stackpipe::perf_data
