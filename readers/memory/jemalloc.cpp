// A record is `@ addresses`, then its sums for all threads as `t*: objects: bytes [objects: bytes]`, then
// those of each thread. The first pair is in use, and the second was ever allocated.

#include <cmath>

#include "core/model/measure.hpp"
#include "core/text/pattern.hpp"
#include "readers/memory/address_stacks.hpp"
#include "readers/memory/memory.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::memory::jemalloc {
namespace {

constexpr std::string_view title = "heap_v2/";
constexpr std::string_view map_title = "MAPPED_LIBRARIES:";

const Pattern& sums_pattern() {
  static const Pattern pattern(R"(^\s*t(\*|\d+):\s*(\d+):\s*(\d+)\s*\[\s*(\d+):\s*(\d+)\])");
  return pattern;
}

class Reader final : public LineReader {
 public:
  Reader(const OpenRequest& request, std::size_t start, std::uint64_t interval, bool has_allocated)
      : LineReader(request, start),
        stacks_(request, AddressStacks::Kind::heap),
        interval_(static_cast<double>(interval)),
        has_allocated_(has_allocated) {}

 private:
  void take(std::string_view text, Batch& out) override {
    text = trim_left(text);
    if (!std::exchange(has_title_, true)) return;
    if (text.starts_with(title)) fail("a second profile starts here; give each as an input of its own");
    if (is_in_map_) return stacks_.add_mapping(text, may_be_cut(), line(), out);
    if (!has_stacks_ && sums_pattern().capture(text, sums_) && sums_[0] == "*")
      stated_bytes_ = sampled_bytes();
    // The sums of each thread only repeat those of all.
    if (!open_ && text.starts_with('t') && (!has_stacks_ || !text.starts_with("t*")) && contains(text, "]"))
      return;
    if (open_) return close_record(text);
    is_in_map_ = text == map_title;
    if (is_in_map_) return;
    if (!consume_prefix(text, "@")) fail("a line '@ ADDRESSES' should stand in place of " + in_quotes(text));
    has_stacks_ = true;
    open_ = {line()};
    while (!text.empty()) {
      std::string_view address = take_word(text);
      consume_prefix(address, "0x");
      open_->addresses.push_back(number_in(address, 16));
    }
  }

  void close_record(std::string_view text) {
    if (!sums_pattern().capture(text, sums_) || sums_[0] != "*") fail("the stack above lacks its line 't*:'");
    bytes_ += sampled_bytes();
    open_->values = {Value::whole(1)};
    add_scaled(number_in(sums_[1]), number_in(sums_[2]));
    if (has_allocated_) add_scaled(number_in(sums_[3]), number_in(sums_[4]));
    stacks_.add(*std::exchange(open_, std::nullopt));
  }

  /// The bytes in the line of sums that was captured last.
  [[nodiscard]] std::uint64_t sampled_bytes() const { return number_in(sums_[has_allocated_ ? 4 : 2]); }

  /// A block is sampled with the chance 1 - exp(-size / interval). Like jeprof, this takes the mean size of a
  /// stack's blocks, which is what jemalloc adjusts its sums for.
  void add_scaled(std::uint64_t objects, std::uint64_t bytes) {
    const double chance =
        objects == 0 || bytes == 0 || interval_ == 0
            ? 1
            : -std::expm1(-static_cast<double>(bytes) / static_cast<double>(objects) / interval_);
    for (const std::uint64_t sampled : {bytes, objects}) {
      const double estimate = std::round(static_cast<double>(sampled) / chance);
      if (estimate >= 0x1p64) fail("the sums are too large");
      open_->values.push_back(Value::whole(static_cast<std::uint64_t>(estimate)));
    }
  }

  void finish(Batch& out) override {
    // Some systems write no memory map, so its absence alone does not show that stacks are missing.
    if (open_ || (!is_in_map_ && bytes_ < stated_bytes_)) fail("the profile is cut off after this line");
    stacks_.finish(0, out);
  }

  AddressStacks stacks_;
  double interval_;
  bool has_allocated_;
  std::optional<AddressStacks::Stack> open_;
  std::vector<std::string_view> sums_;
  std::uint64_t stated_bytes_ = 0;
  std::uint64_t bytes_ = 0;
  bool has_title_ = false;
  bool has_stacks_ = false;
  bool is_in_map_ = false;
};

/// The first line gives the mean number of bytes between two samples.
std::optional<std::size_t> start_of(const Head& head) {
  static const Pattern first_line(R"(^heap_v2/\d{1,19}$)");
  return find_start(head, first_line);
}

Likeness sniff(const Head& head) {
  const std::optional<std::size_t> start = start_of(head);
  if (!start) return Likeness::none;
  if (*start == 0) return Likeness::certain;
  return weigh_lines(head,
                     [](std::string_view line) {
                       return line.starts_with("@ 0x") || line.starts_with(title) ||
                              sums_pattern().matches(line) || MemoryMap::parse(line);
                     })
      .likeness();
}

OpenedInput open(const OpenRequest& request) {
  const std::optional<std::size_t> start = start_of(request.head);
  if (!start) request.fail("a heap profile of jemalloc starts with a line such as heap_v2/524288");
  const std::uint64_t interval =
      parse_integer<std::uint64_t>(line_of(request.head, *start).substr(title.size())).value_or(0);
  // Without prof_accum, jemalloc writes 0 for all that was allocated, also in the totals that come first.
  std::vector<std::string_view> totals;
  const bool has_allocated =
      sums_pattern().capture(line_of(request.head, *start + 1), totals) && totals[3] != "0";
  std::vector metrics{common_metric(Measure::bytes_in_use), common_metric(Measure::objects_in_use)};
  if (has_allocated)
    metrics.insert(metrics.end(),
                   {common_metric(Measure::bytes_allocated), common_metric(Measure::objects_allocated)});
  Contents contents = contents_of_sums(request, "jemalloc", metrics);
  contents.sources[0].event.period_type = {"space", "bytes", interval};
  return {contents, std::make_unique<Reader>(request, *start, interval, has_allocated)};
}

}  // namespace
}  // namespace stackpipe::memory::jemalloc

stackpipe::ReaderType stackpipe::memory::jemalloc_reader() {
  return {.about = {.name = "jemalloc",
                    .summary = "A heap profile of jemalloc, scaled as jeprof scales it",
                    .example = "jemalloc: jeprof.4101.0.f.heap",
                    .options = {symbol_path_option(), inline_option()}},
          .sniff = jemalloc::sniff,
          .open = jemalloc::open,
          .sample = R"(heap_v2/1024
  t*: 3: 5120 [0: 0]
@ 0x401151 0x4011a1
  t*: 2: 4096 [0: 0]
@ 0x4011b1
  t*: 1: 1024 [0: 0]

MAPPED_LIBRARIES:
00401000-00402000 r-xp 00001000 08:01 42 /srv/app
7ffc0000-7ffd0000 rw-p 00000000 00:00 0 [stack]
)"};
}
