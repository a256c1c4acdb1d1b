#pragma once

#include "core/component/batch.hpp"
#include "core/component/reader.hpp"
#include "core/model/prefix_tree.hpp"
#include "core/model/symbols.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/spill_queues.hpp"
#include "readers/speedscope/event_codec.hpp"

namespace stackpipe::speedscope {

/// A whole speedscope file. Its parts may come in any order, so samples and events are queued until its end.
class Document {
 public:
  enum class Path : std::uint32_t {};

  /// An interval with one stack. `from` and `to` are in billionths of the profile's unit.
  struct Stretch {
    Int128 from;
    Int128 to;
    Path path;
    std::uint64_t line;
    /// The count and weight of the original samples, which only stackpipe's own evented files have.
    Value samples{};
    Value weight{};
    /// The depths of the previous stretch's frames that no event closed, innermost first.
    std::vector<std::uint32_t> unclosed{};

    [[nodiscard]] bool is_empty() const { return from == to && samples.is_zero() && weight.is_zero(); }
  };

  struct Profile {
    std::string name;
    std::string unit;
    std::string type;
    bool has_events = false;
    bool has_samples = false;
    bool is_evented = false;
    Int128 start = 0;
    Int128 end = 0;
    std::int64_t pid = unknown_id;
    std::int64_t tid = unknown_id;
    std::optional<std::string> thread_name{};
    Value last_samples{};
    Value last_weight{};
  };

  explicit Document(const OpenRequest& request)
      : name_(request.name),
        symbols_(request.symbols),
        depth_(request.limits.depth),
        json_(request.limits, request.jobs),
        queues_(request.temp_dir, 1 << 19),
        paths_(request.limits.stacks),
        tree_(std::make_shared<CallTree>(request.limits.stacks)) {}

  void read(ByteSource& input);

  [[nodiscard]] std::span<const Profile> profiles() const {
    return std::span(profiles_).first(profiles_.size() - 1);
  }

  /// Visits a profile's stretches in order. Malformed items are reported to `out` as skipped. Most stretches
  /// between events have no length, and without `has_empty_stretches` they may be left out.
  void replay(std::size_t profile, bool has_empty_stretches, Batch& out,
              const std::function<void(const Stretch&, NodeId)>& visit);

  /// The tree that holds the nodes which `replay` passes to `visit`.
  [[nodiscard]] const std::shared_ptr<CallTree>& tree() const { return tree_; }

 private:
  struct Stack {
    std::uint64_t line;
    Path path;
    bool is_valid;
  };

  enum Queue { stacks, weights, events, queues_a_profile };

  [[nodiscard]] std::size_t queue(Queue which) const {
    return queues_a_profile * (profiles_.size() - 1) + which;
  }
  void settle_type();
  void take_frame(const JsonValue& frame);
  void take_stack(const JsonValue& stack);
  void take_event(const JsonValue& event);
  void take_extras(const JsonValue& extras);

  /// Returns the path's node or, if a frame of it is not listed, the complement of the first such index.
  std::int64_t node_of(Path path);

  void skip(std::size_t profile, std::uint64_t line, const std::string& cause, Batch& out) const;

  using Emit = std::function<void(const Stretch&)>;
  void replay_samples(std::size_t profile, Batch& out, const Emit& emit) const;
  void replay_events(std::size_t profile, bool has_empty_stretches, Batch& out, const Emit& emit);

  std::string name_;
  Symbols& symbols_;
  Limit depth_;
  JsonStream json_;
  SpillQueues queues_;
  EventCodec event_codec_;  ///< Encodes the events of the profile being read.
  Encoder encoded_event_;
  std::vector<FrameId> frames_;
  PrefixTree<Path, FrameIndex> paths_;
  std::shared_ptr<CallTree> tree_;
  LargeVector<std::int64_t> nodes_{0};  ///< The result of `node_of` for each path so far.
  std::vector<Profile> profiles_;       ///< The last entry is the profile being read.
};

}  // namespace stackpipe::speedscope
