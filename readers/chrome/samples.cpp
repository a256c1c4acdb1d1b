#include <memory>
#include <string>
#include <string_view>

#include "core/text/strings.hpp"
#include "readers/chrome/events.hpp"
#include "readers/chrome/profile_events.hpp"
#include "readers/chrome/reader.hpp"
#include "readers/chrome/sample_list.hpp"
#include "readers/json/records.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::chrome {
namespace {

class SampleReader final : public StreamReader {
 public:
  SampleReader(const OpenRequest& request, bool is_bare_array)
      : name_(request.name),
        limits_(request.limits),
        is_bare_array_(is_bare_array),
        held_(limits_),
        threads_(request.symbols),
        output_(request, threads_),
        profiles_(request, threads_, output_, held_),
        list_(request.symbols, threads_, output_, held_) {}

  void read(ByteSource& input, Batch& out) override {
    is_bare_array_ ? read_array(input, out) : read_object(input, out);
    profiles_.hand_over(out);
    list_.hand_over(out);
    if (!has_samples_) out.tally({counter("chrome.no_samples")});
  }

 private:
  /// A bare array may lack its closing bracket.
  void read_array(ByteSource& input, Batch& out) {
    const auto on_invalid = [&](std::string_view text, const std::string& complaint, std::uint64_t line) {
      if (contains(text, "Profile")) output_.fail(line, "an event of a profile is " + complaint);
    };
    read_json_records(
        input, {.mark = R"("ph")", .on_invalid = on_invalid}, limits_, out,
        [&](const JsonValue& event, std::string_view, std::uint64_t line) { take_event(event, line, out); });
  }

  void read_object(ByteSource& input, Batch& out) {
    JsonStream json(limits_);
    bool has_events = false;
    json.on_value("traceEvents[]", [&](const JsonValue& event) {
      out.count_lines(1);
      take_event(event, json.line(), out);
    });
    json.on_close("traceEvents", [&] { has_events = true; });
    json.on_value("samples[]", [&](const JsonValue& sample) {
      has_samples_ = true;
      list_.take_sample(sample, json.line(), out);
    });
    json.on_value("stackFrames", [&](const JsonValue& frames) { list_.take_frames(frames, json.line()); });
    json.read(input, name_);
    if (!has_events) output_.fail(0, "to read samples, traceEvents must be a member of the outermost object");
  }

  void take_event(const JsonValue& event, std::uint64_t line, Batch& out) {
    const std::string_view phase = text_in(&event, "ph");
    if (const ProfilePart part = profile_part(event); part != ProfilePart::none) {
      has_samples_ = has_samples_ || count_samples(event) > 0;
      profiles_.take(event, part, line);
    } else if (phase == "M") {
      threads_.take_metadata(event);
    } else if (!phase.empty()) {
      out.tally(
          {call_phase(event) != '\0' ? counter("chrome.unread_slices") : counter("chrome.other_event")});
    } else if (!is_filler(event)) {
      out.skip(line, "an event needs a 'ph'", "");
    }
  }

  std::string name_;
  Limits limits_;
  bool is_bare_array_;
  bool has_samples_ = false;
  HeldBytes held_;
  Threads threads_;
  SampleOutput output_;
  ProfileEvents profiles_;
  SampleList list_;
};

}  // namespace

OpenedInput open_samples(const OpenRequest& request, std::size_t offset) {
  return {v8::paced_contents("chrome", request.name), std::make_unique<SampleReader>(request, offset == 0)};
}

}  // namespace stackpipe::chrome
