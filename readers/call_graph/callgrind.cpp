#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/text/escape.hpp"
#include "readers/builtin.hpp"
#include "readers/call_graph/apportion.hpp"
#include "readers/call_graph/callgrind_parser.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::call_graph::callgrind {
namespace {

std::vector<Metric> metrics_of(const std::vector<Event>& events) {
  std::vector<Metric> metrics;
  for (const Event& event : events) metrics.push_back(event.metric);
  return metrics;
}

class Reader final : public StreamReader {
 public:
  Reader(const OpenRequest& request, std::vector<Event> events)
      : name_(request.name),
        symbols_(request.symbols),
        allowance_(request.limits),
        events_(std::move(events)) {}

  void read(ByteSource& input, Batch& out) override {
    Parser parser(events_, symbols_, allowance_, out);
    try {
      for_each_piece(input, allowance_.limits(), out, [&](const Lines& lines, std::uint64_t first) {
        for (std::size_t i = 0; i < lines.size(); ++i) {
          line_ = first + i;
          read_line(lines[i], lines.may_be_cut(i), parser, out);
        }
      });
      const auto tree = std::make_shared<CallTree>(allowance_.limits().stacks);
      for (const auto& [thread, graph] : parser.finish()) {
        apportion(graph, metrics_of(events_),
                  symbols_.intern(ThreadText{.pid = thread.first, .tid = thread.second}), tree, allowance_,
                  out);
      }
    } catch (const BadLine& error) {
      throw RunError(fmt::format("{}:{}: {}", printable(name_), line_ + 1, error.what()));
    }
  }

 private:
  void read_line(std::string_view text, bool may_be_cut, Parser& parser, Batch& out) {
    const Line line(text);
    has_begun_ = has_begun_ || line.kind == Line::Kind::header || line.kind == Line::Kind::specification;
    if (!has_begun_ && line.kind != Line::Kind::blank)
      return out.skip(line_, "this is no line of the callgrind format", text);
    if (may_be_cut && parser.ends_lines() && line.kind != Line::Kind::blank && line.key != "totals" &&
        line.key != "summary")
      return out.cut_off(line_, text);
    try {
      parser.read(line);
    } catch (const BadLine& error) {
      if (may_be_cut) return out.cut_off(line_, text);
      throw BadLine(fmt::format("{}: {}", error.what(), in_quotes(text)));
    }
    if (may_be_cut && parser.may_be_cut() && line.key != "summary")
      out.tally({counter("callgrind.open_line")});
  }

  std::string name_;
  Symbols& symbols_;
  Allowance allowance_;
  std::vector<Event> events_;
  std::uint64_t line_ = 0;
  bool has_begun_ = false;
};

std::optional<std::string_view> first_header(const Head& head, std::string_view key) {
  for (std::size_t i = 0; i < head.lines().size(); ++i) {
    const Line line(head.lines()[i]);
    if (line.kind == Line::Kind::header && line.key == key) return line.value;
  }
  return std::nullopt;
}

Likeness sniff(const Head& head) {
  bool has_events = false;
  bool has_function = false;
  const Evidence evidence = weigh_lines(head, [&](std::string_view text) {
    const Line line(text);
    has_events = has_events || (line.kind == Line::Kind::header && line.key == "events");
    has_function = has_function || (line.kind == Line::Kind::specification && line.key == "fn");
    if (line.kind == Line::Kind::costs)
      return line.value.find_first_not_of("0123456789abcdefABCDEFx+-*. \t") == npos;
    return line.kind == Line::Kind::header || line.kind == Line::Kind::specification;
  });
  const bool is_announced = head.text().starts_with("# callgrind format");
  return is_announced || (has_events && has_function) ? evidence.likeness() : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  while (!first_header(request.head, "events") && request.head.grow()) {
  }
  std::string_view words = first_header(request.head, "events").value_or("");
  std::vector<Event> events;
  try {
    for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
      request.limits.metrics.check(events.size() + 1);
      const Event event(word);
      if (std::ranges::count(events, event.metric, &Event::metric) > 0)
        throw BadLine("its line 'events:' has " + describe(event.metric) + " twice");
      events.push_back(event);
    }
  } catch (const BadLine& error) {
    request.fail(error.what());
  }
  if (events.empty()) request.fail("it names no events, and so is cut off or not in the callgrind format");
  Contents contents = contents_of("callgrind", request.name, metrics_of(events));
  std::string_view command = first_header(request.head, "cmd").value_or("");
  contents.origin.program = base_name(take_word(command));
  return {contents, std::make_unique<Reader>(request, events)};
}

}  // namespace
}  // namespace stackpipe::call_graph::callgrind

stackpipe::ReaderType stackpipe::callgrind_reader() {
  return {
      .about = {.name = "callgrind",
                .summary = "The callgrind format of Valgrind, Xdebug and others; its stacks are estimated",
                .example = "callgrind: callgrind.out.*"},
      .sniff = call_graph::callgrind::sniff,
      .open = call_graph::callgrind::open,
      .sample =
          "# callgrind format\npositions: instr line\nevents: Ir Dr\nfl=(1) app.c\nfn=(1) main\n0x10 3 20 4\n"
          "cfn=(2) parse\ncalls=2 0x40 9\n+4 +1 300 50\nfn=(2)\n0x40 9 200 50\ncfn=(3) scan\n"
          "calls=5 0x80 20\n* * 130\nfn=(3)\n0x80 20 100\ncfn=(2)\ncalls=1 0x40 9\n* * 30\ntotals: 320 54\n"};
}
