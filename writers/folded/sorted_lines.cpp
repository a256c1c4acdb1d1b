#include "writers/folded/sorted_lines.hpp"

#include <algorithm>
#include <vector>

#include "core/threads/ordered_workers.hpp"

namespace stackpipe::folded_output {
namespace {

/// A path's own line and its callees' lines are separate visits, because other lines may sort between them:
/// `a`, then `a b`, then `a;c`.
struct Visit {
  PathId path;
  bool is_for_callees;
  std::size_t prefix_size;  ///< The length of the callers' text.
};

/// A depth-first walk in the order of the lines.
class Walk {
 public:
  Walk(const MergedStacks& merged, const StackNames& names) : merged_(merged), names_(names) {}

  void start_at_root() { schedule_children(PathId::root, 0); }
  void start_at(const Visit& visit, std::string_view prefix) {
    put_in_prefix(0, prefix);
    pending_.push_back(visit);
  }

  [[nodiscard]] bool is_over() const { return pending_.empty(); }
  Visit next() {
    const Visit visit = pending_.back();
    pending_.pop_back();
    return visit;
  }

  /// Schedules the callees of a visit that has `is_for_callees`. They come next.
  void enter(const Visit& visit) {
    PathId path = visit.path;
    std::size_t size = append_frame(visit.prefix_size, path);
    // Most frames have one callee and no line, and so need no sorting.
    while (merged_.children(path).size() == 1 && !merged_.has_self(merged_.children(path)[0])) {
      path = merged_.children(path)[0];
      size = append_frame(size, path);
    }
    schedule_children(path, size);
  }

  /// `visit` must be the one that `next` returned last.
  [[nodiscard]] std::string_view prefix_of(const Visit& visit) const {
    return {prefix_.data(), visit.prefix_size};
  }
  [[nodiscard]] std::string_view name_of(PathId path) const { return names_.text(merged_.paths().key(path)); }

 private:
  /// Copies `text` to offset `at`, and returns the offset of its end, where there is room for one more byte.
  std::size_t put_in_prefix(std::size_t at, std::string_view text) {
    if (prefix_.size() <= at + text.size()) prefix_.resize(2 * (at + text.size() + 1));
    return at + text.copy(prefix_.data() + at, text.size());
  }

  std::size_t append_frame(std::size_t at, PathId path) {
    const std::size_t end = put_in_prefix(at, name_of(path));
    prefix_[end] = ';';
    return end + 1;
  }

  [[nodiscard]] bool comes_before(const Visit& a, const Visit& b) const {
    if (a.path == b.path) return !a.is_for_callees && b.is_for_callees;
    const std::string_view first = name_of(a.path);
    const std::string_view second = name_of(b.path);
    const std::size_t shared = std::min(first.size(), second.size());
    if (const int order = first.substr(0, shared).compare(second.substr(0, shared)); order != 0)
      return order < 0;
    const auto next_byte = [shared](std::string_view name, const Visit& visit) -> int {
      if (name.size() > shared) return static_cast<unsigned char>(name[shared]);
      return visit.is_for_callees ? ';' : -1;
    };
    return next_byte(first, a) < next_byte(second, b);
  }

  void schedule_children(PathId path, std::size_t prefix_size) {
    const auto first = std::ssize(pending_);
    const std::span<const PathId> children = merged_.children(path);
    for (const PathId child : children) merged_.prefetch(child);
    for (const PathId child : children) {
      __builtin_prefetch(merged_.children(child).data());
      if (!merged_.children(child).empty()) pending_.push_back({child, true, prefix_size});
      if (merged_.has_self(child)) pending_.push_back({child, false, prefix_size});
    }
    if (children.size() < 2) return;
    std::sort(pending_.begin() + first, pending_.end(),
              [&](const Visit& a, const Visit& b) { return comes_before(b, a); });
  }

