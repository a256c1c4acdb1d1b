#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace stackpipe {

/// Splits a JSON array of any size into the texts of its items, so that a malformed item loses no others.
class ArraySplitter {
 public:
  /// Gets an item's text and the index of the line that it starts on.
  using Visit = std::function<void(std::string_view item, std::uint64_t line)>;

  /// Where splitting stops. Until then, the lines outside an array count as items.
  enum class Stop { never, at_close, at_second_array };

  explicit ArraySplitter(Visit visit, Stop stop = Stop::never) : visit_(std::move(visit)), stop_(stop) {}

  /// Returns the text after the array if splitting has stopped there, and otherwise an empty text.
  std::string_view feed(std::string_view text);

  /// Whether an item of the array may start here.
  [[nodiscard]] bool is_between_items() const { return depth_ == 1 && item_.empty() && !in_text_around_; }
  [[nodiscard]] std::uint64_t line() const { return line_; }
  /// Advances the line count past items that were parsed elsewhere.
  void pass_lines(std::uint64_t count) { line_ += count; }

  /// After the last `feed`, these tell whether the array was closed, and give any unfinished item.
  [[nodiscard]] bool is_closed() const { return depth_ == 0; }
  [[nodiscard]] std::string_view unfinished_item() const { return item_; }
  [[nodiscard]] std::uint64_t item_line() const { return item_line_; }

 private:
  bool goes_on_after_close(char c);
  [[nodiscard]] bool awaits_key() const;
  void take_outside_string(char c);
  void append(char c);
  void end_item();

  Visit visit_;
  Stop stop_;
  bool has_had_array_ = false;
  bool is_after_close_ = false;
  bool has_stopped_ = false;
  std::string item_;
  std::uint64_t item_line_ = 0;
  std::uint64_t line_ = 0;
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  bool in_text_around_ = false;  ///< True in a comment, or in a line outside the array.
};

}  // namespace stackpipe
