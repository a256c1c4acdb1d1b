#include "readers/chrome/reader.hpp"

#include <algorithm>
#include <string_view>

#include "core/text/strings.hpp"
#include "readers/builtin.hpp"
#include "readers/chrome/events.hpp"
#include "readers/json/array_splitter.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/evidence.hpp"
#include "readers/v8/call_frame.hpp"

namespace stackpipe::chrome {
namespace {

/// Skips leading white space and comment lines.
std::string_view after_space(std::string_view text) {
  for (;; take_until(text, '\n')) {
    text = skip_json_space(text);
    if (!text.starts_with('#')) return text;
  }
}

/// Returns the offset of the array of events: 0 for a bare array, or npos if `text` does not show it.
std::size_t events_offset(std::string_view text) {
  if (after_space(text).starts_with('[')) return 0;
  constexpr std::string_view key = R"("traceEvents")";
  for (std::size_t at = after_space(text).starts_with('{') ? text.find(key) : npos; at != npos;
       at = text.find(key, at + 1)) {
    std::string_view rest = after_space(text.substr(at + key.size()));
    if (consume_prefix(rest, ":") && after_space(rest).starts_with('['))
      return text.size() - after_space(rest).size();
  }
  return npos;
}

Likeness sniff(const Head& head) {
  const std::size_t offset = events_offset(head.text());
  if (offset == npos) return Likeness::none;
  Evidence evidence;
  JsonParser parser;
  ArraySplitter splitter(
      [&](std::string_view item, std::uint64_t /*line*/) {
        const JsonValue* const event = parser.parse(item);
        // A broken event, or the empty filler at the end, is no evidence either way.
        if (event != nullptr && (event->extent > 1 || event->kind != JsonValue::Kind::object))
          evidence.add(text_in(event, "ph").size() == 1);
      },
      ArraySplitter::Stop::at_close);
  constexpr std::size_t step = 1 << 12;
  for (std::size_t at = offset; at < head.text().size() && evidence.fitting + evidence.others < 100;
       at += step)
    splitter.feed(head.text().substr(at, step));
  return offset > 0 && evidence.others == 0 ? Likeness::certain : evidence.likeness();
}

/// Returns whether the trace has samples. They may come last, so the head grows to find them, unless it shows
/// slices and no sign of a JavaScript engine: other tracers' files are often too large for memory.
bool has_samples(const OpenRequest& request, std::size_t offset) {
  Head& head = request.head;
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(head.text(), word); });
  };
  const bool may_run_javascript = mentions({"disabled-by-default-", "devtools.timeline", R"("DevTools")",
                                            R"("v8)", R"("ProfileChunk")", R"("CpuProfile")", R"("sf")"});
  bool has_slices = false;
  bool has_profile = false;
  JsonParser parser(request.limits);
  ArraySplitter splitter(
      [&](std::string_view item, std::uint64_t /*line*/) {
        if (has_slices && !contains(item, "cpuProfile")) return;
        const JsonValue* const event = parser.parse(item);
        if (event == nullptr) return;
        has_slices = has_slices || call_phase(*event) != '\0';
        has_profile = has_profile || count_samples(*event) > 0;
      },
      offset > 0 ? ArraySplitter::Stop::at_close : ArraySplitter::Stop::never);
  constexpr std::size_t step = 1 << 12;
  try {
    for (std::size_t at = offset;
         !has_profile && (may_run_javascript || !has_slices) && (at < head.text().size() || head.grow());) {
      const std::string_view piece = head.text().substr(at, step);
      splitter.feed(piece);
      at += piece.size();
    }
  } catch (const LimitError&) {
    // The slice reader holds one event at a time, so it may fit the limit. If not, it reports the place.
    return false;
  }
  return has_profile || (mentions({R"("sf")"}) && first_json_value(head.text(), {"samples[].sf"}));
}

OpenedInput open(const OpenRequest& request) {
  while (events_offset(request.head.text()) == npos) {
    if (!request.head.grow())
      request.fail("this is neither an array of trace events nor an object with traceEvents");
  }
  const std::size_t offset = events_offset(request.head.text());
  const bool reads_samples = request.options.is_given("read") ? request.options.text("read") == "samples"
                                                              : has_samples(request, offset);
  return reads_samples ? open_samples(request, offset) : open_slices(request, offset);
}

}  // namespace
}  // namespace stackpipe::chrome

stackpipe::ReaderType stackpipe::chrome_reader() {
  std::vector<OptionSpec> options = v8::source_map_options();
  options.insert(options.begin(), {.name = "read",
                                   .type = OptionType::choice,
                                   .help = "What to read of a trace: its B, E and X events, or its CPU "
                                           "samples. By default the samples, if it has any.",
                                   .choices = {"slices", "samples"}});
  return {
      .about = {.name = "chrome",
                .summary =
                    "The slices or samples in Trace Event JSON, as from Chrome, Node or clang -ftime-trace",
                .example = "chrome: trace.json",
                .options = options},
      .sniff = chrome::sniff,
      .open = chrome::open,
      .sample = R"([{"ph": "X", "name": "main", "pid": 1, "tid": 1, "ts": 0, "dur": 50},
 {"ph": "X", "name": "parse", "pid": 1, "tid": 1, "ts": 10,  "dur": 30}]
)",
      .is_own_output =
          own_outputs_start_with(R"({"displayTimeUnit":"ms","otherData":{"version":"stackpipe )")};
}
