// The XML of `xctrace export`, for the tables of Instruments that have a backtrace in each row.

#include <expat.h>
#include <fmt/core.h>

#include <unordered_map>

#include "core/text/numbers.hpp"
#include "readers/builtin.hpp"
#include "readers/json/held_bytes.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::xctrace {
namespace {

/// What an element says. Each is written once with an id, and after that as a reference to it.
struct Facts {
  std::string text{};  ///< Its content, or for a thread, a binary or a source file its name.
  std::string file{};
  std::string module{};
  std::uint32_t line = 0;
  std::int64_t pid = unknown_id;
  std::int64_t tid = unknown_id;
  std::optional<FrameId> frame{};
  std::optional<NodeId> stack{};
};

struct Element {
  std::string tag;
  std::string id;
  bool is_reference = false;
  Facts facts{};
  std::vector<FrameId> frames{};  ///< Innermost first.
};

class XctraceReader final : public StreamReader {
 public:
  XctraceReader(const OpenRequest& request, std::string weight_tag)
      : name_(request.name),
        weight_tag_(std::move(weight_tag)),
        symbols_(request.symbols),
        limits_(request.limits),
        held_(limits_),
        tree_(std::make_shared<CallTree>(limits_.stacks)) {}

  void read(ByteSource& input, Batch& out) override {
    out_ = &out;
    // The engine has decoded the text, whatever its declaration says.
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate("UTF-8"),
                                                                              XML_ParserFree);
    parser_ = parser.get();
    XML_SetUserData(parser_, this);
    XML_SetElementHandler(
        parser_,
        [](void* self, const char* tag, const char** attributes) {
          guard(self, [&](XctraceReader& reader) { reader.open(tag, attributes); });
        },
        [](void* self, const char* /*tag*/) { guard(self, [](XctraceReader& reader) { reader.close(); }); });
    XML_SetCharacterDataHandler(parser_, [](void* self, const char* text, int size) {
      guard(self, [&](XctraceReader& reader) { reader.take_text({text, static_cast<std::size_t>(size)}); });
    });
    std::string buffer(1 << 16, '\0');
    for (std::uint64_t given = 0, size = 1; size > 0;) {
      size = input.read(buffer.data(), buffer.size());
      std::string_view text(buffer.data(), size);
      if (given == 0) {
        // xctrace's own messages may stand above the XML.
        const std::string_view above = text.substr(0, text.find('<'));
        lines_above_ += std::ranges::count(above, '\n');
        text.remove_prefix(above.size());
      }
      given += text.size();
      const XML_Status status =
          XML_Parse(parser_, text.data(), static_cast<int>(text.size()), size == 0 ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (status != XML_STATUS_OK)
        fail(size == 0 ? "the XML is cut off"
                       : std::string("the XML is not valid: ") + XML_ErrorString(XML_GetErrorCode(parser_)) +
                             (contains(text, "\u00A0") ? "; it has a no-break space" : ""));
      limits_.record_mib.check_bytes(given - std::max<XML_Index>(0, XML_GetCurrentByteIndex(parser_)));
    }
  }

 private:
  /// An exception must not pass through expat, which is C.
  template <typename Work>
  static void guard(void* self, Work work) {
    auto& reader = *static_cast<XctraceReader*>(self);
    try {
      if (!reader.failure_) work(reader);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_, XML_FALSE);
    }
  }

