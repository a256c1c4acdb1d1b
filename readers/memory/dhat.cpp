// `pps` lists the stacks with their sums, and `ftbl` the frames that they refer to.

#include <fmt/core.h>

#include "core/model/measure.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"
#include "readers/memory/memory.hpp"

namespace stackpipe::memory::dhat {
namespace {

/// Valgrind replaces malloc and its like with functions of its own.
bool is_allocator(std::string_view frame) {
  return contains(frame, "vg_replace_malloc.c:") || contains(frame, "/vgpreload_dhat-");
}

class Reader final : public StreamReader {
 public:
  /// `keys` are the members that hold each metric after `samples`.
  Reader(const OpenRequest& request, std::vector<std::string_view> keys, bool is_heap)
      : name_(request.name),
        symbols_(request.symbols),
        json_(request.limits),
        held_(request.limits),
        keys_(std::move(keys)),
        is_heap_(is_heap) {}

  void read(ByteSource& input, Batch& out) override {
    json_.on_value("pps[]", [&](const JsonValue& point) { take_point(point); });
    json_.on_value("ftbl[]", [&](const JsonValue& frame) {
      held_.add(sizeof(Frame));
      frames_.push_back({valgrind_frame(frame.text, symbols_), is_heap_ && is_allocator(frame.text)});
    });
    json_.read(input, name_);
    out.count_lines(points_.size());
    const ThreadId thread = symbols_.intern(ThreadText{});
    std::vector<FrameId> stack;
    for (const Point& point : points_) {
      stack.clear();
      for (const std::uint32_t index : point.frames) {
        if (index >= frames_.size()) fail(point.line, fmt::format("'ftbl' has no frame {}", index));
        if (!stack.empty() || !frames_[index].is_allocator) stack.push_back(frames_[index].id);
      }
      std::ranges::reverse(stack);
      out.add({.line = point.line, .thread = thread}, stack, point.values);
    }
  }

 private:
  struct Point {
    std::uint64_t line;
    std::vector<Value> values{Value::whole(1)};
    std::vector<std::uint32_t> frames{};  ///< Innermost first.
  };

  struct Frame {
    FrameId id;
    bool is_allocator;
  };

  void take_point(const JsonValue& json) {
    Point point{json_.line()};
    for (const std::string_view key : keys_) {
      const auto amount = parse_whole<std::uint64_t>(text_in(&json, key));
      if (!amount)
        fail(point.line, fmt::format("an item of 'pps' needs '{}', a whole number from 0 up", key));
      point.values.push_back(Value::whole(*amount));
    }
    const JsonValue* const frames = json.find("fs");
    if (frames == nullptr || frames->kind != JsonValue::Kind::array)
      fail(point.line, "an item of 'pps' needs 'fs', a list of frames");
    for (const JsonValue& frame : *frames) {
      const auto index = parse_whole<std::uint32_t>(frame.text);
      if (!index) fail(point.line, "'fs' must list indexes into 'ftbl'");
      point.frames.push_back(*index);
    }
    held_.add(sizeof point + point.values.size() * sizeof(Value) +
              point.frames.size() * sizeof(std::uint32_t));
    points_.push_back(std::move(point));
  }

  [[noreturn]] void fail(std::uint64_t line, std::string_view cause) const {
    throw RunError(fmt::format("{}:{}: {}", printable(name_), line + 1, cause));
  }

  std::string name_;
  Symbols& symbols_;
  JsonStream json_;
  HeldBytes held_;
  std::vector<std::string_view> keys_;
  bool is_heap_;
  std::vector<Point> points_;
  std::vector<Frame> frames_;
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  if (!starts_json_object(text) || !(contains(text, R"("dhatFileVersion")") || contains(text, R"("tbk")")))
    return Likeness::none;
  return first_json_value(text, {"dhatFileVersion", "pps[].tbk"}) ? Likeness::certain : Likeness::none;
}

/// Returns a member of the document, which a program that sorts keys may have put after the tables.
std::string setting(const OpenRequest& request, const std::string& key) {
  std::optional<std::string> value = first_json_value(request.head.text(), {key});
  if (!value) value = first_json_value(request.head.whole(), {key});
  if (value) return *value;
  // If the JSON is cut off or damaged, that is the better message.
  MemorySource whole(request.head.whole());
  JsonStream(request.limits).read(whole, request.name);
  request.fail(fmt::format("a DHAT profile needs '{}'", key));
}

OpenedInput open(const OpenRequest& request) {
  if (const std::string version = setting(request, "dhatFileVersion"); parse_whole<int>(version) != 2)
    request.fail(fmt::format("its dhatFileVersion is {}, and only 2 is read", in_quotes(version)));
  const std::string mode = setting(request, "mode");
  // Rust's dhat crate calls its modes rust-heap and rust-ad-hoc.
  const bool is_heap = mode.ends_with("heap");
  if (!is_heap && mode != "copy" && !mode.ends_with("ad-hoc"))
    request.fail(fmt::format("its mode is {}, and not heap, copy or ad-hoc", in_quotes(mode)));
  std::vector<std::string_view> keys{"tb", "tbk"};
  std::vector<Metric> metrics{{"units", ""}, {"events", ""}};
  if (mode == "copy") metrics = {{"copied", "bytes"}, {"copies", ""}};
  if (is_heap) metrics = {common_metric(Measure::bytes_allocated), common_metric(Measure::objects_allocated)};
  if (setting(request, "bklt") == "true") {
    keys.insert(keys.end(), {"gb", "eb", "ebk"});
    metrics.insert(metrics.end(), {peak_metric(), leaked_metric(), common_metric(Measure::objects_in_use)});
  }
  if (setting(request, "bkacc") == "true") {
    keys.insert(keys.end(), {"rb", "wb"});
    metrics.insert(metrics.end(), {Metric{"read", "bytes"}, Metric{"written", "bytes"}});
  }
  Contents contents = contents_of_sums(request, "dhat", metrics);
  contents.origin.program = program_in(first_json_value(request.head.text(), {"cmd"}).value_or(""));
  return {contents, std::make_unique<Reader>(request, keys, is_heap)};
}

}  // namespace
}  // namespace stackpipe::memory::dhat

stackpipe::ReaderType stackpipe::memory::dhat_reader() {
  return {.about = {.name = "dhat",
                    .summary = "The output of Valgrind's DHAT, in its heap, copy and ad-hoc modes",
                    .example = "dhat: dhat.out.4101",
                    .options = {}},
          .sniff = dhat::sniff,
          .open = dhat::open,
          .sample = R"j({"dhatFileVersion": 2, "mode": "heap", "bklt": true, "bkacc": false, "pps": [
 {"tb": 4096, "tbk": 4, "gb": 2048, "eb": 0, "ebk": 0, "fs": [1, 2]},
 {"tb": 1024, "tbk": 1, "gb": 1024, "eb": 1024, "ebk": 1, "fs": [2]}],
 "ftbl": ["[root]", "0x109150: parse (app.c:4)", "0x1091A0: main (app.c:9)"]}
)j"};
}
