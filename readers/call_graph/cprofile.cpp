// The file is one dictionary, from (file, line, name) to (primitive calls, calls, self time, total time,
// callers). The callers are a dictionary too, to (calls, primitive calls, self time, total time) or to a
// count.
//
// The sampler of Python 3.15 adds the key ("__sampled__",). Its lines are those that were running, its first
// two figures are self and total samples, and each caller has a number of samples.

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "core/io/input.hpp"
#include "readers/builtin.hpp"
#include "readers/call_graph/apportion.hpp"
#include "readers/call_graph/flow.hpp"
#include "readers/call_graph/graph.hpp"
#include "readers/call_graph/marshal.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::call_graph::cprofile {
namespace {

using namespace std::string_view_literals;
using Object = Marshal::Object;
using Kind = Object::Kind;

constexpr std::size_t signature_size = 6;

/// Matches a marshalled dictionary whose first key is a 3-tuple. The top bit of a type byte marks a value
/// that is referred to later.
bool has_signature(std::string_view bytes) {
  if (bytes.size() < signature_size || (bytes[0] & 0x7F) != '{') return false;
  const int type = bytes[1] & 0x7F;
  return (type == ')' && bytes[2] == 3) || (type == '(' && bytes.substr(2, 4) == "\3\0\0\0"sv);
}

std::vector<Metric> costs() { return {{"time", "nanoseconds", Measure::wall}}; }

const Object& expect(const Object& object, Kind kind, std::size_t size, const std::string& what) {
  if (object.kind != kind || (kind == Kind::tuple && object.items.size() != size))
    throw CorruptInput(object.offset, "expected " + what);
  return object;
}

std::uint64_t count_in(const Object& object) {
  // pyinstrument is a sampler, and writes -1 because it does not count calls.
  if (expect(object, Kind::integer, 0, "a number of calls").integer < -1)
    throw CorruptInput(object.offset, "a number of calls is negative");
  return std::max<std::int64_t>(object.integer, 0);
}

bool is_sampler_mark(const Object& key) {
  return key.kind == Kind::tuple && key.items.size() == 1 && key.items[0]->text == "__sampled__";
}

class TableReader {
 public:
  TableReader(Graph& graph, Allowance& allowance, Batch& out)
      : graph_(graph), allowance_(allowance), out_(out) {}

  void read(const Object& table) {
    const auto& items = table.items;
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (is_sampler_mark(*items[i])) continue;
      const Place place = place_of(*items[i]);
      const Object& entry =
          expect(*items[i + 1], Kind::tuple, 5, "a function's four figures and its callers");
      expect(*entry.items[4], Kind::dictionary, 0, "a dictionary of callers");
      is_sampled() ? read_sampled_entry(place, entry) : read_entry(place.function, entry);
    }
    if (untimed_pairs_ == 0) return;
    out_.tally({counter("cprofile.untimed_pair")}, untimed_pairs_);
    if (!estimate_call_costs(graph_, allowance_))
      throw CorruptInput(table.offset, "the times add up to more than 2^62");
  }

 private:
  struct Place {
    Index function;
    std::uint32_t line = 0;
  };

  [[nodiscard]] bool is_sampled() const { return !graph_.sample_values.empty(); }

  Place place_of(const Object& key) {
    const auto& items = expect(key, Kind::tuple, 3, "a function's file, line and name").items;
    const std::string_view file = expect(*items[0], Kind::text, 0, "a file's name").text;
    std::int64_t line = expect(*items[1], Kind::integer, 0, "a line number").integer;
    // A sample may hit an instruction that has no line.
    if (is_sampled() && line == -1) line = 0;
    if (line < 0 || line > UINT32_MAX) throw CorruptInput(items[1]->offset, "a line number is out of range");
    // A built-in function has the file "~".
    FrameText text{.name = expect(*items[2], Kind::text, 0, "a function's name").text,
                   .file = file == "~" ? "" : file};
    if (is_sampled()) return {graph_.function_for(text), static_cast<std::uint32_t>(line)};
    text.start_line = static_cast<std::uint32_t>(line);
    return {graph_.function_for(text)};
  }

  std::uint64_t nanoseconds_of(const Object& seconds) {
    if (seconds.kind != Kind::integer) expect(seconds, Kind::real, 0, "a time");
    const double time = std::round(seconds.real * billion);
    if (!std::isfinite(time) || time > static_cast<double>(most_cost))
      throw CorruptInput(seconds.offset, "a time is out of range");
    if (time < 0) out_.tally({core_counter("negative"), "time"});
    return static_cast<std::uint64_t>(std::max(time, 0.0));
  }

  void add(const Object& figures, Place place, Index callee, std::uint64_t calls, std::uint64_t cost) {
    allowance_.spend(1);
    if (!graph_.add(place.function, place.line, callee, calls, {&cost, 1}))
      throw CorruptInput(figures.offset, "the times or the calls add up to more than 2^62");
  }

