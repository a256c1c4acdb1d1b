#include <fmt/core.h>

#include <array>
#include <utility>

#include "core/model/prefix_tree.hpp"
#include "core/text/escape.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/pprof/raw_locations.hpp"
#include "readers/pprof/report_text.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/spill_queues.hpp"

namespace stackpipe::pprof {
namespace {

/// Parses a line such as `key:[value] other:[two words]`.
std::optional<Labels> parse_labels(std::string_view line) {
  Labels labels;
  if (!line.ends_with(']')) return std::nullopt;
  while (!line.empty()) {
    const std::size_t open = line.find(":[");
    if (open == npos) return std::nullopt;
    std::size_t close = line.find("] ", open);
    const std::size_t next_open = line.find(":[", close);
    close = next_open == npos ? line.size() - 1 : line.rfind("] ", next_open);
    labels.emplace_back(line.substr(0, open), line.substr(open + 2, close - open - 2));
    line = trim_left(line.substr(close + 1));
  }
  return labels;
}

/// Returns false unless `text` is exactly `count` integers.
bool read_amounts(std::string_view text, std::size_t count, std::vector<Int128>& amounts) {
  amounts.clear();
  while (amounts.size() < count) {
    std::string_view word = take_word(text);
    const int sign = consume_prefix(word, "-") ? -1 : 1;
    const auto amount = parse_integer<std::uint64_t>(word);
    if (!amount) return false;
    amounts.push_back(sign * Int128{*amount});
  }
  return trim(text).empty();
}

std::vector<bool> negative_types_in(const Lines& lines, std::size_t types) {
  std::vector<bool> is_negative(types);
  std::vector<Int128> amounts;
  for (std::size_t i = 0; i < lines.size() && trim_left(lines[i]) != "Locations"; ++i) {
    std::string_view line = lines[i];
    if (!contains(line, ":") || !read_amounts(take_until(line, ':'), types, amounts)) continue;
    for (std::size_t type = 0; type < types; ++type)
      is_negative[type] = is_negative[type] || amounts[type] < 0;
  }
  return is_negative;
}

/// Samples come before the locations that they refer to, so they wait in a spill file. Memory use grows only
/// with the number of distinct stacks.
class RawReader final : public StreamReader {
 public:
  RawReader(const OpenRequest& request, TypedContents typed)
      : name_(request.name),
        symbols_(request.symbols),
        limits_(request.limits),
        waiting_(request.temp_dir),
        addresses_(request),
        typed_(std::move(typed)) {}

  void read(ByteSource& input, Batch& out) override {
    for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = trim_left(lines[i]);
        // The last line's module or function may have lost its end.
        if (lines.may_be_cut(i) && section_ == Section::mappings && !line.ends_with(']'))
          out.warn_of_open_line();
        const bool is_cut_sample = lines.may_be_cut(i) && section_ == Section::samples;
        if (line.empty() || (!is_cut_sample && take_line(line, first + i)) || is_blank_or_comment(line))
          continue;
        if (lines.may_be_cut(i)) {
          out.cut_off(first + i, line);
          if (section_ == Section::locations) locations_.doubt_last_location();
        } else {
          out.skip(first + i, complaint(), line);
        }
      }
    });
    end_sample();
    // If the Mappings section is missing, no location has a module, and the last may lack inlining callers.
    if (section_ != Section::mappings) out.tally({counter("pprof.no_mappings")});
    hand_over(out);
  }

 private:
  enum class Section { preamble, types, samples, locations, mappings };
  enum class Path : std::uint32_t {};
  using Place = RawLocations::Place;

  /// A spilled sample. Its values follow it in the queue.
  struct Waiting {
    Path path;
    LabelsId labels;
    std::uint64_t line;
  };

  [[nodiscard]] std::string_view complaint() const {
    if (section_ == Section::samples) return "neither a sample nor its labels";
    return section_ == Section::locations ? "not a location" : "not a mapping";
  }

  bool take_line(std::string_view line, std::uint64_t index) {
    if (line == "Samples:" && section_ != Section::preamble) {
      throw RunError(fmt::format("{}:{}: a second profile starts here; give each as an input of its own",
                                 printable(name_), index + 1));
    }
    if (line == "Samples:" || line == "Locations" || line == "Mappings") {
      section_ = line == "Samples:"    ? Section::types
                 : line == "Locations" ? Section::locations
                                       : Section::mappings;
      return true;
    }
    if (section_ == Section::samples) return take_sample(line, index) || take_labels(line);
    if (section_ == Section::locations) return locations_.take_location(line);
    if (section_ == Section::mappings) return locations_.take_mapping(line);
    if (section_ == Section::types && !is_blank_or_comment(line)) section_ = Section::samples;
    return true;
  }

  bool take_sample(std::string_view line, std::uint64_t index) {
    if (!is_digit(line.front()) && line.front() != '-') return false;
    if (contains(line, ":[")) return false;
    end_sample();
    if (!contains(line, ":")) return false;
    std::string_view amounts = take_until(line, ':');
    if (!read_amounts(amounts, typed_.columns.size(), amounts_)) return false;
    Path path{};
    while (!trim(line).empty()) {
      const auto number = parse_integer<std::uint64_t>(take_last_word(line));
      if (!number) return false;
      path = paths_.child(path, locations_.place_of(*number));
    }
    sample_ = Waiting{path, LabelsId::none, index};

    return true;
  }

  bool take_labels(std::string_view line) {
    const auto labels = parse_labels(line);
    if (labels) labels_.insert(labels_.end(), labels->begin(), labels->end());
    return labels.has_value();
  }

  void end_sample() {
    const Labels labels = std::exchange(labels_, {});
    if (!sample_) return;
    sample_->labels = symbols_.intern(labels);
    waiting_.put(0, *sample_);
    for (const Int128 amount : amounts_) waiting_.put(0, amount);
    sample_.reset();
  }

  void hand_over(Batch& out) {
    locations_.finish(symbols_, addresses_);
    std::vector<Place> places;
    std::vector<FrameId> frames;
    SpillQueues::Cursor cursor(waiting_, 0);
    amounts_.resize(typed_.columns.size());
    const std::array threads{symbols_.intern(ThreadText{}),
                             symbols_.intern(typed_.signs.compares ? in_baseline({}) : ThreadText{})};
    for (Waiting sample{}; cursor.get(sample);) {
      for (Int128& amount : amounts_) cursor.get(amount);
      paths_.path(sample.path, places);
      frames.clear();
      const bool is_whole =
          std::ranges::all_of(places, [&](Place place) { return locations_.append_frames(place, frames); });
      if (is_whole) {
        typed_.add({.line = sample.line, .labels = sample.labels}, threads, frames, amounts_, 1, out);
      } else {
        out.skip(sample.line, "a location of this sample is not listed; is the file cut off?", "");
      }
    }
  }

  std::string name_;
  Symbols& symbols_;
  Limits limits_;
  SpillQueues waiting_;
  AddressFrames addresses_;
  TypedContents typed_;
  Section section_ = Section::preamble;
  std::optional<Waiting> sample_;
  std::vector<Int128> amounts_;
  Labels labels_;
  PrefixTree<Path, Place> paths_{limits_.stacks};

  RawLocations locations_{limits_.names};
};

