#pragma once

#include <optional>
#include <string_view>

#include "core/io/byte_source.hpp"
#include "core/limits.hpp"
#include "core/text/lines.hpp"

namespace stackpipe {

/// The start of an input. All that is learned from a file is settled from this, so it does not depend on how
/// the work is shared out.
class Head {
 public:
  explicit Head(Lookahead& source, const Limits& limits = {});

  [[nodiscard]] std::string_view text() const { return text_; }

  /// The lines of `text()`, less one that runs past its end.
  [[nodiscard]] const Lines& lines() const { return lines_; }
  [[nodiscard]] bool is_whole_input() const { return is_whole_input_; }

  /// Takes in more, for a file that has not yet shown what is needed. False if there is no more or the head
  /// is as large as it gets. Earlier views end here. Throws a LimitError for a first line that is too long.
  bool grow();

  /// For detection: grows a head that starts a JSON object, whose telling members may follow a long one.
  bool grow_if_json();

  /// All of the input, or a LimitError. Earlier views end here, and this one lasts until the input is read.
  std::string_view whole();
  /// Once all is here: whether it is known to stop short.
  [[nodiscard]] bool is_cut() const { return source_.is_cut(); }

 private:
  void take(std::size_t size);

  Lookahead& source_;
  Limits limits_;
  std::string_view text_;
  Lines lines_;
  bool is_whole_input_ = false;
};

}  // namespace stackpipe