  void read_sampled_entry(Place place, const Object& entry) {
    add(entry, place, no_index, 0, count_in(*entry.items[0]));
    const auto& callers = entry.items[4]->items;
    for (std::size_t i = 0; i < callers.size(); i += 2)
      add(entry, place_of(*callers[i]), place.function, 0, count_in(*callers[i + 1]));
    // The file does not state the interval, but each time is a multiple of it.
    if (const std::uint64_t samples = count_in(*entry.items[1]); samples > 0)
      graph_.sample_values[1] = (nanoseconds_of(*entry.items[3]) + samples / 2) / samples;
  }

  void read_entry(Index function, const Object& entry) {
    const std::uint64_t calls = count_in(*entry.items[1]);
    const std::uint64_t total = nanoseconds_of(*entry.items[3]);
    add(entry, {function}, no_index, 0, nanoseconds_of(*entry.items[2]));
    const auto& callers = entry.items[4]->items;
    Amount listed_calls = 0;
    for (std::size_t i = 0; i < callers.size(); i += 2)
      listed_calls += read_pair(place_of(*callers[i]), function, *callers[i + 1]);
    if (listed_calls > calls) out_.tally({counter("cprofile.extra_calls")});
    const Amount all_calls = std::max<Amount>(calls, listed_calls);
    // Two entries are one function here if they differ only in the code object that names them.
    Function& own = graph_.function(function);
    if (all_calls - listed_calls + own.outside_calls > most_cost)
      throw CorruptInput(entry.offset, "a number of calls is too large");
    own.outside_calls += static_cast<std::uint64_t>(all_calls - listed_calls);
    own.stated_total = std::min(own.stated_total + total, most_cost);
  }

  /// Returns the number of calls.
  std::uint64_t read_pair(Place caller, Index callee, const Object& figures) {
    const bool has_time = figures.kind != Kind::integer;
    if (has_time) expect(figures, Kind::tuple, 4, "a caller's four figures");
    const std::uint64_t calls = count_in(has_time ? *figures.items[0] : figures);
    add(figures, caller, callee, calls, has_time ? nanoseconds_of(*figures.items[3]) : 0);
    ++(has_time ? timed_pairs_ : untimed_pairs_);
    if (timed_pairs_ > 0 && untimed_pairs_ > 0)
      throw CorruptInput(figures.offset, "some callers have times and others have none");
    return calls;
  }

  Graph& graph_;
  Allowance& allowance_;
  Batch& out_;
  std::uint64_t timed_pairs_ = 0;
  std::uint64_t untimed_pairs_ = 0;
};

class Reader final : public StreamReader {
 public:
  explicit Reader(const OpenRequest& request)
      : symbols_(request.symbols), allowance_(request.limits), file_(request.head.whole(), allowance_) {
    expect(file_.root(), Kind::dictionary, 0, "the dictionary that cProfile writes");
  }

  [[nodiscard]] bool is_sampled() const {
    return std::ranges::any_of(file_.root().items, [](const Object* item) { return is_sampler_mark(*item); });
  }

  void read(ByteSource& /*input*/, Batch& out) override {
    Graph graph(symbols_, 1, allowance_);
    if (is_sampled()) graph.sample_values = {1, 0};
    TableReader(graph, allowance_, out).read(file_.root());
    apportion(graph, costs(), symbols_.intern(ThreadText{}),
              std::make_shared<CallTree>(allowance_.limits().stacks), allowance_, out);
  }

 private:
  Symbols& symbols_;
  Allowance allowance_;
  Marshal file_;
};

bool prepare_input(const RawInput& raw) {
  if (!raw.is_chosen && !has_signature(raw.input.bytes().peek(signature_size))) return false;
  raw.input.keep_bytes();
  return true;
}

Likeness sniff(const Head& head) { return has_signature(head.text()) ? Likeness::certain : Likeness::none; }

OpenedInput open(const OpenRequest& request) {
  if ((request.head.text().front() & 0x7F) != '{')
    request.fail("this is not a file of cProfile; python3 -m cProfile -o FILE makes one");
  auto reader = std::make_unique<Reader>(request);
  Contents contents = contents_of("cprofile", request.name, costs());
  if (reader->is_sampled()) {
    contents.metrics.pop_back();  // A sampler counts no calls.
    contents.sources[0].event.counting = Counting::samples;
  }
  return {contents, std::move(reader)};
}

/// In this sample, `main` takes 1.5 s by itself, and calls `parse` twice, for 0.25 s.
constexpr std::string_view sample =
    "{\xA9\3z\6app.pyi\1\0\0\0z\4main)\5i\1\0\0\0i\1\0\0\0f\0031.5f\0041.75{0"
    ")\3z\6app.pyi\7\0\0\0z\5parse)\5i\2\0\0\0i\2\0\0\0f\0040.25f\0040.25"
    "{r\0\0\0\0)\4i\2\0\0\0i\2\0\0\0f\0040.25f\0040.2500"sv;

}  // namespace
}  // namespace stackpipe::call_graph::cprofile

stackpipe::ReaderType stackpipe::cprofile_reader() {
  return {
      .about =
          {.name = "cprofile",
           .summary =
               "A pstats file of Python's cProfile, profile or profiling.sampling; its stacks are estimated",
           .example = "cprofile: app.prof"},
      .sniff = call_graph::cprofile::sniff,
      .open = call_graph::cprofile::open,
      .prepare_input = call_graph::cprofile::prepare_input,
      .sample = std::string(call_graph::cprofile::sample)};
}
