// Turns the groups that a line's pattern captured into frames and the facts of a record.
#pragma once

#include "core/component/batch.hpp"
#include "core/model/symbols.hpp"
#include "readers/declared/grammar.hpp"

namespace stackpipe::declared {

/// The fields of a record that its lines have given so far.
struct Facts {
  std::string thread;
  std::int64_t pid = unknown_id;
  std::int64_t tid = unknown_id;
  std::optional<Time> time;
  std::optional<Value> count;
  std::optional<Value> weight;
  Labels labels;
};

class LineValues {
 public:
  LineValues(const Grammar& grammar, Symbols& symbols)
      : grammar_(grammar), symbols_(symbols), classifier_(grammar) {}

  struct Line {
    const Rule* rule = nullptr;  ///< Null if no pattern matches.
    FrameId frame{};             ///< Valid if the rule `has_frame`.
  };

  /// Classifies a line. The methods below can use its groups afterwards, unless the rule `has_only_frame`.
  Line read(std::string_view text);

  /// Adds the last line's groups to `facts`. Returns a complaint, or an empty string.
  std::string add_facts(const Rule& rule, Facts& facts, Batch& out) const;

  /// The width of the last line's group `indent`, or else of its leading blanks.
  [[nodiscard]] std::size_t indent_of(const Rule& rule, std::string_view text) const;

  /// Returns the frame in the first of `lines`, with the details that the other lines add.
  FrameId frame_with_details(std::string_view lines);

  /// Returns a record with the time, thread and labels of `facts`.
  Record record_for(const Facts& facts);

 private:
  void add_to_frame(const Rule& rule, FrameText& frame) const;
  FrameId intern(FrameText frame);
  [[nodiscard]] std::optional<Value> amount_in(std::string_view text, Field field, Batch& out) const;
  [[nodiscard]] std::optional<Time> time_in(std::string_view text) const;
  [[nodiscard]] bool set_fact(const Rule::Group& group, std::string_view text, Facts& facts,
                              Batch& out) const;

  const Grammar& grammar_;
  Symbols& symbols_;
  Classifier classifier_;
  FingerprintCache<Line> known_lines_;
  FingerprintCache<FrameId> known_frames_;
  FingerprintCache<FrameId> known_details_;
  FingerprintCache<ThreadId> known_threads_;
};

}  // namespace stackpipe::declared
