#pragma once

#include <string_view>

#include "core/io/byte_source.hpp"
#include "core/limits.hpp"
#include "core/text/lines.hpp"

namespace stackpipe {

/// The start of an input. Readers settle a file's format and metadata from this alone, so that these do not
/// depend on how the work is split among threads.
class Head {
 public:
  explicit Head(Lookahead& source, const Limits& limits = {});

  [[nodiscard]] std::string_view text() const { return text_; }

  /// The lines of `text()`, without a last line that is incomplete.
  [[nodiscard]] const Lines& lines() const { return lines_; }
  [[nodiscard]] bool is_whole_input() const { return is_whole_input_; }

  /// Reads more of the input, which invalidates earlier views. Returns false at the end of the input or at
  /// the head's maximum size. Throws a LimitError if the first line is too long.
  bool grow();

  /// Grows a head that starts a JSON object, as the members that identify a format may follow a long one.
  bool grow_if_json();

  /// Returns all of the input or throws a LimitError. It invalidates earlier views, and the new view is valid
  /// until the input is read.
  std::string_view whole();
  /// Whether the input is known to be cut off. Valid only once the head holds all of it.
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
