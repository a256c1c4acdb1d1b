#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/text/escape.hpp"
#include "readers/dumps/jstack.hpp"
#include "readers/json/stream.hpp"
#include "readers/runtimes/counters.hpp"
#include "readers/shared/clock_time.hpp"

namespace stackpipe::jstack {
namespace {

class JsonDumpReader final : public StreamReader {
 public:
  JsonDumpReader(const OpenRequest& request, Time period)
      : name_(request.name),
        symbols_(request.symbols),
        limits_(request.limits),
        period_(period),
        json_(request.limits),
        tree_(std::make_shared<CallTree>(request.limits.stacks)) {}

  void read(ByteSource& input, Batch& out) override {
    const std::string container = "threadDump.threadContainers[]";
    json_.on_value("threadDump.processId", [&](const JsonValue& pid) { pid_ = id_in(pid.text); });
    json_.on_value("threadDump.time", [&](const JsonValue& time) { time_ = read_clock_time(time.text); });
    json_.on_value(container + ".threads[]", [&](const JsonValue& thread) { take_thread(thread, out); });
    json_.on_value(container + ".threadCount", [&](const JsonValue& count) {
      unlisted_ += parse_whole<std::uint32_t>(count.text).value_or(0);
    });
    json_.on_close("threadDump", [&] { end_dump(out); });
    json_.on_close("", [&] {
      if (!std::exchange(has_dump_, false)) fail("this object has no 'threadDump'");
    });
    json_.allow_several_documents();
    json_.read(input, name_);
  }

 private:
  static std::int64_t id_in(std::string_view text) {
    return parse_whole<std::int64_t>(text).value_or(unknown_id);
  }

  void take_thread(const JsonValue& thread, Batch& out) {
    out.count_lines(1);
    --unlisted_;
    const JsonValue* const stack = thread.find("stack");
    if (stack == nullptr || stack->kind != JsonValue::Kind::array) fail("a thread needs a list 'stack'");
    std::vector<FrameId> frames;
    for (const JsonValue& item : *stack) {
      // With its `at`, a frame may have blanks in its name, as Kotlin allows.
      const std::string line = "at " + std::string(item.text);
      const std::optional<FrameText> frame = parse_frame(line);
      if (!frame) fail(in_quotes(item.text) + " is not a frame");
      frames.push_back(symbols_.intern(*frame));
    }
    if (frames.empty()) return;
    std::ranges::reverse(frames);
    Record record{.line = json_.line(),
                  .period = period_,
                  .thread = symbols_.intern(ThreadText{
                      .pid = pid_, .tid = id_in(text_in(&thread, "tid")), .name = text_in(&thread, "name")})};
    if (const std::string_view state = text_in(&thread, "state"); !state.empty())
      record.labels = symbols_.intern(Labels{{"state", std::string(state)}});
    threads_.emplace_back(record, tree_->extend(NodeId::root, frames));
    limits_.whole_mib.check_bytes(threads_.size() * sizeof(threads_[0]));
  }

  void end_dump(Batch& out) {
    if (!time_) fail("a dump needs its 'time'");
    for (auto& [record, stack] : threads_) {
      record.time = *time_;
      out.add(record, tree_, stack, std::array{Value::whole(1)});
    }
    if (unlisted_ > 0)
      out.tally({runtime_counter("jstack.unlisted_thread")}, static_cast<std::uint64_t>(unlisted_));
    threads_.clear();
    time_.reset();
    unlisted_ = 0;
    has_dump_ = true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(fmt::format("{}:{}: {}", printable(name_), json_.line() + 1, cause));
  }

  std::string name_;
  Symbols& symbols_;
  Limits limits_;
  Time period_;
  JsonStream json_;
  std::shared_ptr<CallTree> tree_;
  std::int64_t pid_ = unknown_id;
  std::optional<Time> time_;
  std::vector<std::pair<Record, NodeId>> threads_;  ///< Held because the dump's time may follow them.
  std::int64_t unlisted_ = 0;
  bool has_dump_ = false;
};

}  // namespace

bool is_json_dump(std::string_view text) {
  return starts_json_object(text) && contains(text, R"("threadContainers")") &&
         first_json_value(text, {"threadDump.runtimeVersion", "threadDump.processId",
                                 "threadDump.threadContainers[].threads[]"});
}

OpenedInput open_json_dump(const OpenRequest& request) {
  Source source{.name = request.name, .timing = Timing::clock};
  apply_frequency(request.options, source);
  apply_max_gap(request.options, source);
  return {{.format = "jstack", .sources = {source}},
          std::make_unique<JsonDumpReader>(request, source.event.period)};
}

}  // namespace stackpipe::jstack
