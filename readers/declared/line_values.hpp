// Turns what a line's groups took into frames and the facts of a record.
#pragma once

#include "core/component/batch.hpp"
#include "core/model/symbols.hpp"
#include "readers/declared/grammar.hpp"

namespace stackpipe::declared {

/// What the lines of a record have told of it.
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
    FrameId frame{};             ///< If the rule has one.
  };

  /// The groups are there for the calls below unless the rule `has_only_frame`.
  Line read(std::string_view text);

  /// Adds what the last line says. Returns a complaint, or nothing.
  std::string add_facts(const Rule& rule, Facts& facts, Batch& out) const;

  /// The width of the last line's group `indent`, or else of its leading blanks.
  [[nodiscard]] std::size_t indent_of(const Rule& rule, std::string_view text) const;

  /// The frame of the first of `lines`, with what the others add.
  FrameId frame_with_details(std::string_view lines);

  /// A record with its thread and labels.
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
