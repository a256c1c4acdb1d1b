#include <algorithm>

#include "readers/perf/line.hpp"
#include "readers/perf/survey.hpp"

namespace stackpipe::perf {
namespace {

constexpr std::size_t column_width = 16;

bool names_a_module(std::string_view text) {
  const auto frame = parse_frame(text, {});
  return frame && (frame->is_inlined || frame->module.starts_with('/') || frame->module.starts_with('['));
}

/// perf pads an address with blanks, never with zeros, and puts one blank after it.
bool starts_with_address(std::string_view text) {
  const std::string_view address = take_word(text);
  const bool is_a_word = address.size() < 6 && address.find_first_of("0123456789") == npos;
  return address.size() >= 3 && is_hex(address) && address[0] != '0' && !is_a_word && !text.starts_with("  ");
}

bool is_typical_frame(std::string_view line) {
  if (names_a_module(line)) return true;
  std::string_view rest = line;
  take_word(rest);
  const std::size_t address_end = line.size() - rest.size();
  if (line.front() == '\t' && address_end == 1 + column_width && line[1] != '0') return true;
  // An editor may have turned the tab into blanks, or squeezed them.
  return starts_with_address(line) && (address_end > column_width || contains(rest, "+0x"));
}

/// Without a call chain, perf right-aligns the thread's name.
bool is_in_columns(const Header& header) {
  std::string_view comm = header.comm;
  // The flags of `-F misc` are parsed as the end of the thread name, unless an id separates the two.
  if (std::string_view rest = comm; take_last_word(rest).find_first_not_of("KUHGgMESp") == npos &&
                                    header.tid == unknown_id &&
                                    (rest.empty() || rest.size() + 2 == comm.size()))
    comm = rest;
  if (comm.empty() || !header.guest.empty()) return true;
  return static_cast<std::size_t>(comm.end() - header.thread_text.begin()) == column_width;
}

bool ends_in_typical_frame(const Header& header) {
  const std::string_view frame = frame_in_tail(header.tail);
  if (frame.empty()) return false;
  // A table of symbols has the address in the first column, where perf has a blank.
  const bool is_indented = frame.data() != header.thread_text.data();
  return names_a_module(frame) || (is_indented && is_in_columns(header) && starts_with_address(frame));
}

/// Only a tracepoint, whose name has two parts, has a payload.
bool has_typical_event(const Header& header) {
  const bool is_complete = trim(header.tail).empty() || contains(header.event, ":") || header.period;
  return !header.event.empty() && is_complete && header.comm.size() < column_width;
}

/// An address alone could as well be a count, unless some have hex letters.
bool has_more_than_numbers(const Header& header) { return !is_digits(frame_in_tail(header.tail)); }

Likeness likeness_with_times(const Findings& found) {
  const Layout& layout = found.layout;
  const bool has_exact_times = layout.least_time_decimals > 1;
  const bool has_chains =
      layout.has_callchains && (holds_for_most(found.frame_lines, is_typical_frame) ||
                                (layout.frames_have_tabs && (layout.has_event || has_exact_times)));
  if (has_chains || holds_for_most(found.samples, ends_in_typical_frame)) return Likeness::certain;
  if (holds_for_most(found.samples, has_typical_event))
    return has_exact_times ? Likeness::certain : Likeness::possible;
  const auto is_typical = [](const Header& header) {
    return is_in_columns(header) && (!header.comm.empty() || header.id_is_in_its_column || header.cpu ||
                                     header.period_is_in_its_column || trim(header.tail).empty());
  };
  return has_exact_times && holds_for_most(found.samples, is_typical) ? Likeness::likely
                                                                      : Likeness::ambiguous;
}

Likeness likeness_without_times(const Findings& found) {
  const Layout& layout = found.layout;
  if (layout.has_callchains) {
    const bool are_most_lines = 2 * (found.frame_lines.size() + found.lines_before_frames) >
                                found.frame_lines.size() + found.other_lines;
    return are_most_lines && holds_for_most(found.frame_lines, is_typical_frame) ? Likeness::likely
                                                                                 : Likeness::ambiguous;
  }
  if (holds_for_most(found.samples, ends_in_typical_frame))
    return std::ranges::any_of(found.samples, has_more_than_numbers) ? Likeness::likely : Likeness::ambiguous;
  if (layout.has_event && layout.id == Layout::Id::present) {
    const auto is_typical = [](const Header& header) {
      return is_in_columns(header) && has_typical_event(header);
    };
    return holds_for_most(found.samples, is_typical) ? Likeness::likely : Likeness::ambiguous;
  }
  const auto has_frame = [](const Header& header) { return !frame_in_tail(header.tail).empty(); };
  return holds_for_most(found.samples, has_frame) ? Likeness::ambiguous : Likeness::none;
}

}  // namespace

Likeness likeness_of(const Findings& found) {
  if (found.has_perf_comments && found.other_lines == 0) return Likeness::certain;
  const std::size_t frames = found.frame_lines.size();
  if (2 * (found.samples.size() + frames) <= found.other_lines + frames)
    return found.layout.has_time && !found.samples.empty() ? Likeness::ambiguous : Likeness::none;
  return found.layout.has_time ? likeness_with_times(found) : likeness_without_times(found);
}

}  // namespace stackpipe::perf
