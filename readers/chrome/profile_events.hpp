#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/component/reader.hpp"
#include "readers/chrome/events.hpp"
#include "readers/chrome/sample_output.hpp"
#include "readers/chrome/threads.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/shared/spill_queues.hpp"

namespace stackpipe::chrome {

/// Assembles V8's profiles from their events, which may come in any order. A chunk's times and nodes depend
/// on the chunks before it, so a damaged chunk is an error and not a skipped line.
class ProfileEvents {
 public:
  ProfileEvents(const OpenRequest& request, Threads& threads, SampleOutput& output, HeldBytes& held)
      : threads_(threads), output_(output), held_(held), queues_(request.temp_dir) {}

  void take(const JsonValue& event, ProfilePart part, std::uint64_t line);

  /// Adds the samples to `out`. Call it after the last event.
  void hand_over(Batch& out);

 private:
  /// The nodes and samples of one event.
  struct Chunk {
    Time written;  ///< The event's `ts`.
    Time end;      ///< The profile's `endTime`, if this chunk states it.
    std::uint64_t line;
    std::size_t queue;  ///< The queue that holds the chunk's entries.
    std::uint64_t samples;
  };

  struct Recording {
    Time written;
    Time start;
    Threads::Ids thread;
    std::vector<Chunk> chunks{};
    Int128 clock_shift = 0;  ///< Added to `endTime` to convert it to the trace's clock.
  };

  /// The events that share a pid and an id. V8 may reuse an id once its profile has ended.
  struct Series {
    std::vector<Recording> recordings;
    std::vector<Chunk> chunks;
  };

  Series& series_of(const JsonValue& event);
  Chunk store_chunk(const JsonValue* profile, const JsonValue* timing, Time written, std::uint64_t line);
  void store_node(const JsonValue& node, const Chunk& chunk);
  void assign_chunks(Series& series, Batch& out);
  void list_nodes(const Chunk& chunk, v8::NodeTable& nodes) const;
  void replay(const Recording& recording, Batch& out);

  Threads& threads_;
  SampleOutput& output_;
  HeldBytes& held_;
  SpillQueues queues_;
  std::size_t chunk_count_ = 0;
  std::map<std::pair<std::int64_t, std::string>, Series> series_;
  std::vector<Recording> recordings_;  ///< The recordings whose chunks have been assigned.
};

}  // namespace stackpipe::chrome
