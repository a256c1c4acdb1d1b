#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <map>
#include <unordered_map>

#include "readers/jfr/object.hpp"
#include "readers/jfr/survey.hpp"

namespace stackpipe::jfr {

/// Interns the stacks, threads and labels of one chunk's events, each once.
class ChunkNames {
 public:
  ChunkNames(const Chunk& chunk, const Chunk* previous, const Survey& survey, Symbols& symbols,
             CallTree& tree)
      : chunk_(chunk), previous_(previous), survey_(survey), symbols_(symbols), tree_(tree) {}

  /// A reference to a constant. Its type is null where the event has no such field.
  struct Reference {
    const Type* type = nullptr;
    std::uint64_t key = 0;
  };

  /// Returns the stack's node, without hidden frames, or nullopt if the chunk lacks it or one of its methods.
  std::optional<NodeId> stack(Reference reference);

  ThreadId thread(Reference reference, std::size_t source);

  /// `usual_state` is for an event without a state of its own.
  LabelsId labels(Reference state, std::string_view usual_state, Reference object_class);

  [[nodiscard]] bool is_state(Reference state, std::string_view name) const;

 private:
  struct Method {
    std::string name;
    bool is_hidden = false;
  };

  using FrameKey = std::array<std::uint64_t, 3>;  ///< The method's key, the line and the frame type's key.

  [[nodiscard]] std::optional<Object> find(Reference reference) const;
  std::optional<NodeId> read_stack(Reference reference);
  bool add_frame(Cursor& in, const Type& type, std::vector<FrameId>& frames);
  const std::optional<Method>& method(Reference reference);

  const Chunk& chunk_;
  const Chunk* previous_;
  const Survey& survey_;
  Symbols& symbols_;
  CallTree& tree_;
  std::unordered_map<std::uint64_t, std::optional<NodeId>> stacks_;
  std::unordered_map<std::uint64_t, std::optional<Method>> methods_;
  tsl::robin_map<FrameKey, FrameId, Hash> frames_;
  std::map<std::pair<std::uint64_t, std::size_t>, ThreadId> threads_;
  std::map<std::tuple<const Type*, std::uint64_t, std::string_view, std::uint64_t>, LabelsId> labels_;
};

}  // namespace stackpipe::jfr
