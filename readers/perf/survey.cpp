#include "readers/perf/survey.hpp"

#include <tuple>

#include "readers/perf/line.hpp"

namespace stackpipe::perf {
namespace {

/// The relevant lines, grouped by a first pass that runs before the layout is known.
struct Sorting {
  std::vector<std::string_view> frame_lines;
  std::vector<std::string_view> other_lines;
  std::vector<std::string_view> lines_before_frames;
  std::size_t tabbed_frames = 0;
  std::size_t deepest_chain = 0;
  std::size_t frames_with_modules = 0;
  std::size_t frames_after_frames = 0;
  std::size_t frames_after_blanks = 0;
  std::size_t inner_blanks = 0;
  std::size_t timed_lines = 0;
  bool has_perf_comments = false;
};

class LineSorter {
 public:
  explicit LineSorter(const Layout& guess) : guess_(guess) {}

  void add(std::string_view text) {
    if (text.empty()) {
      after_blank_ = last_ != Last::nothing;
      return;
    }
    const bool follows_blank = std::exchange(after_blank_, false);
    if (follows_blank) ++sorted_.inner_blanks;
    const Line line = classify(text, guess_);
    const auto* header = std::get_if<Header>(&line);
    if (const auto* frame = std::get_if<FrameLine>(&line)) {
      add_frame(text, *frame, follows_blank);
    } else if ((header != nullptr && header->is_side_band) || text.starts_with("# perf version") ||
               text.starts_with("# event : name")) {
      sorted_.has_perf_comments = true;
    } else if (header != nullptr || std::holds_alternative<MalformedLine>(line)) {
      if (header != nullptr) ++sorted_.timed_lines;
      sorted_.other_lines.push_back(text);
      last_ = Last::other;
    }
  }

  Sorting finish() { return std::move(sorted_); }

 private:
  enum class Last { nothing, frame, other };

  void add_frame(std::string_view text, const FrameLine& frame, bool follows_blank) {
    sorted_.frame_lines.push_back(text);
    if (text.front() == '\t') ++sorted_.tabbed_frames;
    depth_ = last_ == Last::frame && !follows_blank ? depth_ + 1 : 1;
    sorted_.deepest_chain = std::max(sorted_.deepest_chain, depth_);
    if (!frame.module.empty()) ++sorted_.frames_with_modules;
    if (last_ == Last::frame) ++(follows_blank ? sorted_.frames_after_blanks : sorted_.frames_after_frames);
    if (last_ == Last::other) sorted_.lines_before_frames.push_back(sorted_.other_lines.back());
    last_ = Last::frame;
  }

