#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/text/strings.hpp"

namespace stackpipe {

/// A piece of text as lines, each without its line end and trailing blanks. It does not own the text.
class Lines {
 public:
  enum class Ending {
    more_follows,
    newline,     ///< The input ends here.
    no_newline,  ///< The input ends without a newline, so the last line may be cut off.
    cut,         ///< The input is known to be cut off after these lines.
  };

  void assign(std::string_view text, bool ends_input = true, bool input_is_cut = false);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t count_filled() const;
  /// The bytes of the first `count` lines, with their ends.
  [[nodiscard]] std::string_view text_of_first(std::size_t count) const {
    if (count == 0) return {};
    return {text_, ends_[count - 1] + std::size_t{may_be_cut(count - 1) ? 0U : 1U}};
  }
  [[nodiscard]] Ending ending() const { return ending_; }
  [[nodiscard]] bool may_be_cut(std::size_t index) const {
    return ending_ == Ending::no_newline && index + 1 == size_;
  }
  /// Whether the input ends in this line, and it has only blanks.
  [[nodiscard]] bool is_cut_in_indentation(std::size_t index) const {
    return may_be_cut(index) && (*this)[index].empty() &&
           (text_[ends_[index] - 1] == ' ' || text_[ends_[index] - 1] == '\t');
  }

  std::string_view operator[](std::size_t index) const {
    const std::size_t start = index == 0 ? 0 : ends_[index - 1] + 1;
    return trim_right({text_ + start, ends_[index] - start});
  }

 private:
  const char* text_ = nullptr;
  std::vector<std::uint32_t> ends_;
  std::size_t size_ = 0;
  Ending ending_ = Ending::newline;
};

/// Whether an unparsable line may be skipped without being counted as malformed.
constexpr bool is_blank_or_comment(std::string_view line) {
  line = trim_left(line);
  return line.empty() || line.front() == '#';
}

}  // namespace stackpipe
