// Each line is a letter and hexadecimal numbers. Some letters add an entry to a table, which later lines
// refer to by its index.

#include <fmt/core.h>

#include <unordered_map>

#include "core/model/measure.hpp"
#include "core/text/pattern.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/memory/memory.hpp"
#include "readers/shared/evidence.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::memory::heaptrack {
namespace {

constexpr std::string_view raw_refusal =
    "this is a raw heaptrack recording, without names; on the machine that made it, run: zstd -dcf FILE | "
    "/usr/lib/heaptrack/libexec/heaptrack_interpret | zstd > heaptrack.zst";

class Reader final : public LineReader {
 public:
  Reader(const OpenRequest& request, std::size_t start)
      : LineReader(request, start), symbols_(request.symbols), held_(request.limits) {}

 private:
  /// The sums of one stack.
  struct Site {
    NodeId stack;
    std::uint64_t line;
    Uint128 allocated = 0;
    Uint128 in_use = 0;
    Uint128 at_peak = 0;  ///< Valid if `peak_number` is the latest. Otherwise `in_use` has not changed since.
    std::uint64_t peak_number = 0;
    std::uint64_t allocations = 0;
    std::uint64_t frees = 0;
    std::uint64_t temporary = 0;
  };

  /// All blocks of one size from one stack share an entry.
  struct Block {
    std::uint64_t size;
    std::size_t site;
  };

  void take(std::string_view text, Batch& out) override {
    if (text.starts_with('#')) {
      is_closed_ = is_closed_ || text.starts_with("# strings:");
      return;
    }
    if (may_be_cut()) return;
    if (is_in_command_) {
      // An argument of the command may have line breaks.
      static const Pattern next_line("^(?:I [0-9a-f]+ [0-9a-f]+$|s [0-9a-f]+ /|s /)");
      is_in_command_ = !next_line.matches(text);
      if (is_in_command_) return;
    }
    const std::string_view word = take_word(text);
    const char letter = word.size() == 1 ? word.front() : '?';
    if (is_closed_) fail("more follows the end of the recording; give each recording as an input of its own");
    if ((letter == 'v') != (version_ == 0)) fail("a recording has one line 'v VERSION FORMAT', at its start");
    take_fields(letter, text, out);
  }

  void take_fields(char letter, std::string_view fields, Batch& out) {
    switch (letter) {
      case '+':
        return allocate(take_entry(fields, blocks_));
      case '-':
        return release(take_entry(fields, blocks_));
      case 'a':
        return add_block(fields);
      case 't':
        return add_trace(fields);
      case 'i':
        return add_location(fields);
      case 's':
        if (version_ >= 3) take_number(fields);  // The length of the text.
        held_.add(sizeof(std::string) + fields.size());
        strings_.emplace_back(trim_left(fields));
        return;
      case 'v':
        take_number(fields);
        version_ = take_number(fields);
        if (version_ < 1 || version_ > 3)
          fail(fmt::format("it has version {} of heaptrack's format, and only 1 to 3 are read", version_));
        return;
      case 'X':
        is_in_command_ = true;
        return;
      case 'S':
        return out.tally({own_counter("heaptrack.suppression")});
      case 'x':
      case 'm':
        fail(raw_refusal);
      default:
        // These tell of the time, the resident size, the machine, and that heaptrack attached late.
        if (!contains("cRIA", {&letter, 1})) fail("this is no line of a heaptrack recording");
    }
  }

  std::uint64_t take_number(std::string_view& fields) const { return number_in(take_word(fields), 16); }

  template <typename Entry>
  const Entry& take_entry(std::string_view& fields, const std::vector<Entry>& table) const {
    const std::uint64_t index = take_number(fields);
    if (index >= table.size())
      fail(fmt::format("it refers to entry {:x}, which no line above defines", index));
    return table[index];
  }

  /// The fields are an address, a module, and then a function, file and line for each frame, innermost first.
  void add_location(std::string_view fields) {
    const std::uint64_t address = take_number(fields);
    const std::string& module = take_entry(fields, strings_);
    std::vector<FrameId> frames;
    bool is_operator_new = false;
    do {
      const std::string& function = fields.empty() ? strings_[0] : take_entry(fields, strings_);
      const std::string name =
          function.empty() ? placeholder_name(module, address) : without_arguments(demangle(function));
      FrameText frame{.name = name, .module = module};
      if (!fields.empty()) {
        frame.file = take_entry(fields, strings_);
        frame.line = static_cast<std::uint32_t>(take_number(fields));
      }
      frame.inlined = !fields.empty();
      frames.push_back(symbols_.intern(frame));
      is_operator_new = name == "operator new" || name == "operator new[]";
    } while (!fields.empty());
    // heaptrack itself leaves out malloc, and operator new is no more telling.
    if (is_operator_new) frames.clear();
    std::ranges::reverse(frames);
    held_.add(sizeof(std::vector<FrameId>) + frames.size() * sizeof(FrameId));
    locations_.push_back(std::move(frames));
  }

  void add_trace(std::string_view fields) {
    const std::vector<FrameId>& frames = take_entry(fields, locations_);
    const NodeId stack = tree_->extend(take_entry(fields, traces_), frames);
    if (tree_->depth(stack) > limits().depth.most) throw LimitAtLine(limits().depth, line());
    held_.add(sizeof stack);
    traces_.push_back(stack);
  }

