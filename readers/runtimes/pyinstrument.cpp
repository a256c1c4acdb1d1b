// pyinstrument's JSON is a tree of frames with their total times. Its session file, from which that is made,
// lists each sample's stack and length.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/json/stream.hpp"
#include "readers/runtimes/readers.hpp"

namespace stackpipe::pyinstrument {
namespace {

struct Frame {
  std::string_view function;
  std::string_view file;
  std::string_view first_line;
  std::string_view class_name{};
  std::string_view line{};
};

/// Parses a session's frame: function, file and first line with NULs between them, and then attributes, each
/// after a byte 1 and a letter.
Frame parse_frame(std::string_view text) {
  std::string_view identity = take_until(text, '\1');
  Frame frame{take_until(identity, '\0'), take_until(identity, '\0'), identity};
  while (!text.empty()) {
    std::string_view attribute = take_until(text, '\1');
    if (consume_prefix(attribute, "c")) {
      frame.class_name = attribute;
    } else if (consume_prefix(attribute, "l")) {
      frame.line = attribute;
    }
  }
  return frame;
}

class Reader final : public StreamReader {
 public:
  Reader(const OpenRequest& request, bool is_session)
      : name_(request.name),
        symbols_(request.symbols),
        is_session_(is_session),
        json_(request.limits),
        tree_(std::make_shared<CallTree>(request.limits.stacks)),
        top_{.record = {.thread = symbols_.intern(ThreadText{})}} {}

  void read(ByteSource& input, Batch& out) override {
    bool has_profile = false;
    if (is_session_) {
      json_.on_value("frame_records[]", [&](const JsonValue& record) { take_record(record, out); });
      json_.on_close("frame_records", [&] { has_profile = true; });
    } else {
      json_.on_value("root_frame", [&](const JsonValue& root) {
        has_profile = true;
        if (root.kind != JsonValue::Kind::null) take_tree(root, out);
      });
    }
    json_.read(input, name_);
    if (!has_profile) fail("it has neither a 'root_frame' nor 'frame_records'");
  }

 private:
  /// A stack, with the thread and the state that pyinstrument writes as frames of it.
  struct Place {
    Record record;
    NodeId stack = NodeId::root;
  };

  Place enter(Place place, const Frame& frame) {
    if (frame.file == "<thread>") {
      place.record.thread = symbols_.intern(ThreadText{.name = frame.function});
    } else if (frame.function == "[await]" || frame.function == "[out-of-context]") {
      const std::string state(frame.function.substr(1, frame.function.size() - 2));
      place.record.labels = symbols_.intern(Labels{{"state", state}});
    } else if (frame.function != "[self]" && frame.function != "[root]") {
      // The class is that of `self`, which a method may have set to None.
      const bool has_class = !frame.class_name.empty() && frame.class_name != "NoneType";
      const std::string name =
          fmt::format("{}{}{}", has_class ? frame.class_name : "", has_class ? "." : "", frame.function);
      place.stack = tree_->child(
          place.stack,
          symbols_.intern(FrameText{.name = name,
                                    .file = frame.file == "<built-in>" ? "" : frame.file,
                                    .line = parse_whole<std::uint32_t>(frame.line).value_or(0),
                                    .start_line = parse_whole<std::uint32_t>(frame.first_line).value_or(0)}));
    }
    return place;
  }

  void take_tree(const JsonValue& root, Batch& out) {
    struct Node {
      const JsonValue* json;
      Place caller;
      Time time;
    };
    std::vector<Node> pending{{&root, top_, nanoseconds_in_text(text_in(&root, "time"))}};
    while (!pending.empty()) {
      auto [json, caller, time] = pending.back();
      pending.pop_back();
      ++items_;
      const JsonValue& children = list_in(json, "children");
      if (json->find("function") == nullptr || children.kind != JsonValue::Kind::array)
        fail(fmt::format("frame {} needs a 'function' and a list 'children'", items_));
      const Place place = enter(caller, {text_in(json, "function"), text_in(json, "file_path"),
                                         text_in(json, "line_no"), text_in(json, "class_name")});
      // Each time is rounded to a microsecond, so the children may seem to take longer than their caller.
      Int128 slack = Int128{nanoseconds_in_text(text_in(json, "time"))} + 1000;
      const auto first = std::ssize(pending);
      for (const JsonValue& child : children) {
        const Time stated = nanoseconds_in_text(text_in(&child, "time"));
        slack += 1000 - Int128{stated};
        pending.push_back({&child, place, std::min(stated, time)});
        time -= pending.back().time;
      }
      if (slack < 0) fail(fmt::format("frame {} takes less time than its children", items_));
      std::reverse(pending.begin() + first, pending.end());
      if (time > 0) add(place, time, out);
    }
  }

