#pragma once

#include "writers/shared/merged_stacks.hpp"

namespace stackpipe::flamegraph {

/// The stacks that a graph's grey boxes stand for. With them, the script finds the exact share of any search.
///
/// The text has these lines:
/// - For the profile and then for any baseline, the share of the side's total that one unit of value is.
/// - Each function's name, and then an empty line.
/// - For each grey box, its frames in preorder.
///
/// A frame is the number 8 × name + 4 × (has a self value) + 2 × (has callees) + (is the last of its
/// siblings), followed by any self value of each side. Names count from 1, and 0 is a thread. A number is
/// written in base 32, lowest digit first. Its last digit counts from `?`, and the others from `_`.
class SearchIndex {
 public:
  /// `wholes` has the total of the profile, and then that of any baseline.
  SearchIndex(MergedStacks& merged, const StackNames& names, const std::vector<Value>& wholes);

  /// Adds a box that stands for `paths`. Returns false once the index would make the file too large.
  bool add_box(std::span<const PathId> paths);

  /// Returns the text. Call this once, after the last box.
  std::string finish();

 private:
  struct Pending {
    std::uint64_t hash;  ///< Of the name.
    PathId path;
    bool is_last = false;  ///< Of its siblings.
  };

  void push(std::span<const PathId> siblings);
  void put_frame(PathId path, bool has_callees, bool is_last);
  std::uint32_t list_name(NameId name);
  void put(Uint128 number);

  MergedStacks& merged_;
  const StackNames& names_;
  bool compares_;
  Int128 unit_ = 0;  ///< The greatest common divisor of all self values, in billionths.
  LargeVector<std::uint32_t> numbers_;
  LargeVector<std::uint64_t> hashes_;
  std::uint32_t names_listed_ = 0;
  LargeVector<Pending> pending_;
  std::string head_;
  LargeVector<char> boxes_;
};

}  // namespace stackpipe::flamegraph