  [[nodiscard]] std::uint64_t line() const { return lines_above_ + XML_GetCurrentLineNumber(parser_) - 1; }
  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(fmt::format("{}:{}: {}", printable(name_), line() + 1, cause));
  }

  void open(std::string_view tag, const char** attributes) {
    const auto attribute = [&](std::string_view key) -> std::string {
      for (const char** at = attributes; *at != nullptr; at += 2) {
        if (*at == key) return at[1];
      }
      return "";
    };
    limits_.json_depth.check(open_.size());
    Element& element = open_.emplace_back(Element{std::string(tag), attribute("id")});
    if (tag == "row") row_.clear();
    if (const std::string reference = attribute("ref"); !reference.empty()) {
      const auto found = known_.find(reference);
      if (found == known_.end())
        fail("it refers to the element " + in_quotes(reference) + ", which it does not have");
      element.facts = found->second;
      element.is_reference = true;
    } else if (tag == "frame" || tag == "binary" || tag == "thread") {
      element.facts.text = tag == "thread"                                 ? attribute("fmt")
                           : tag == "binary" && !attribute("path").empty() ? attribute("path")
                                                                           : attribute("name");
    } else if (tag == "source") {
      element.facts.line = parse_integer<std::uint32_t>(attribute("line")).value_or(0);
    }
  }

  void take_text(std::string_view text) {
    Element& element = open_.back();
    if (element.is_reference || element.tag == "frame" || element.tag == "binary" ||
        element.tag == "thread" || element.id.empty())
      return;
    element.facts.text += text;
    limits_.record_mib.check_bytes(element.facts.text.size());
  }

  void close() {
    Element element = std::move(open_.back());
    open_.pop_back();
    Facts& facts = element.facts;
    const std::string& tag = element.tag;
    if (tag == "row") return add_row();
    if (tag == "frame" && !facts.frame) facts = {.frame = frame_of(facts)};
    if (tag.ends_with("backtrace") && !facts.stack) {
      std::ranges::reverse(element.frames);
      facts = {.stack = tree_->extend(NodeId::root, element.frames)};
    }
    if (tag == "text-addresses")
      fail("its backtraces are bare addresses; export the table time-profile with Xcode 14.3 or later");

    if (!element.id.empty() && !element.is_reference) {
      held_.add(sizeof(Facts) + facts.text.size());
      known_[element.id] = facts;
    }
    if (!open_.empty()) give_to_parent(tag, facts, open_.back());
  }

  void give_to_parent(const std::string& tag, const Facts& facts, Element& parent) {
    if (parent.tag == "row") row_[tag.ends_with("backtrace") ? "backtrace" : tag] = facts;
    if (tag == "pid" || tag == "tid")
      (tag == "pid" ? parent.facts.pid : parent.facts.tid) =
          parse_integer<std::int64_t>(trim(facts.text)).value_or(unknown_id);
    if (tag == "process") parent.facts.pid = facts.pid;
    if (tag == "binary") parent.facts.module = facts.text;
    if (tag == "path") parent.facts.file = facts.text;
    if (tag == "source") std::tie(parent.facts.file, parent.facts.line) = std::tie(facts.file, facts.line);
    if (facts.stack) parent.facts.stack = facts.stack;
    if (facts.frame) parent.frames.push_back(*facts.frame);
    limits_.depth.check(parent.frames.size());
  }

  /// A frame without a symbol is named by its address, which differs in each run.
  FrameId frame_of(const Facts& facts) {
    const bool is_address = facts.text.empty() ||
                            (facts.text.starts_with("0x") && is_hex(std::string_view(facts.text).substr(2)));
    const std::string name = !is_address            ? without_arguments_if_cpp(facts.text)
                             : facts.module.empty() ? "[unknown]"
                                                    : placeholder_name(facts.module, 0);
    return symbols_.intern(
        FrameText{.name = name, .module = facts.module, .file = facts.file, .line = facts.line});
  }

  static std::string without_arguments_if_cpp(const std::string& name) {
    return contains(name, "::") ? without_arguments(name) : name;
  }

  void add_row() {
    out_->count_lines(1);
    const auto time = parse_integer<Time>(trim(row_["sample-time"].text));
    const auto weight = parse_integer<std::int64_t>(trim(row_[weight_tag_].text));
    if (!time || weight.value_or(-1) < 0)
      return out_->skip(line(), "a row needs a sample-time and a " + weight_tag_, "");
    const Facts& thread = row_["thread"];
    // The text is `main  0x8480c1 (app, pid: 49374)`.
    std::string_view name =
        std::string_view(thread.text).substr(0, std::min(thread.text.find(" 0x"), thread.text.find(" (0x")));
    const std::string& state = row_["thread-state"].text;
    const bool is_time = weight_tag_ == "weight";
    const bool is_running = state.empty() || state == "Running";
    const Value amount = Value::whole(static_cast<std::uint64_t>(*weight));
    // With waiting threads recorded, the weight is wall time.
    out_->add(
        {.line = line(),
         .time = *time,
         .period = is_time ? *weight : 0,
         .thread = symbols_.intern(ThreadText{.pid = thread.pid, .tid = thread.tid, .name = trim(name)}),
         .labels = state.empty() ? LabelsId::none : symbols_.intern(Labels{{"state", state}})},
        tree_, row_["backtrace"].stack.value_or(NodeId::root),
        std::array{Value::whole(1), amount, is_running && is_time ? amount : Value{}});
  }

  std::string name_;
  std::string weight_tag_;
  Symbols& symbols_;
  Limits limits_;
  HeldBytes held_;
  std::shared_ptr<CallTree> tree_;
  Batch* out_ = nullptr;
  XML_Parser parser_ = nullptr;
  std::uint64_t lines_above_ = 0;
  std::exception_ptr failure_;
  std::vector<Element> open_;
  std::unordered_map<std::string, Facts> known_;
  std::map<std::string, Facts, std::less<>> row_;
};