  Layout guess_;
  Sorting sorted_;
  Last last_ = Last::nothing;
  std::size_t depth_ = 0;
  bool after_blank_ = false;
};

/// Groups the lines, and sets `has_time` and `least_time_decimals` in `layout`.
Sorting sort_lines(const Lines& lines, std::size_t count, Layout& layout) {
  Layout guess{.has_time = true, .has_callchains = true, .frames_have_tabs = false};
  for (std::size_t i = 0; i < count && !guess.frames_have_tabs; ++i) {
    guess.frames_have_tabs = lines[i].starts_with('\t') && parse_frame(lines[i], {});
  }
  const auto sort = [&] {
    LineSorter sorter(guess);
    for (std::size_t i = 0; i < count; ++i) sorter.add(lines[i]);
    return sorter.finish();
  };
  Sorting sorted = sort();
  layout.has_time = sorted.timed_lines > 0;
  if (layout.has_time) return sorted;
  guess.least_time_decimals = 1;
  Sorting coarse = sort();
  layout.has_time = 2 * coarse.timed_lines > coarse.other_lines.size();
  if (!layout.has_time) return sorted;
  layout.least_time_decimals = 1;
  return coarse;
}

std::vector<Header> headers_among(const std::vector<std::string_view>& lines, const Layout& layout) {
  std::vector<Header> headers;
  for (const std::string_view line : lines) {
    if (const auto header = parse_header(line, layout); header && !header->is_side_band)
      headers.push_back(*header);
  }
  return headers;
}

void settle_fields(const std::vector<std::string_view>& lines, Layout& layout) {
  if (layout.has_time) {
    layout.has_event =
        holds_for_most(headers_among(lines, layout), [](const Header& h) { return !h.event.empty(); });
  } else {
    layout.has_event = true;
    layout.has_event = 2 * headers_among(lines, layout).size() > lines.size();
  }
  const std::vector<Header> headers = headers_among(lines, layout);
  const auto with_id = std::ranges::count_if(headers, [](const Header& h) { return h.tid != unknown_id; });
  // Only padding tells a short id from the end of a name such as `pool 2`, and a file may have lost it.
  const bool is_squeezed = layout.has_time && std::none_of(lines.begin(), lines.end(),
                                                           [](auto line) { return contains(line, "  "); });
  const bool has_id = 4 * with_id >= 3 * std::ssize(headers) &&
                      (is_squeezed || std::ranges::any_of(headers, &Header::id_is_in_its_column));
  layout.may_have_cpu = holds_for_most(headers, [](const Header& h) { return h.cpu.has_value(); }) || has_id;
  layout.id = has_id ? Layout::Id::present : Layout::Id::absent;
}

}  // namespace

Survey survey(const Lines& lines, std::size_t most_lines) {
  const std::size_t count = std::min(lines.size(), most_lines);
  Survey found;
  Layout& layout = found.layout;
  Sorting sorted = sort_lines(lines, count, layout);
  layout.frames_have_tabs = sorted.tabbed_frames == sorted.frame_lines.size();
  layout.has_callchains = sorted.tabbed_frames > 0 ||
                          (!sorted.frame_lines.empty() && (layout.has_time || sorted.inner_blanks > 0));
  if (!layout.has_callchains) {
    // The lines that looked like frames are headers that start with a number.
    sorted.other_lines.insert(sorted.other_lines.end(), sorted.frame_lines.begin(), sorted.frame_lines.end());
    sorted.frame_lines.clear();
  }
  layout.has_modules = 2 * sorted.frames_with_modules > sorted.frame_lines.size();
  // A title above the samples must not count as a header.
  layout.has_headers = !layout.has_callchains || layout.has_time ||
                       sorted.lines_before_frames.size() > sorted.frames_after_blanks ||
                       (sorted.frames_after_frames == 0 && sorted.lines_before_frames.size() > 1);
  layout.is_double_spaced =
      layout.has_headers && sorted.frames_after_frames == 0 && sorted.frames_after_blanks > 0;
  layout.closes_callchains = sorted.inner_blanks > 0 || sorted.lines_before_frames.size() < 2;
  settle_fields(layout.has_callchains && !layout.has_time ? sorted.lines_before_frames : sorted.other_lines,
                layout);

  for (std::size_t i = 0; i < count; ++i) {
    if (lines[i].empty() || (layout.has_callchains && lines[i].front() == '\t')) continue;
    const Line line = classify(lines[i], layout);
    if (const auto* header = std::get_if<Header>(&line); header && !header->is_side_band)
      found.samples.push_back(*header);
  }
  if (!layout.has_callchains) {
    layout.has_modules =
        holds_for_most(found.samples, [](const Header& h) { return frame_in_tail(h.tail).ends_with(')'); });
  }
  found.likeness = likeness_of({layout, found.samples, sorted.frame_lines, sorted.other_lines.size(),
                                sorted.lines_before_frames.size(), sorted.has_perf_comments});
  found.deepest_chain = sorted.deepest_chain;
  return found;
}

Time median_gap(const std::vector<Header>& samples) {
  using Thread = std::tuple<std::int64_t, std::int64_t, std::string_view>;
  std::vector<std::pair<Thread, Time>> moments;
  for (const Header& sample : samples) {
    if (sample.time && sample.has_usable_time())
      moments.push_back(
          {{sample.pid, sample.tid, sample.tid == unknown_id ? sample.comm : ""}, *sample.time});
  }
  std::sort(moments.begin(), moments.end());
  std::vector<Time> gaps;
  for (std::size_t i = 1; i < moments.size(); ++i) {
    const Time gap = moments[i].second - moments[i - 1].second;
    if (moments[i].first == moments[i - 1].first && gap > 0) gaps.push_back(gap);
  }
  std::sort(gaps.begin(), gaps.end());
  return gaps.empty() ? 0 : gaps[(gaps.size() - 1) / 2];
}

Time declared_period(const Lines& lines, std::string_view event) {
  for (std::size_t i = 0; i < lines.size() && is_blank_or_comment(lines[i]); ++i) {
    std::string_view line = lines[i];
    if (!consume_prefix(line, "# event : name = ")) continue;
    const std::string_view name = line.substr(0, line.find(", "));
    constexpr std::string_view rate_key = "sample_freq } = ";
    const std::size_t rate_at = line.find(rate_key);
    if ((!event.empty() && plain_event_name(name) != plain_event_name(event)) || rate_at == npos) continue;
    std::string_view rest = line.substr(rate_at + rate_key.size());
    const std::int64_t rate = parse_integer<std::uint32_t>(take_until(rest, ',')).value_or(0);
    const bool is_frequency = contains(rest, " freq = 1");
    // Only events that occur continuously are sampled at the requested frequency.
    const bool ticks = is_clock_event(name) || plain_event_name(name).ends_with("cycles");
    if (rate > 0 && is_frequency && ticks) return billion / rate;
    return is_clock_event(name) ? rate : 0;
  }
  return 0;
}

bool is_clock_event(std::string_view event) {
  const std::string_view name = plain_event_name(event);
  return name == "cpu-clock" || name == "task-clock";
}

}  // namespace stackpipe::perf
