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
#include "readers/chrome/late_ends.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe::chrome {

/// The threads of a trace. Their names may come after their events.
class Threads {
 public:
  using Ids = std::pair<std::int64_t, std::int64_t>;  ///< The pid and the tid.

  struct Thread {
    Ids ids;
    ThreadId id{};  ///< Interned without the thread's name.
    std::string name;
    Time latest = INT64_MIN;                ///< The time of the latest B or E event.
    Time last_edge = INT64_MIN;             ///< The latest begin or end of any slice.
    std::vector<CallEvent> untimed_begins;  ///< B events that wait for the next event's time.
    LateEnds late_ends;
  };

  explicit Threads(Symbols& symbols) : symbols_(symbols) {}

  Thread& of(const JsonValue& event) { return of(text_in(&event, "pid"), text_in(&event, "tid")); }
  Thread& of(std::string_view pid, std::string_view tid);
  void take_metadata(const JsonValue& event);

  /// Interns the thread with its own name, or else with its process's. Call it after the last event.
  ThreadId named(const Ids& ids);

  /// Returns the event's pid or tid. A non-numeric id gets a number far below 0, and a missing id is 0.
  std::int64_t id_in(const JsonValue& event, std::string_view key) { return number_of(text_in(&event, key)); }

  [[nodiscard]] const std::map<Ids, Thread>& all() const { return threads_; }

 private:
  std::int64_t number_of(std::string_view text);

  Symbols& symbols_;
  std::map<Ids, Thread> threads_;
  Thread* last_ = nullptr;  ///< A cache: most events have the same thread as the one before.
  std::string last_pid_;
  std::string last_tid_;
  std::map<std::int64_t, std::string> process_names_;
  std::map<std::string, std::int64_t, std::less<>> word_ids_;
};

}  // namespace stackpipe::chrome