  void take_record(const JsonValue& record, Batch& out) {
    ++items_;
    const JsonValue& stack = record.extent > 1 ? *record.begin() : record;
    if (stack.kind != JsonValue::Kind::array || record.extent != stack.extent + 2)
      fail(fmt::format("sample {} is not a stack and a time", items_));
    Place place = top_;
    for (const JsonValue& frame : stack) {
      if (frame.kind != JsonValue::Kind::string)
        fail(fmt::format("sample {} has a frame that is no text", items_));
      place = enter(place, parse_frame(frame.text));
    }
    const Time length = nanoseconds_in_text((*stack.end()).text);
    if (length > INT64_MAX - now_) fail("its times add up to more than 292 years");
    place.record.time = std::exchange(now_, now_ + length);
    place.record.period = length;
    add(place, length, out);
  }

  void add(Place place, Time time, Batch& out) {
    out.count_lines(1);
    place.record.line = json_.line();
    out.add(place.record, tree_, place.stack,
            std::array{Value::whole(1), Value::whole(static_cast<std::uint64_t>(time))});
  }

  [[nodiscard]] Time nanoseconds_in_text(std::string_view seconds) const {
    const auto number = parse_decimal(seconds);
    const Time time = number ? scale_to_whole(*number, billion).value_or(-1) : -1;
    if (time < 0)
      fail(fmt::format("near {} {}, {} is not a time in seconds", is_session_ ? "sample" : "frame",
                       std::max<std::uint64_t>(items_, 1), in_quotes(seconds)));
    return time;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(fmt::format("{}: {}", printable(name_), cause));
  }

  std::string name_;
  Symbols& symbols_;
  bool is_session_;
  JsonStream json_;
  std::shared_ptr<CallTree> tree_;
  Place top_;
  Time now_ = 0;
  std::uint64_t items_ = 0;  ///< Counts frames or samples in the order of the file, for messages.
};

bool is_session(std::string_view text) {
  return contains(text, R"("frame_records")") && contains(text, R"(\u0000)") &&
         first_json_value(text, {"frame_records[]", "start_call_stack[]"});
}

bool is_tree(std::string_view text) {
  const std::string_view root = first_json_member(text, "root_frame");
  if (root == "null") return first_json_value(text, {"sample_count"}).has_value();
  return root == "{" &&
         first_json_value(text, {"root_frame.file_path_short", "root_frame.children[].file_path_short"});
}

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  return starts_json_object(text) && (is_tree(text) || is_session(text)) ? Likeness::certain : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  const bool has_samples = is_session(request.head.text());
  Source source{.name = request.name, .event = {.counting = Counting::records}};
  if (has_samples) {
    source.timing = Timing::clock;
    source.event = {.period_origin = PeriodOrigin::stated};
    source.max_gap = {MaxGap::Kind::none, 0};
  }
  return {{.format = "pyinstrument",
           .sources = {source},
           .metrics = {Metric::samples(), {"time", "nanoseconds", Measure::wall}},
           .default_metric = 1},
          std::make_unique<Reader>(request, has_samples)};
}

}  // namespace
}  // namespace stackpipe::pyinstrument

stackpipe::ReaderType stackpipe::pyinstrument_reader() {
  return {
      .about = {.name = "pyinstrument",
                .summary = "The JSON or the saved session of Python's pyinstrument",
                .example = "pyinstrument: app.json"},
      .sniff = pyinstrument::sniff,
      .open = pyinstrument::open,
      .sample = R"({"root_frame": {"function": "main", "file_path_short": "app.py", "time": 0.5, "children": [
 {"function": "parse", "file_path": "app.py", "line_no": 7, "time": 0.3, "children": []},
 {"function": "[self]", "time": 0.2, "children": []}]}}
)"};
}