/// Returns the rest of the preamble line that starts with `key`.
std::string_view setting_in(const Lines& lines, std::string_view key) {
  for (std::size_t i = 0; i < lines.size() && trim_left(lines[i]) != "Samples:"; ++i) {
    if (std::string_view line = trim_left(lines[i]); consume_prefix(line, key)) return trim(line);
  }
  return {};
}

/// Returns the line under `Samples:`, such as `samples/count cpu/nanoseconds[dflt]`.
std::string_view types_line(const Lines& lines) {
  bool is_next = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_next && !is_blank_or_comment(lines[i])) return lines[i];
    is_next = is_next || trim_left(lines[i]) == "Samples:";
  }
  return {};
}

}  // namespace

bool marks_raw(std::string_view line) { return line.starts_with("PeriodType:") || line == "Samples:"; }

bool fits_raw(std::string_view line) {
  line = trim_left(line);
  const bool is_numbered = line.find(':') != npos && line.find(':') > 0 &&
                           line.find_first_not_of("-0123456789 \t") == line.find(':');
  const bool is_setting =
      line.starts_with("Period:") || line.starts_with("Comment:") || is_report_preamble(line);
  return is_numbered || is_setting || contains(line, " s=") || line == "Locations" || line == "Mappings" ||
         parse_labels(line);
}

OpenedInput open_raw(const OpenRequest& request) {
  std::vector<std::pair<std::string_view, std::string_view>> types;
  std::string_view default_type;
  for (std::string_view rest = types_line(request.head.lines()); !rest.empty();) {
    // A type's name may hold spaces, and runs to its slash.
    const std::string_view name = trim(take_until(rest, '/'));
    std::string_view unit = rest.empty() || is_blank(rest.front()) ? "" : take_word(rest);
    if (consume_suffix(unit, "[dflt]")) default_type = name;
    types.emplace_back(name, unit);
  }
  if (types.empty())
    request.fail("no samples were found: the line 'Samples:' or the types under it are missing");

  const Lines& lines = request.head.lines();
  TypedContents typed =
      typed_contents(request, "pprof -raw", types, default_type, negative_types_in(lines, types.size()));
  std::string_view period_name = setting_in(lines, "PeriodType:");
  const std::string_view period_unit = take_last_word(period_name);
  apply_period({std::string(period_name), std::string(period_unit),
                parse_integer<std::uint64_t>(setting_in(lines, "Period:")).value_or(0)},
               typed.contents.sources[0]);
  add_baseline(typed.signs, typed.contents);
  return {typed.contents, std::make_unique<RawReader>(request, typed)};
}

}  // namespace stackpipe::pprof