  void add_block(std::string_view fields) {
    const std::uint64_t size = take_number(fields);
    const NodeId stack = take_entry(fields, traces_);
    const auto [entry, is_new] = site_indexes_.try_emplace(stack, sites_.size());
    held_.add(sizeof(Block) + (is_new ? sizeof(Site) : 0));
    if (is_new) sites_.push_back({stack, line()});
    blocks_.push_back({size, entry->second});
  }

  /// Saves a site's share of the peak before its first change since, so that a new peak need not visit all.
  Site& with_peak_saved(Site& site) const {
    if (std::exchange(site.peak_number, peak_number_) != peak_number_) site.at_peak = site.in_use;
    return site;
  }

  void allocate(const Block& block) {
    Site& site = with_peak_saved(sites_[block.site]);
    ++site.allocations;
    site.allocated += block.size;
    site.in_use += block.size;
    in_use_ += block.size;
    if (in_use_ > peak_) {
      peak_ = in_use_;
      ++peak_number_;
    }
    last_allocated_ = &block - blocks_.data();
  }

  void release(const Block& block) {
    Site& site = with_peak_saved(sites_[block.site]);
    if (site.frees++ == site.allocations || site.in_use < block.size)
      fail("it frees a block that is not allocated");
    site.in_use -= block.size;
    in_use_ -= block.size;
    if (std::exchange(last_allocated_, -1) == &block - blocks_.data()) ++site.temporary;
  }

  void finish(Batch& out) override {
    if (!is_closed_) out.tally({own_counter("heaptrack.cut"), std::to_string(line() + 1)});
    const ThreadId thread = symbols_.intern(ThreadText{});
    for (Site& site : sites_) {
      if (with_peak_saved(site).allocations == 0) continue;
      if (site.allocated > UINT64_MAX) fail("the sizes add up to more than 64 bits hold");
      const auto bytes = [](Uint128 sum) { return Value::whole(static_cast<std::uint64_t>(sum)); };
      out.add({.line = site.line, .thread = thread}, tree_, site.stack,
              std::array{Value::whole(1), Value::whole(site.allocations), bytes(site.allocated),
                         bytes(site.at_peak), bytes(site.in_use), Value::whole(site.allocations - site.frees),
                         Value::whole(site.temporary)});
    }
  }

  Symbols& symbols_;
  HeldBytes held_;
  std::shared_ptr<CallTree> tree_ = std::make_shared<CallTree>(limits().stacks);
  std::uint64_t version_ = 0;
  bool is_in_command_ = false;
  bool is_closed_ = false;

  // In these three tables, the index 0 stands for none.
  std::vector<std::string> strings_{1};
  std::vector<std::vector<FrameId>> locations_{1};
  std::vector<NodeId> traces_{NodeId::root};

  std::vector<Block> blocks_;
  std::vector<Site> sites_;
  std::unordered_map<NodeId, std::size_t> site_indexes_;
  Uint128 in_use_ = 0;
  Uint128 peak_ = 0;
  std::uint64_t peak_number_ = 0;
  std::ptrdiff_t last_allocated_ = -1;
};

std::optional<std::size_t> start_of(const Head& head) {
  static const Pattern version("^v [0-9a-f]{5,6} [0-9a-f]$");
  return find_start(head, version);
}

Likeness sniff(const Head& head) {
  if (!start_of(head)) return Likeness::none;
  const Evidence evidence = weigh_lines(head, [](std::string_view line) {
    const std::string_view letter = take_word(line);
    return letter.size() == 1 && contains("vxXIASmsita+-cR", letter);
  });
  return evidence.fitting > 1 ? evidence.likeness() : Likeness::ambiguous;
}

OpenedInput open(const OpenRequest& request) {
  Contents contents = contents_of_sums(request, "heaptrack",
                                       {common_metric(Measure::objects_allocated),
                                        common_metric(Measure::bytes_allocated),
                                        peak_metric(),
                                        leaked_metric(),
                                        common_metric(Measure::objects_in_use),
                                        {"temporary", ""}});
  const std::size_t start = start_of(request.head).value_or(0);
  if (std::string_view command = line_of(request.head, start + 1); consume_prefix(command, "X "))
    contents.origin.program = program_in(command);
  return {contents, std::make_unique<Reader>(request, start)};
}

}  // namespace
}  // namespace stackpipe::memory::heaptrack

stackpipe::ReaderType stackpipe::memory::heaptrack_reader() {
  return {.about = {.name = "heaptrack",
                    .summary = "A recording of heaptrack: allocations, the peak and leaks",
                    .example = "heaptrack: heaptrack.app.4101.zst",
                    .options = {}},
          .sniff = heaptrack::sniff,
          .open = heaptrack::open,
          .sample =
              "v 10400 3\nX ./app\nI 1000 4000\ns 4 /app\ns 4 main\ni 4011a0 1 2\nt 1 0\na 40 1\n+ 0\n"
              "s 5 parse\ni 401150 1 3\nt 2 1\na 400 2\n+ 1\n+ 1\n- 1\n# strings: 3\n# ips: 2\n"};
}
