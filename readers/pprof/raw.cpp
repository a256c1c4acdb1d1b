#include <fmt/core.h>

#include <map>
#include <utility>

#include "core/model/prefix_tree.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/pprof/raw_locations.hpp"
#include "readers/pprof/report_text.hpp"

namespace stackpipe::pprof {
namespace {

/// `key:[value] other:[two words]`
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

/// The samples come before the locations that they refer to. They wait, added up by stack and labels, so
/// memory follows the distinct stacks.
class RawReader final : public StreamReader {
 public:
  RawReader(const OpenRequest& request, std::vector<Column> columns, const Contents& contents)
      : name_(request.name),
        symbols_(request.symbols),
        limits_(request.limits),
        thread_(symbols_.intern(ThreadText{})),
        columns_(std::move(columns)),
        metric_count_(contents.metrics.size()),
        period_(contents.sources[0].period),
        counts_records_(contents.sources[0].counting == Counting::records) {}

  void read(ByteSource& input, Batch& out) override {
    for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = trim_left(lines[i]);
        if (line.empty() || take_line(line, first + i) || is_blank_or_comment(line)) continue;
        if (lines.may_be_cut(i)) {
          out.cut_off(first + i, line);
          if (section_ == Section::locations) locations_.doubt_last_location();
        } else {
          out.skip(first + i, complaint(), line);
        }
      }
    });
    end_sample();
    hand_over(out);
  }

 private:
  enum class Section { preamble, types, samples, locations, mappings };
  enum class Path : std::uint32_t {};
  using Place = RawLocations::Place;

  struct Sum {
    Path path;
    LabelsId labels;
    std::uint64_t line;
    Values values;
  };

  [[nodiscard]] std::string_view complaint() const {
    if (section_ == Section::samples) return "neither a sample, with no value below 0, nor its labels";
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
    Values values(metric_count_);
    if (counts_records_) values[0] = Value::whole(1);
    for (const Column& column : columns_) {
      const auto amount = parse_integer<std::uint64_t>(take_word(amounts));
      if (!amount) return false;
      values[column.metric] += column.value_of(*amount);
    }
    if (!trim(amounts).empty()) return false;
    Path path{};
    while (!trim(line).empty()) {
      const auto number = parse_integer<std::uint64_t>(take_last_word(line));
      if (!number) return false;
      path = paths_.child(path, locations_.place_of(*number));
    }
    sample_ = Sum{path, LabelsId::none, index, values};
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
    const auto [entry, is_new] = sum_numbers_.try_emplace({sample_->path, sample_->labels}, sums_.size());
    if (is_new) sums_.push_back(*sample_);
    for (std::size_t i = 0; !is_new && i < metric_count_; ++i)
      sums_[entry->second].values[i] += sample_->values[i];
    sample_.reset();
  }

  void hand_over(Batch& out) {
    locations_.finish(symbols_);
    std::vector<Place> places;
    std::vector<FrameId> frames;
    for (const Sum& sum : sums_) {
      paths_.path(sum.path, places);
      frames.clear();
      const bool is_whole = std::all_of(places.begin(), places.end(),
                                        [&](Place place) { return locations_.append_frames(place, frames); });
      if (is_whole) {
        out.add({.line = sum.line, .period = period_, .thread = thread_, .labels = sum.labels}, frames,
                {sum.values.data(), sum.values.size()});
      } else {
        out.skip(sum.line, "a location of this sample is not listed; is the file cut off?", "");
      }
    }
  }

  std::string name_;
  Symbols& symbols_;
  Limits limits_;
  ThreadId thread_;
  std::vector<Column> columns_;
  std::size_t metric_count_;
  Time period_;
  bool counts_records_;

  Section section_ = Section::preamble;
  std::optional<Sum> sample_;
  Labels labels_;
  PrefixTree<Path, Place> paths_{limits_.stacks};
  std::vector<Sum> sums_;
  std::map<std::pair<Path, LabelsId>, std::size_t> sum_numbers_;
  RawLocations locations_{limits_.names};
};

/// The last word of the preamble's line that starts with `key`.
std::string_view setting_in(const Lines& lines, std::string_view key) {
  for (std::size_t i = 0; i < lines.size() && trim_left(lines[i]) != "Samples:"; ++i) {
    if (std::string_view line = trim_left(lines[i]); consume_prefix(line, key)) return take_last_word(line);
  }
  return {};
}

/// `samples/count cpu/nanoseconds[dflt]`, under `Samples:`.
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

  auto [contents, columns] = typed_contents(request, "pprof -raw", types, default_type);
  const Lines& lines = request.head.lines();
  apply_period(parse_integer<std::uint64_t>(setting_in(lines, "Period:")).value_or(0),
               setting_in(lines, "PeriodType:"), contents.sources[0]);
  return {contents, std::make_unique<RawReader>(request, columns, contents)};
}

}  // namespace stackpipe::pprof