  const MergedStacks& merged_;
  const StackNames& names_;
  std::vector<Visit> pending_;
  std::string prefix_;
};

/// Consecutive visits, and the text that they produce.
struct alignas(64) Piece {
  std::vector<Visit> visits;
  std::string prefixes;  ///< The prefixes of the visits, concatenated.
  std::string text;

  void spell(Walk walk, const AppendCounts& append_counts) {
    text.clear();
    for (std::string_view rest = prefixes; const Visit& first : visits) {
      walk.start_at(first, rest.substr(0, first.prefix_size));
      rest.remove_prefix(first.prefix_size);
      while (!walk.is_over()) {
        const Visit visit = walk.next();
        if (visit.is_for_callees) {
          walk.enter(visit);
        } else {
          append_counts(visit.path, text.append(walk.prefix_of(visit)).append(walk.name_of(visit.path)));
        }
      }
    }
  }
};

/// Cuts the tree into pieces whose texts are of a bounded size.
class Splitter {
 public:
  Splitter(const MergedStacks& merged, const StackNames& names)
      : walk_(merged, names), lines_below_(merged.paths().size()) {
    const auto& paths = merged.paths();
    // `lines_below_` first holds the length of each path's text, capped at the size of a piece.
    std::size_t longest = 1;
    for (std::size_t index = 1; index < paths.size(); ++index) {
      const auto path = id_at<PathId>(index);
      const std::size_t length = lines_below_[index_of(paths.parent(path))] + walk_.name_of(path).size() + 1;
      lines_below_[index] = static_cast<std::uint32_t>(std::min(length, piece_size));
      longest = std::max<std::size_t>(longest, lines_below_[index]);
    }
    constexpr std::size_t most_lines = 4096;
    lines_a_piece_ = std::min(piece_size / longest, most_lines);
    std::ranges::fill(lines_below_, 0);
    for (std::size_t index = paths.size(); index-- > 1;) {
      const auto path = id_at<PathId>(index);
      lines_below_[index_of(paths.parent(path))] += lines_below_[index] + (merged.has_self(path) ? 1 : 0);
    }
    walk_.start_at_root();
  }

  [[nodiscard]] bool has_several_pieces() const { return lines_below_[0] > lines_a_piece_; }

  /// Fills `piece` with the next visits. Returns false if none are left.
  bool take(Piece& piece) {
    piece.visits.clear();
    piece.prefixes.clear();
    for (std::size_t lines = 0; lines < lines_a_piece_ && !walk_.is_over();) {
      const Visit visit = walk_.next();
      const std::size_t more = visit.is_for_callees ? lines_below_[index_of(visit.path)] : 1;
      if (more > lines_a_piece_) {
        walk_.enter(visit);
        continue;
      }
      piece.visits.push_back(visit);
      piece.prefixes += walk_.prefix_of(visit);
      lines += more;
    }
    return !piece.visits.empty();
  }

 private:
  static constexpr std::size_t piece_size = 1 << 19;

  Walk walk_;
  LargeVector<std::uint32_t> lines_below_;  ///< For each path, the number of lines of its callees.
  std::size_t lines_a_piece_;
};

}  // namespace

void write_sorted_lines(const MergedStacks& merged, const StackNames& names,
                        const AppendCounts& append_counts, unsigned jobs, Output& out) {
  Splitter splitter(merged, names);
  const unsigned workers = splitter.has_several_pieces() ? jobs : 1;
  std::vector<Piece> pieces(2 * std::size_t{workers} - 1);
  run_in_order(workers, pieces.size(),
               {.take = [&](std::size_t /*worker*/, std::size_t slot) { return splitter.take(pieces[slot]); },
                .process = [&](std::size_t /*worker*/,
                               std::size_t slot) { pieces[slot].spell(Walk(merged, names), append_counts); },
                .commit =
                    [&](std::size_t slot) {
                      out << pieces[slot].text;
                      return true;
                    }});
}

}  // namespace stackpipe::folded_output