Likeness sniff(const Head& head) {
  std::string_view start = head.text().substr(0, 1024);
  start.remove_prefix(std::min(start.size(), start.find('<')));
  if (start.starts_with("<?xml")) start.remove_prefix(std::min(start.size(), start.find('<', 1)));
  return start.starts_with("<trace-query-result>") || start.starts_with("<trace-toc>") ? Likeness::certain
                                                                                       : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  const std::string_view text = request.head.text();
  const bool counts_cycles = contains(text, "cycle-weight");
  if (!contains(text, "backtrace") ||
      !(counts_cycles || contains(text, "<weight") || contains(text, ">weight<")))
    request.fail(
        R"(this export of xctrace has no samples; export them with: xctrace export --input FILE.trace --xpath '//table[@schema="time-profile"]')");
  Contents contents{
      .format = "xctrace", .sources = {{.name = request.name, .timing = Timing::clock}}, .default_metric = 1};
  if (counts_cycles) {
    contents.metrics.push_back({"cycles", ""});
  } else {
    contents.metrics.insert(contents.metrics.end(),
                            {{"time", "nanoseconds", Measure::wall}, {"cpu", "nanoseconds"}});
    contents.sources[0].event.period_origin = PeriodOrigin::stated;
  }
  return {contents, std::make_unique<XctraceReader>(request, counts_cycles ? "cycle-weight" : "weight")};
}

}  // namespace
}  // namespace stackpipe::xctrace

stackpipe::ReaderType stackpipe::xctrace_reader() {
  return {
      .about = {.name = "xctrace",
                .summary =
                    "The XML of 'xctrace export', from the Time Profiler or the CPU Profiler of Instruments",
                .example = "xctrace: app.xml"},
      .sniff = xctrace::sniff,
      .open = xctrace::open,
      .sample = R"xml(<?xml version="1.0"?>
<trace-query-result><node>
<row><sample-time id="1">1000000</sample-time><thread id="2" fmt="main 0x1f (app, pid: 7)"><tid id="3">31</tid></thread>
<weight id="4">1000000</weight><backtrace id="5"><frame id="6" name="parse"/><frame id="7" name="main"/></backtrace></row>
<row><sample-time id="8">2000000</sample-time><thread ref="2"/><weight ref="4"/><backtrace id="9"><frame ref="7"/></backtrace></row>
</node></trace-query-result>
)xml"};
}
