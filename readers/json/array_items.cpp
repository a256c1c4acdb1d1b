#include "readers/json/array_items.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "core/threads/ordered_workers.hpp"
#include "readers/json/events.hpp"

namespace stackpipe {
namespace {

std::size_t after_space(std::string_view text, std::size_t at) {
  while (at < text.size() && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r'))
    ++at;
  return at;
}

/// Guesses where the last item of `text` starts. `opener` is the first character of an item: if the items are
/// arrays or objects, only a comma before `opener` counts.
std::size_t likely_item_start(std::string_view text, char opener) {
  for (std::size_t comma = text.rfind(','); comma != npos && comma > 0; comma = text.rfind(',', comma - 1)) {
    const std::size_t next = after_space(text, comma + 1);
    if (next < text.size() && (text[next] == opener || (opener != '{' && opener != '[' && text[next] != ']')))
      return comma + 1;
  }
  return text.size();
}

/// A piece of text that is assumed to start at an item. Only items that a comma follows are parsed.
class alignas(64) Piece {
 public:
  std::string text;

  [[gnu::flatten]] void parse(std::size_t deepest) {
    copy_ = text;
    replace_lone_surrogates(copy_);
    builder_.clear();
    spans_.clear();
    // RapidJSON is a third faster with recursion, which is safe at this depth.
    constexpr std::size_t deepest_recursion = 64;
    WholeValue handler(builder_, std::min(deepest, deepest_recursion));
    for (end_ = 0;;) {
      const std::size_t start = after_space(text, end_);
      const std::size_t value = builder_.size();
      rapidjson::InsituStringStream stream(copy_.data() + start);
      const rapidjson::ParseResult result =
          reader_.Parse<rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseInsituFlag |
                        rapidjson::kParseStopWhenDoneFlag>(stream, handler);
      const std::size_t item_end = start + stream.Tell();
      const std::size_t comma = after_space(text, item_end);
      if (result.IsError() || comma == text.size() || text[comma] != ',' ||
          text[after_space(text, comma + 1)] == ']') {
        // The longest token that fails to parse when it is cut short is an escaped surrogate pair.
        constexpr std::size_t longest_token = 12;
        is_stuck_ = result.Code() == rapidjson::kParseErrorTermination || comma + longest_token < text.size();
        return;
      }
      spans_.push_back({value, start, item_end});
      end_ = comma + 1;
    }
  }

  void visit_items(ArrayItems::Progress& progress,
                   const std::function<void(const ArrayItems::Item&)>& visit) const {
    const std::string_view parsed = std::string_view(text).substr(0, end_);
    std::size_t line_end = parsed.find('\n');
    const auto line_at = [&](std::size_t offset) {
      for (; line_end < offset; line_end = parsed.find('\n', line_end + 1)) {
        ++progress.lines;
        progress.last_line_start = progress.bytes + line_end + 1;
      }
      return progress.lines;
    };
    // Braced initializers are evaluated from left to right, which `line_at` relies on.
    for (std::size_t fetched = 0; const Span& span : spans_) {
      // Another core has written the values, and the processor does not fetch them early enough by itself.
      for (constexpr std::size_t lead = 48; fetched < std::min(span.value + lead, builder_.size());
           ++fetched) {
        __builtin_prefetch(&builder_.value(fetched));
      }
      __builtin_prefetch(copy_.data() + std::min(span.end + 512, copy_.size()));
      __builtin_prefetch(text.data() + std::min(span.end + 512, text.size()));
      visit({builder_.value(span.value), parsed.substr(span.start, span.end - span.start),
             line_at(span.start), line_at(span.end)});
    }
    line_at(end_);
    progress.bytes += end_;
  }

  [[nodiscard]] std::string_view rest() const { return std::string_view(text).substr(end_); }

  /// True if the rest would not parse as an item even with more text.
  [[nodiscard]] bool is_stuck() const { return is_stuck_; }

 private:
  struct Span {
    std::size_t value;
    std::size_t start;
    std::size_t end;
  };

  std::string copy_;
  rapidjson::Reader reader_;
  JsonBuilder builder_{Limits::highest().record_mib};
  std::vector<Span> spans_;
  std::size_t end_ = 0;
  bool is_stuck_ = false;
};

}  // namespace

struct ArrayItems::Pieces {
  std::deque<Piece> slots;
};

ArrayItems::Progress ArrayItems::read(std::string& text, ByteSource& input,
                                      const std::function<void(const Item&)>& visit) {
  Progress progress;
  if (!pieces) pieces = std::make_shared<Pieces>();
  std::deque<Piece>& slots = pieces->slots;
  if (slots.empty()) slots.emplace_back();
  const auto top_up = [&](std::size_t size) {
    const std::size_t held = text.size();
    if (held >= size) return;
    text.resize(size);
    text.resize(held + input.fill(text.data() + held, size - held));
  };
  // Most arrays are short, so start on one thread with small pieces, and read little past their end.
  for (std::size_t size = piece_size / 16; size < piece_size; size *= 2) {
    top_up(size);
    slots[0].text.assign(text, 0, size);
    slots[0].parse(deepest);
    slots[0].visit_items(progress, visit);
    text.erase(0, slots[0].text.size() - slots[0].rest().size());
    if (slots[0].is_stuck()) return progress;
  }

  top_up(piece_size);
  const char opener = text[after_space(text, 0)];
  slots.resize(jobs == 1 ? 1 : 3 * std::size_t{jobs});
  std::uint64_t taken = 0;
  std::uint64_t committed = 0;
  std::vector<std::size_t> slots_in_order(slots.size());  // A ring, indexed by the two counts.
  std::string left_over;
  bool goes_on = true;
  // A piece that may hold the array's end sets this flag, so that little past the end is parsed in vain.
  std::atomic<bool> should_pause = false;
  const auto take = [&](std::size_t /*worker*/, std::size_t slot) {
    if (should_pause) return false;
    top_up(piece_size);
    if (text.empty()) return false;
    const std::size_t cut = likely_item_start(std::string_view(text).substr(0, piece_size), opener);
    slots[slot].text.assign(text, 0, cut);
    text.erase(0, cut);
    slots_in_order[taken++ % slots.size()] = slot;
    return true;
  };
  const auto process = [&](std::size_t /*worker*/, std::size_t slot) {
    slots[slot].parse(deepest);
    if (slots[slot].is_stuck()) should_pause = true;
  };
  const auto commit = [&](std::size_t slot) {
    Piece& piece = slots[slot];
    if (!left_over.empty()) {
      piece.text.insert(0, left_over);
      piece.parse(deepest);
    }
    piece.visit_items(progress, visit);
    left_over = piece.rest();
    ++committed;
    return goes_on = !piece.is_stuck() && left_over.size() < 4 * piece_size;
  };
  do {
    taken = committed = 0;
    run_in_order(jobs, slots.size(), {take, process, commit});
  } while (goes_on && should_pause.exchange(false));
  for (; committed < taken; ++committed) left_over += slots[slots_in_order[committed % slots.size()]].text;
  text.insert(0, left_over);
  return progress;
}

}  // namespace stackpipe
