#pragma once

#include <deque>
#include <string>

#include "core/component/options.hpp"
#include "core/model/id_index.hpp"
#include "core/model/symbols.hpp"

namespace stackpipe {

/// What counts as one function.
enum class Granularity {
  name,      ///< The name alone. Comparisons use it, as files and lines move between versions.
  function,  ///< A name, a file and a first line.
  file,      ///< A whole file. A function without a file stands for itself.
  line,
};

OptionSpec granularity_option();
Granularity granularity_in(const Options& options);

enum class FunctionId : std::uint32_t {};

struct FunctionName {
  std::string_view name;
  std::string_view file{};
  std::uint32_t line = 0;  ///< The function's first line, or with `Granularity::line` the frame's line.

  friend auto operator<=>(const FunctionName&, const FunctionName&) = default;

  [[nodiscard]] bool has_place() const { return !file.empty() || line != 0; }

  /// `cart.js:12`, or as much of that as is known.
  [[nodiscard]] std::string place() const;
};

/// The table of functions that writers share. Ids count from 0, in the order of first use.
class FunctionNames {
 public:
  FunctionNames(const Symbols& symbols, Granularity granularity)
      : symbols_(symbols), granularity_(granularity) {}

  FunctionId of(FrameId frame) {
    const std::uint32_t known = by_frame_[frame];
    return known != 0 ? id_at<FunctionId>(known - 1) : learn(frame);
  }

  /// The pseudo-function that stands for a stack with no frames.
  FunctionId empty_stack() { return intern({"[empty]"}); }

  /// The reference stays valid as long as the table does.
  const FunctionName& operator[](FunctionId id) const { return functions_[index_of(id)]; }
  [[nodiscard]] std::size_t size() const { return functions_.size(); }
  [[nodiscard]] Granularity granularity() const { return granularity_; }

 private:
  FunctionId learn(FrameId frame);
  FunctionId intern(const FunctionName& function);

  const Symbols& symbols_;
  Granularity granularity_;
  IdMap<FrameId, std::uint32_t> by_frame_;  ///< The FunctionId plus 1, or 0 if not yet known.
  std::deque<FunctionName> functions_;
  IdIndex<FunctionId> ids_;
  /// Finds the functions that have only a name, in less time and memory. The FunctionId plus 1.
  IdMap<TextId, std::uint32_t> by_name_;
};

/// Orders the frames that a picture merges, so that the one that gives the module and the kind is the same in
/// every run.
bool is_preferred(const Symbols& symbols, FrameId frame, FrameId other);

/// A frame's label in a format that has only names: `parse`, `cart.js` or `parse (cart.js:12)`.
std::string frame_label(const FrameText& frame, Granularity granularity);

}  // namespace stackpipe
