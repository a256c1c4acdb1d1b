#include <stackpipe/plugin.hpp>
#include <utility>

#include "boundary.hpp"
#include "interleaving.hpp"

namespace gpu_memory {
namespace {

namespace sp = stackpipe::plugin;

class TraceReader final : public sp::Reader {
 public:
  static sp::About about() {
    return {.name = "gpu_memory",
            .summary = "A GPU kernel's memory trace, of lines 'INSTRUCTION WARP LANE ADDRESS WIDTH'",
            .example = "gpu_memory: kernel.trace",
            .sample =
                "LDG.1 0 0 0x1000 4\nLDG.1 0 1 0x1004 4\nLDG.1 0 0 0x1008 4\nSTG.2 0 0 0x2000 4\nSTG.2 0 1 "
                "0x2100 4\n",
            .flags = SP_NOT_SAMPLED,
            .options = {
                {.name = "interleaved",
                 .type = SP_FLAG,
                 .fallback = "false",
                 .help = "The lines of different warps and instructions are mixed. It is read on one core."},
                {.name = "buffer",
                 .type = SP_INTEGER,
                 .fallback = "16384",
                 .help = "How many interleaved accesses may be open at once. Each takes 600 bytes.",
                 .least = 1,
                 .most = 1e8}}};
  }

  static int sniff(std::string_view head) {
    int balance = 0;
    for (int lines = 0; lines < 200 && !head.empty(); ++lines) {
      std::string_view line = head.substr(0, head.find('\n'));
      head.remove_prefix(std::min(head.size(), line.size() + 1));
      pass_blanks(line);
      if (!line.empty() && line[0] != '#') balance += parse_line(line) ? 1 : -1;
    }
    return balance > 0 ? SP_CERTAIN : SP_UNLIKE;
  }

  explicit TraceReader(const sp::Host& host) : Reader(host) {
    add_metric("sectors");
    add_metric("useful_bytes", "bytes");
    add_metric("wasted_bytes", "bytes");
    for (std::size_t i = 0; i < patterns_.size(); ++i) patterns_[i] = frame_id(pattern_names[i]);
    if (flag("interleaved")) {
      interleaving_.emplace(integer("buffer"));
    } else {
      allow_splitting();
    }
  }

  std::size_t cut(std::string_view text) override { return last_access_start(text); }

  void read(std::string_view text) override {
    // Most lines have the same instruction and warp as the previous line.
    Touch touch{};
    if (!prefix_.empty() && has_prefix(text) && read_touch(text.substr(prefix_.size()), touch))
      return take(touch);
    read_whole(text);
  }

  void finish() override {
    close_access();
    const bool seems_interleaved = std::exchange(lone_lanes_, 0) >= 100;
    if (seems_interleaved)
      warn(
          "100 accesses in a row have one lane each; if warps take turns in this trace, set interleaved: "
          "true");
    if (!interleaving_) return;
    interleaving_->close_all([this](sp::Id instruction, const Cost& cost) { emit(instruction, cost); });
    if (const std::uint64_t early = interleaving_->closed_early(); early > 0) {
      warn("the buffer was full, so " + std::to_string(early) +
           " accesses of fewer than 32 lanes were closed; if more of their lanes came later, raise buffer");
    }
  }

 private:
  /// Compares word by word, because a call to memcmp costs more than comparing a few words.
  [[nodiscard]] bool has_prefix(std::string_view text) const {
    constexpr std::size_t word = 8;
    const std::size_t size = prefix_.size();
    if (size < word || text.size() < size) return text.starts_with(prefix_);
    for (std::size_t at = 0; at + word < size; at += word) {
      if (std::memcmp(&text[at], &prefix_[at], word) != 0) return false;
    }
    return std::memcmp(&text[size - word], &prefix_[size - word], word) == 0;
  }

  [[gnu::noinline]] void read_whole(std::string_view text) {
    const auto line = parse_line(text);
    if (!line) return skip("not INSTRUCTION WARP LANE ADDRESS WIDTH");
    const sp::Id instruction = frame_id(line->instruction);
    if (instruction != instruction_ || line->warp != warp_) close_access();
    instruction_ = instruction;
    warp_ = line->warp;
    prefix_ = line->prefix;
    take(line->touch);
  }

  [[gnu::always_inline]] void take(Touch touch) {
    if (interleaving_) return take_interleaved(touch);
    if (!access_.has_room_for(touch.lane)) close_access();
    access_.add(touch);
  }

  [[gnu::noinline]] void take_interleaved(Touch touch) {
    interleaving_->add(instruction_, warp_, touch,
                       [this](sp::Id instruction, const Cost& cost) { emit(instruction, cost); });
  }

  void close_access() {
    if (access_.size() == 0) return;
    if (lone_lanes_ < 100) lone_lanes_ = access_.size() == 1 ? lone_lanes_ + 1 : 0;
    emit(instruction_, access_.close());
  }

  void emit(sp::Id instruction, const Cost& cost) {
    add(std::array{instruction, patterns_[static_cast<std::size_t>(cost.pattern)]},
        {1, cost.sectors, cost.useful_bytes, cost.wasted_bytes()});
  }

  std::array<sp::Id, pattern_names.size()> patterns_{};
  std::optional<Interleaving> interleaving_;
  std::string prefix_;
  sp::Id instruction_ = 0;
  std::uint64_t warp_ = 0;
  Access access_;
  int lone_lanes_ = 0;
};

}  // namespace
}  // namespace gpu_memory

STACKPIPE_PLUGIN("gpu_memory", "1", gpu_memory::TraceReader)
