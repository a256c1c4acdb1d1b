#include "readers/chrome/threads.hpp"

#include "core/text/numbers.hpp"

namespace stackpipe::chrome {

Threads::Thread& Threads::of(std::string_view pid, std::string_view tid) {
  if (last_ != nullptr && tid == last_tid_ && pid == last_pid_) return *last_;
  last_pid_ = pid;
  last_tid_ = tid;
  // Braced initializers are evaluated from left to right, so word ids are numbered in a fixed order.
  const Ids ids{number_of(pid), number_of(tid)};
  const auto [entry, is_new] = threads_.try_emplace(ids);
  Thread& thread = entry->second;
  last_ = &thread;
  if (is_new) {
    thread.ids = entry->first;
    thread.id = symbols_.intern(ThreadText{{}, thread.ids.first, thread.ids.second});
    if (word_ids_.contains(tid)) thread.name = tid;
  }
  return thread;
}

void Threads::take_metadata(const JsonValue& event) {
  const std::string_view kind = text_in(&event, "name");
  const std::string_view name = text_in(event.find("args"), "name");
  const std::string_view own_name = text_in(event.find("args"), "stackpipe_name");
  if (kind == "thread_name") of(event).name = own_name.empty() ? name : own_name;
  if (kind == "process_name") process_names_[id_in(event, "pid")] = name;
}

ThreadId Threads::named(const Ids& ids) {
  const std::string& own = threads_.at(ids).name;
  return symbols_.intern(
      ThreadText{{}, ids.first, ids.second, own.empty() ? process_names_[ids.first] : own});
}

std::int64_t Threads::number_of(std::string_view text) {
  if (text.empty()) return 0;
  if (const auto small = parse_integer<std::int32_t>(text)) return *small;
  const auto number = parse_decimal(text);
  // A thread id may be an unsigned address, which wraps around here. A number of more than 64 bits is treated
  // as a word, as it could otherwise wrap to another thread's id.
  if (number && number->billionths % billion == 0) {
    const Int128 whole = number->billionths / billion;
    if (whole >= INT64_MIN && whole <= UINT64_MAX) return static_cast<std::int64_t>(whole);
  }
  return word_ids_.try_emplace(std::string(text), INT32_MIN + std::ssize(word_ids_)).first->second;
}

}  // namespace stackpipe::chrome
