#pragma once

#include "core/component/reader.hpp"
#include "readers/declared/line_values.hpp"

namespace stackpipe::declared {

/// What every parser of one input is made from.
struct Setup {
  std::shared_ptr<const Grammar> grammar;
  Symbols& symbols;
  Time period = 0;
  Limits limits{};
  std::shared_ptr<AddressNames> names{};  ///< Set if the format has addresses.
};

/// Groups the lines of an input into records. A subclass decides what a record's frames mean.
class Parser : public RecordParser {
 public:
  explicit Parser(const Setup& setup);

  void parse(const Lines& lines, Batch& out) final;

  /// How a line was handled.
  enum class Fate : std::uint8_t { used, passed_over, outside, skipped };

  /// Takes one line of an input that comes in pieces. `first` is the number of the piece's first line.
  Fate take(const Lines& lines, std::size_t index, std::uint64_t first, Batch& out);
  /// Call this after each piece. With `more_follows`, a record may continue in the next piece.
  void end_piece(const Lines& lines, bool more_follows, Batch& out);

 protected:
  /// Called when a record opens, after `facts()` has the groups of its first line.
  virtual void begin_record() = 0;
  /// Takes a line of the open record that has a frame or a detail. Returns a complaint, or "".
  virtual std::string add_frame(const LineValues::Line& line, std::string_view text, std::uint64_t number,
                                Batch& out) = 0;
  /// Called for a line of the open record that matches no pattern.
  virtual void note_skipped(std::string_view /*text*/, std::uint64_t /*number*/, Batch& /*out*/) {}
  /// Returns a complaint if the record lacks something. If it `is_cut`, only its certain parts are kept.
  virtual std::string end_record(bool is_cut, Batch& out) = 0;

  /// True if a line of the open record says that its outer frames are missing.
  [[nodiscard]] bool is_truncated() const { return is_truncated_; }
  [[nodiscard]] bool ends_with_input() const { return ends_with_input_; }

  /// Names the first of count, weight and time that the format has and `facts` lacks, or returns "". One of
  /// several weights is enough.
  [[nodiscard]] std::string_view missing_in(const Facts& facts) const;
  /// The amounts of `facts` in the order of the metrics, with 0 for those that it lacks.
  [[nodiscard]] Values amounts_in(const Facts& facts) const;
  /// Makes amounts the values of a sample, which counts as one if the format has no count.
  [[nodiscard]] std::span<const Value> as_sample(Values& amounts) const;
  Record record_for(const Facts& facts, std::uint64_t line);

  [[nodiscard]] const Grammar& grammar() const { return grammar_; }
  [[nodiscard]] Symbols& symbols() const { return setup_.symbols; }
  [[nodiscard]] const Limits& limits() const { return setup_.limits; }
  LineValues& values() { return values_; }
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] std::uint64_t first_line() const { return first_line_; }

 private:
  void open(std::uint64_t number);
  void close(bool is_last, bool is_cut, Batch& out);
  Fate add_to_record(const LineValues::Line& line, const Lines& lines, std::size_t index,
                     std::uint64_t number, Batch& out);
  Fate skip(const Lines& lines, std::size_t index, std::uint64_t number, std::string_view cause, Batch& out);
  Fate take_unused(const Lines& lines, std::size_t index, std::uint64_t number, bool has_rule, Batch& out);

  Setup setup_;
  const Grammar& grammar_ = *setup_.grammar;
  LineValues values_{grammar_, setup_.symbols, setup_.names.get(), setup_.limits};
  bool has_start_ = grammar_.has(Role::start);
  bool has_closing_line_;
  bool has_count_ = grammar_.has(Field::count);
  bool has_weight_ = grammar_.has(Field::weight);
  bool has_time_ = grammar_.has(Field::time);

  Facts section_;
  Facts facts_;
  bool is_open_ = false;
  bool has_frames_ = false;
  bool is_truncated_ = false;
  bool ends_with_input_ = false;
  bool follows_damage_ = false;  ///< Set from a line with NUL bytes until the next record boundary.
  bool is_spoiled_ = false;      ///< The open record is dropped for a bad line, which is already reported.
  std::uint64_t first_line_ = 0;
  std::uint64_t lines_outside_ = 0;
};

/// Makes a parser for which each record is one stack.
std::unique_ptr<Parser> make_block_parser(const Setup& setup);

/// Makes a parser for which each record is an indented tree with a value on each frame.
std::unique_ptr<Parser> make_tree_parser(const Setup& setup);

inline std::unique_ptr<Parser> parser_for(const Setup& setup) {
  return setup.grammar->is_tree ? make_tree_parser(setup) : make_block_parser(setup);
}

}  // namespace stackpipe::declared
