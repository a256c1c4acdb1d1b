#include <fmt/core.h>

#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/model/prefix_tree.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/pprof/forms.hpp"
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

/// Takes `12:` off a line of the Locations or the Mappings.
std::optional<std::uint64_t> take_number(std::string_view& line) {
  std::string_view rest = line;
  std::string_view word = take_word(rest);
  const auto number = consume_suffix(word, ":") ? parse_integer<std::uint64_t>(word) : std::nullopt;
  if (!number || !trim_left(rest).starts_with("0x")) return std::nullopt;
  line = rest;
  return number;
}

/// The samples come before the locations that they refer to. They wait, added up by stack and labels, so
/// memory follows the distinct stacks.
class RawReader final : public StreamReader {
 public:
  RawReader(const OpenRequest& request, std::vector<Column> columns, const Contents& contents)
      : name_(request.name),
        symbols_(request.symbols),
        thread_(symbols_.intern(ThreadText{})),
        columns_(std::move(columns)),
        metric_count_(contents.metrics.size()),
        counts_records_(contents.sources[0].counting == Counting::records) {}

  void read(ByteSource& input, Batch& out) override {
    for_each_piece(input, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = trim_left(lines[i]);
        if (line.empty() || take_line(line, first + i) || is_blank_or_comment(line)) continue;
        if (lines.may_be_cut(i)) {
          out.cut_off(first + i, line);
          if (section_ == Section::locations && location_ != nullptr) location_->is_whole = false;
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
  enum class Place : std::uint32_t {};

  struct Sum {
    Path path;
    LabelsId labels;
    std::uint64_t line;
    Values values;
  };

  struct Location {
    std::string address;
    std::uint64_t mapping = 0;
    std::vector<std::string> functions;  ///< The innermost first.
    bool is_whole = false;
    std::vector<FrameId> frames;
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
    if (section_ == Section::locations) return take_location(line);
    if (section_ == Section::mappings) return take_mapping(line);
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
      path = paths_.child(path, place_of(*number));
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

  Place place_of(std::uint64_t number) {
    const auto [entry, is_new] = places_.try_emplace(number, id_at<Place>(locations_.size()));
    if (is_new) locations_.emplace_back();
    return entry->second;
  }

  /// `id: address [M=mapping] [[F]] [function]`, and a line for each function that the first is inlined in.
  bool take_location(std::string_view line) {
    if (const auto number = take_number(line)) {
      location_ = &locations_[index_of(place_of(*number))];
      *location_ = {};
      location_->address = take_word(line);
      location_->is_whole = true;
      if (line = trim_left(line); consume_prefix(line, "M="))
        location_->mapping = parse_integer<std::uint64_t>(take_word(line)).value_or(0);
      line = trim_left(line);
      consume_prefix(line, "[F]");
      if (line.empty()) return true;
    }
    const std::size_t start_line = line.rfind(" s=");
    if (location_ == nullptr || (start_line == npos && trim(line) != "??")) return false;
    location_->functions.emplace_back(trim(line.substr(0, start_line)));
    return true;
  }

  /// `id: start/limit/offset file build-id [FN]`, where the last three may be empty.
  bool take_mapping(std::string_view line) {
    const auto number = take_number(line);
    if (!number) return false;
    take_word(line);
    const auto drop_last_word_if = [&](auto test) {
      if (std::string_view rest = line; test(take_last_word(rest))) line = rest;
    };
    drop_last_word_if([](std::string_view word) {
      return word.ends_with(']') && word.find_first_not_of("[]FNLI") == npos;
    });
    drop_last_word_if([](std::string_view word) { return word.size() >= 8 && is_hex(word); });
    modules_[*number] = trim(line);
    return true;
  }

  void name_frames(Location& location) {
    const std::string& module = modules_[location.mapping];
    for (auto function = location.functions.rbegin(); function != location.functions.rend(); ++function) {
      std::string_view text = *function;
      FrameText frame{.name = {}, .module = module, .inlined = !location.frames.empty()};
      take_source_place(text, frame);
      frame.name = text;
      if (!text.empty() && !text.starts_with(":0") && text != "??")
        location.frames.push_back(symbols_.intern(frame));
    }
    if (!location.frames.empty()) return;
    const std::string name = module.empty() ? location.address : fmt::format("[{}]", base_name(module));
    location.frames.push_back(symbols_.intern(FrameText{name, module}));
  }

  void hand_over(Batch& out) {
    for (Location& location : locations_) {
      if (location.is_whole) name_frames(location);
    }
    std::vector<Place> places;
    std::vector<FrameId> frames;
    for (const Sum& sum : sums_) {
      paths_.path(sum.path, places);
      frames.clear();
      const bool is_whole = std::all_of(places.begin(), places.end(), [&](Place place) {
        const Location& location = locations_[index_of(place)];
        frames.insert(frames.end(), location.frames.begin(), location.frames.end());
        return location.is_whole;
      });
      if (is_whole) {
        out.add({.line = sum.line, .thread = thread_, .labels = sum.labels}, frames,
                {sum.values.data(), sum.values.size()});
      } else {
        out.skip(sum.line, "a location of this sample is not listed; is the file cut off?", "");
      }
    }
  }

  std::string name_;
  Symbols& symbols_;
  ThreadId thread_;
  std::vector<Column> columns_;
  std::size_t metric_count_;
  bool counts_records_;

  Section section_ = Section::preamble;
  std::optional<Sum> sample_;
  Labels labels_;
  PrefixTree<Path, Place> paths_;
  std::vector<Sum> sums_;
  std::map<std::pair<Path, LabelsId>, std::size_t> sum_numbers_;
  std::unordered_map<std::uint64_t, Place> places_;
  std::deque<Location> locations_;
  Location* location_ = nullptr;
  std::map<std::uint64_t, std::string> modules_;
};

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

  const auto [contents, columns] = typed_contents(request, "pprof -raw", types, default_type);
  return {contents, std::make_unique<RawReader>(request, columns, contents)};
}

}  // namespace stackpipe::pprof
