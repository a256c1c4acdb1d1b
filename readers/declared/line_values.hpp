// Turns the groups that a line's pattern captured into frames and the facts of a record.
#pragma once

#include "core/component/batch.hpp"
#include "core/model/symbols.hpp"
#include "readers/declared/grammar.hpp"
#include "readers/shared/memory_map.hpp"

namespace stackpipe::declared {

/// The fields of a record that its lines have given so far.
struct Facts {
  std::string thread;
  std::int64_t pid = unknown_id;
  std::int64_t tid = unknown_id;
  std::optional<Time> time;
  boost::container::small_vector<std::optional<Value>, 2> amounts;  ///< By metric. It may be too short.
  Labels labels;

  [[nodiscard]] bool has(std::size_t metric) const { return metric < amounts.size() && amounts[metric]; }
};

/// What names the addresses of one input.
struct AddressNames {
  explicit AddressNames(const OpenRequest& request)
      : frames(request), map(request), written_at(request.written_at) {}

  AddressFrames frames;
  MemoryMap map;
  std::optional<std::int64_t> written_at;
};

class LineValues {
 public:
  /// Without `names`, a frame that has only an address is called by that.
  LineValues(const Grammar& grammar, Symbols& symbols, AddressNames* names, const Limits& limits)
      : grammar_(grammar), symbols_(symbols), names_(names), limit_(limits.names), classifier_(grammar) {}

  struct Frame {
    FrameId id{};
    std::uint32_t site = 0;  ///< If the frame is an address that needs a name, its index in `sites_` plus 1.
  };

  struct Line {
    const Rule* rule = nullptr;  ///< Null if no pattern matches.
    Frame frame{};               ///< Valid if the rule `has_frame`.
  };

  /// Classifies a line. The methods below can use its groups afterwards, unless the rule `has_only_frame`.
  Line read(std::string_view text);

  /// Adds the last line's groups to `facts`. Returns a complaint, or an empty string.
  std::string add_facts(const Rule& rule, Facts& facts, Batch& out) const;

  /// The width of the last line's group `indent`, or else of its leading blanks.
  [[nodiscard]] std::size_t indent_of(const Rule& rule, std::string_view text) const;

  /// Returns the frame in the first of `lines`, with the details that the other lines add.
  Frame frame_with_details(std::string_view lines);

  /// Returns what `frame` stands for, outermost first: an address may lie in inlined functions.
  std::span<const FrameId> resolve(const Frame& frame, bool is_return_address) {
    return frame.site == 0 ? std::span(&frame.id, 1) : frames_at(sites_[frame.site - 1], is_return_address);
  }

  /// Returns a record with the time, thread and labels of `facts`.
  Record record_for(const Facts& facts);

 private:
  struct FrameParts : FrameText {
    std::string_view address{};
    std::string_view build_id{};
  };

  struct Site {
    Binary binary;
    std::uint64_t address;
    /// The frames at the address, and those of the call before it. Each is empty until it is needed.
    std::array<std::vector<FrameId>, 2> frames{};
  };

  void add_to_frame(const Rule& rule, FrameParts& frame) const;
  Frame intern(FrameParts frame);
  std::uint32_t site_of(const FrameParts& frame, std::uint64_t address);
  std::span<const FrameId> frames_at(Site& site, bool is_return_address);
  [[nodiscard]] std::optional<Value> amount_in(std::string_view text, std::string_view unit,
                                               Batch& out) const;
  [[nodiscard]] std::optional<Time> time_in(std::string_view text) const;
  [[nodiscard]] bool set_fact(const Rule::Group& group, std::string_view text, Facts& facts,
                              Batch& out) const;

  const Grammar& grammar_;
  Symbols& symbols_;
  AddressNames* names_;
  Limit limit_;
  Classifier classifier_;
  std::vector<Site> sites_;
  std::map<std::tuple<std::uint64_t, std::string, std::string>, std::uint32_t> site_numbers_;
  FingerprintCache<Line> known_lines_;
  FingerprintCache<FrameId> known_frames_;
  FingerprintCache<Frame> known_details_;
  FingerprintCache<ThreadId> known_threads_;
};

}  // namespace stackpipe::declared
