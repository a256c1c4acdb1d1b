#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/component/batch.hpp"
#include "core/model/sample.hpp"
#include "core/model/symbols.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe::chrome {

/// The threads of a trace. Their names may come after their events.
class Threads {
 public:
  using Ids = std::pair<std::int64_t, std::int64_t>;  ///< The pid and the tid.

  struct Thread {
    Ids ids;
    ThreadId id{};  ///< Without its name.
    std::string name;
    Time latest = INT64_MIN;                ///< Of its B and E events.
    Time last_edge = INT64_MIN;             ///< Where the latest of all its slices begins or ends.
    std::vector<CallEvent> untimed_begins;  ///< They wait for the time of the next event.
  };

  explicit Threads(Symbols& symbols) : symbols_(symbols) {}

  Thread& of(const JsonValue& event);
  void take_metadata(const JsonValue& event);

  /// For when all events are in: the thread under its own name, or else that of its process.
  ThreadId named(const Ids& ids);

  /// An id that is a word gets a number far below 0, and one that is missing is 0.
  std::int64_t id_in(const JsonValue& event, std::string_view key) { return number_of(text_in(&event, key)); }

  [[nodiscard]] const std::map<Ids, Thread>& all() const { return threads_; }

 private:
  std::int64_t number_of(std::string_view text);

  Symbols& symbols_;
  std::map<Ids, Thread> threads_;
  Thread* last_ = nullptr;  ///< Most events are of the same thread as the one before.
  std::map<std::int64_t, std::string> process_names_;
  std::map<std::string, std::int64_t, std::less<>> word_ids_;
};

}  // namespace stackpipe::chrome
