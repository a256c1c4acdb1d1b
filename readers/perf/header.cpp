#include "readers/perf/header.hpp"

#include <array>

#include "core/text/strings.hpp"

namespace stackpipe::perf {
namespace {

// perf pads its fields to columns. A width here counts the blanks before a word too.
constexpr std::size_t comm_width = 17;
constexpr std::size_t id_width = 6;
constexpr std::size_t period_width = 11;
constexpr std::size_t address_width = 17;

/// Linux allows 15 bytes, but other tools print in perf's format too.
constexpr std::size_t longest_comm = 100;

class Words {
 public:
  explicit Words(std::string_view text, bool starts_line = false) : rest_(text) {
    advance();
    if (!starts_line) return;
    // No blank precedes a line's first field, but an empty thread name may, padded to its column.
    ++width_;
    if (width_ >= comm_width + id_width) width_ -= comm_width;
  }

  void advance() {
    from_word_ = rest_;
    word_ = take_word(rest_);
    width_ = from_word_.size() - rest_.size();
  }

  [[nodiscard]] Words next() const { return Words(rest_); }
  [[nodiscard]] std::string_view word() const { return word_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  /// The rest of the text, from the end of the previous word.
  [[nodiscard]] std::string_view remainder() const { return from_word_; }

 private:
  std::string_view rest_;
  std::string_view from_word_;
  std::string_view word_;
  std::size_t width_ = 0;
};

std::optional<Time> parse_time(std::string_view word, const Layout& layout) {
  if (!consume_suffix(word, ":")) return std::nullopt;
  const std::string_view whole = take_until(word, '.');
  const auto seconds = parse_integer<std::uint64_t>(whole);
  const auto fraction = parse_integer<std::uint32_t>(word);
  if (!seconds || !fraction || word.size() < layout.least_time_decimals || word.size() > 9)
    return std::nullopt;
  if (*seconds >= INT64_MAX / billion) return Header::end_of_time;
  Time nanoseconds = *fraction;
  for (std::size_t digits = word.size(); digits < 9; ++digits) nanoseconds *= 10;
  return static_cast<Time>(*seconds) * billion + nanoseconds;
}

/// simpleperf's report_sample.py once printed the microseconds without their leading zeros, so `901.1601:` is
/// 1,601 µs past the second. No other tool puts two tabs after a time.
std::optional<Time> parse_simpleperf_time(std::string_view word) {
  if (!consume_suffix(word, ":")) return std::nullopt;
  const auto seconds = parse_integer<std::uint32_t>(take_until(word, '.'));
  const auto microseconds = parse_integer<std::uint32_t>(word);
  if (!seconds || !microseconds || word.size() > 6) return std::nullopt;
  return Time{*seconds} * billion + Time{*microseconds} * 1000;
}

bool is_event(std::string_view word) {
  return word.size() > 1 && word.back() == ':' && word.find_first_not_of("0123456789.:") != npos;
}

bool is_date(std::string_view word) {
  return word.size() == 10 && word[4] == '-' && word[7] == '-' && is_digit(word[0]);
}

bool take_id(Words& words, const Layout& layout, Header& header) {
  if (layout.id == Layout::Id::absent) return false;
  std::string_view word = words.word();
  const std::size_t slash = word.find('/');
  const auto tid = parse_integer<std::int32_t>(word.substr(slash + 1));
  const auto pid = slash == npos ? tid : parse_integer<std::int32_t>(word.substr(0, slash));
  if (!tid || !pid) return false;
  const bool in_column = slash != npos || words.width() >= id_width || word.size() >= 3;
  // If no time follows, only the column tells an id from a name's last word, a period or an address.
  if (!layout.has_time && (!in_column || (slash == npos && words.width() >= period_width))) return false;
  header.tid = *tid;
  if (slash != npos) header.pid = *pid;
  header.id_is_in_its_column = in_column;
  words.advance();
  return true;
}

void take_cpu(Words& words, const Layout& layout, Header& header) {
  std::string_view word = words.word();
  // With --Latency the CPU has no brackets. The padding of the id before it tells it from a word of a name.
  const bool is_bare = words.width() == 4 && word.size() < 3 && header.id_is_in_its_column &&
                       parse_time(words.next().word(), layout);
  if (!is_bare && (!consume_prefix(word, "[") || !consume_suffix(word, "]") || word.size() < 3)) return;
  const auto cpu = parse_integer<std::int16_t>(word);
  if (!cpu) return;
  if (*cpu >= 0) header.cpu = *cpu;
  words.advance();
}

void take_time(Words& words, const Layout& layout, Header& header) {
  header.time =
      words.next().remainder().starts_with("\t\t") ? parse_simpleperf_time(words.word()) : std::nullopt;
  if (!header.time) header.time = parse_time(words.word(), layout);
  if (header.time) return words.advance();
  Words ahead = words;
  const bool follows_a_field = header.tid != unknown_id || header.cpu;
  const bool has_misc =
      follows_a_field && !ahead.word().empty() && ahead.word().find_first_not_of("KUHGgMESp") == npos;
  if (has_misc) ahead.advance();
  const bool has_date = is_date(ahead.word());
  if (has_date) ahead = ahead.next().next();
  header.time = parse_time(ahead.word(), layout);
  if (header.time) ahead.advance();
  if (header.time || has_date || has_misc) words = ahead;
}

void take_period(Words& words, Header& header) {
  const auto period = parse_integer<std::uint64_t>(words.word());
  if (!period) return;
  const Words after = words.next();
  const bool in_column = words.width() >= period_width && words.width() < address_width;
  const bool is_anchored = header.time || header.tid != unknown_id;
  if (in_column || (is_anchored && is_event(after.word())) ||
      (header.time && words.width() < address_width)) {
    header.period = period;
    header.period_is_in_its_column = in_column;
    words = after;
  }
}

/// Reads the fields, taking all before `fields` as the thread's name.
std::optional<Header> parse_fields(std::string_view line, std::string_view fields, const Layout& layout) {
  Header header;
  Words words(fields, fields.size() == line.size());
  const bool has_id = take_id(words, layout, header);
  if (!has_id && layout.id == Layout::Id::present) return std::nullopt;
  header.comm = trim(line.substr(0, line.size() - fields.size()));
  if (std::string_view rest = header.comm; consume_prefix(rest, "VM:") && contains(rest, " VCPU:")) {
    header.guest = take_word(rest);
    take_word(rest);
    header.comm = trim_left(rest);
  }
  header.thread_text = line.substr(0, line.size() - words.remainder().size());
  if (layout.may_have_cpu) take_cpu(words, layout, header);
  take_time(words, layout, header);
  if (layout.has_time && !header.time) return std::nullopt;
  header.is_side_band = words.word().starts_with("PERF_RECORD_");
  if (!header.is_side_band) {
    take_period(words, header);
    if ((layout.has_event || header.time) && is_event(words.word())) {
      header.event = words.word().substr(0, words.word().size() - 1);
      words.advance();
    } else if (layout.has_event) {
      return std::nullopt;
    }
    const bool is_anchored = header.time || !header.event.empty();
    const bool ends_well = words.word().empty() || (words.width() >= address_width && is_hex(words.word()));
    if (!is_anchored && !ends_well) return std::nullopt;
  }
  header.tail = words.remainder();
  return header;
}

/// Scores one way of splitting a line into fields. A higher score explains more of the line.
int fit_of(const Header& header) {
  const std::string_view frame = frame_in_tail(header.tail);
  const std::array fields{header.tid != unknown_id,
                          header.cpu.has_value(),
                          header.period_is_in_its_column,
                          !header.period || header.period_is_in_its_column,
                          !header.event.empty(),
                          header.is_side_band,
                          !frame.empty(),
                          frame == trim(header.tail)};
  return 2 * static_cast<int>(std::count(fields.begin(), fields.end(), true)) + (header.comm.empty() ? 0 : 1);
}

/// Whether a word ends in a colon, as a time does. Detection tries many lines of other formats.
bool has_closing_colon(std::string_view line) {
  return line.ends_with(':') || std::ranges::adjacent_find(line, [](char a, char b) {
                                  return a == ':' && is_blank(b);
                                }) != line.end();
}

}  // namespace

std::optional<Header> parse_header(std::string_view line, const Layout& layout) {
  if (layout.has_time && !has_closing_colon(line)) return std::nullopt;
  const std::size_t indent = line.size() - trim_left(line).size();
  std::optional<Header> best;
  for (std::string_view fields = line; line.size() - fields.size() <= indent + longest_comm;) {
    const auto header = parse_fields(line, fields, layout);
    // A split that finds a time is certain. Otherwise a name such as `x:` or `123` could pass for a field.
    if (header && header->time) return header;
    if (header && (!best || fit_of(*header) > fit_of(*best))) best = header;
    if (take_word(fields).empty()) break;
  }
  return best;
}

std::string_view without_later_fields(std::string_view text) {
  for (const std::string_view field : {" ilen: ", " insn: ", " ABI:", " \t IPC: "})
    text = text.substr(0, text.find(field));
  for (text = trim_right(text); !text.empty();) {
    std::string_view before = text;
    const std::string_view word = take_last_word(before);
    const bool is_page_size = word == "N/A" || (contains("BKMGT", word.substr(word.size() - 1)) &&
                                                is_digits(word.substr(0, word.size() - 1)));
    const bool is_physical_address =
        text.size() - before.size() == address_width - 1 && word.size() < 16 && is_hex(word);
    const bool is_branch = contains(word, "/-/") && !word.ends_with(')');
    // brstacksym prints its first branch directly after the module, without a blank.
    if (is_branch && word.starts_with('('))
      return text.substr(0, text.size() - word.size() + word.find(')') + 1);
    if (!is_page_size && !is_physical_address && !is_branch) break;
    text = before;
  }
  return text;
}

std::string_view frame_in_tail(std::string_view tail) {
  // A branch's target follows its source.
  for (std::size_t arrow = tail.find(" => "); arrow != npos; arrow = tail.find(" => ", arrow + 1)) {
    const Words target(tail.substr(arrow + 3));
    if (target.width() >= address_width && is_hex(target.word())) tail = tail.substr(0, arrow);
  }
  // An address alone, without a symbol, may look like a physical one.
  if (const std::string_view shorter = without_later_fields(tail); !shorter.empty() || !is_hex(trim(tail)))
    tail = shorter;
  // A data address is printed like a frame, and before it.
  std::string_view frame;
  for (Words words(tail); !words.word().empty(); words.advance()) {
    const bool is_first = words.remainder().size() == tail.size();
    const bool in_column = words.width() >= address_width - (is_first ? 1 : 0);
    if ((in_column || (is_first && tail.ends_with(')'))) && is_hex(words.word()))
      frame = trim(words.remainder());
  }
  return frame;
}

std::string_view plain_event_name(std::string_view event) {
  if (const std::size_t slash = event.find('/'); slash != npos) {
    const std::string_view terms = event.substr(slash + 1);
    const std::string_view first_term = terms.substr(0, terms.find_first_of(",/"));
    if (first_term.starts_with("event=") || first_term.starts_with("config=")) return event;
    return first_term.empty() || contains(first_term, "=") ? event.substr(0, slash) : first_term;
  }
  const std::size_t colon = event.rfind(':');
  const bool has_modifiers = colon != npos && event.find_first_not_of("ukhIGHpPSDWebR", colon + 1) == npos;
  return has_modifiers ? event.substr(0, colon) : event;
}

std::string_view without_core_type(std::string_view event) {
  const bool is_of_cores =
      event.starts_with("cpu_") || event.starts_with("armv") || event.starts_with("apple_");
  const std::size_t slash = event.find('/');
  if (!is_of_cores || slash == npos || !event.substr(slash + 1).starts_with(plain_event_name(event)))
    return {};
  return event.substr(slash + 1);
}

}  // namespace stackpipe::perf
