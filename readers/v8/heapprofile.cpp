#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/builtin.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/counters.hpp"
#include "readers/v8/call_frame.hpp"

namespace stackpipe::v8::heapprofile {
namespace {

/// Sizes come from the tree, as in DevTools. The list `samples` repeats them, and differs only by what V8
/// allocated while it wrote the tree.
class HeapProfileReader final : public StreamReader {
 public:
  explicit HeapProfileReader(const OpenRequest& request)
      : name_(request.name),
        frames_(request),
        thread_(request.symbols.intern(ThreadText{})),
        json_(request.limits),
        held_(request.limits),
        tree_(std::make_shared<CallTree>(request.limits.stacks)) {}

  void read(ByteSource& input, Batch& out) override {
    for (const std::string top : wrappers) {
      json_.on_value(top + "head", [&](const JsonValue& head) { take_tree(head, out); });
      json_.on_value(top + "samples[]",
                     [&](const JsonValue& sample) { ++use_of(text_in(&sample, "nodeId")).samples; });
    }
    json_.read(input, name_);
    if (nodes_ == 0) throw RunError(printable(name_) + ": a heap profile needs a 'head'");
    for (const auto& [id, use] : uses_) {
      if (!use.is_in_tree) out.tally({counter("heapprofile.unlisted_node")}, use.samples);
    }
  }

 private:
  struct Use {
    bool is_in_tree = false;
    std::uint64_t samples = 0;
  };

  Use& use_of(std::string_view id) {
    const auto [entry, is_new] = uses_.try_emplace(id_from(id));
    if (is_new) held_.add(64);
    return entry->second;
  }

  void take_tree(const JsonValue& head, Batch& out) {
    // Nodes are taken in the order of the file, each with its caller's stack.
    std::vector<std::pair<const JsonValue*, NodeId>> pending{{&head, NodeId::root}};
    while (!pending.empty()) {
      const auto [node, caller] = pending.back();
      pending.pop_back();
      const NodeId stack = take_node(*node, caller, out);
      const JsonValue& children = list_in(node, "children");
      if (children.kind != JsonValue::Kind::array) fail("has 'children' that are no list");
      const auto first = std::ssize(pending);
      for (const JsonValue& child : children) pending.emplace_back(&child, stack);
      std::reverse(pending.begin() + first, pending.end());
    }
  }

  NodeId take_node(const JsonValue& node, NodeId caller, Batch& out) {
    ++nodes_;
    out.count_lines(1);
    const JsonValue* const call = node.find("callFrame");
    if (call == nullptr || call->kind != JsonValue::Kind::object) fail("has no callFrame");
    const auto size = parse_decimal(text_in(&node, "selfSize"));
    if (!size || size->billionths < 0) fail("needs a selfSize in bytes, from 0 up");
    use_of(text_in(&node, "id")).is_in_tree = true;
    const std::optional<FrameId> frame = frames_.intern(*call);
    const NodeId stack = frame ? tree_->child(caller, *frame) : caller;
    if (size->billionths > 0)
      out.add({.line = json_.line(), .thread = thread_}, tree_, stack,
              std::array{Value::whole(1), out.to_value(*size)});
    return stack;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(fmt::format("{}: node {} in the order of the file {}", printable(name_), nodes_, cause));
  }

  std::string name_;
  CallFrames frames_;
  ThreadId thread_;
  JsonStream json_;
  HeldBytes held_;
  std::shared_ptr<CallTree> tree_;
  std::uint64_t nodes_ = 0;
  std::map<std::int64_t, Use> uses_;  ///< By node id.
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  // An old .cpuprofile has a head too, but no sizes.
  if (!starts_json_object(text) || !contains(text, R"("selfSize")")) return Likeness::none;
  std::vector<std::string> paths;
  for (const std::string top : wrappers)
    paths.insert(paths.end(), {top + "head.callFrame", top + "head.children[].callFrame"});
  return first_json_value(text, paths) ? Likeness::certain : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  return {{.format = "heapprofile",
           .sources = {{.name = request.name, .event = {.counting = Counting::records}}},
           .metrics = {Metric::samples(), {"size", "bytes", Measure::bytes_in_use}},
           .default_metric = 1},
          std::make_unique<HeapProfileReader>(request)};
}

}  // namespace
}  // namespace stackpipe::v8::heapprofile

stackpipe::ReaderType stackpipe::heapprofile_reader() {
  return {
      .about = {.name = "heapprofile",
                .summary =
                    "V8's .heapprofile, from node --heap-prof or the allocation sampling of Chrome DevTools",
                .example = "heapprofile: app.heapprofile",
                .options = v8::source_map_options()},
      .sniff = v8::heapprofile::sniff,
      .open = v8::heapprofile::open,
      .sample = R"j({"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": [
 {"callFrame": {"functionName": "main", "url": "app.js", "lineNumber": 0}, "selfSize": 1024, "children": [
  {"callFrame": {"functionName": "parse", "url": "app.js", "lineNumber": 9}, "selfSize": 4096}]}]}}
)j"};
}
