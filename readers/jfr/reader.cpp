#include "core/io/input.hpp"
#include "readers/builtin.hpp"
#include "readers/jfr/chunk.hpp"
#include "readers/jfr/forms.hpp"

namespace stackpipe::jfr {
namespace {

bool prepare_input(const RawInput& raw) {
  if (raw.input.bytes().peek(magic.size()) != magic) return false;
  raw.input.keep_bytes();
  return true;
}

Likeness sniff(const Head& head) {
  return head.text().starts_with(magic) ? Likeness::certain : sniff_text(head);
}

OpenedInput open(const OpenRequest& request) {
  return request.head.text().starts_with(magic) ? open_recording(request) : open_text(request);
}

}  // namespace
}  // namespace stackpipe::jfr

stackpipe::ReaderType stackpipe::jfr_reader() {
  return {
      .about =
          {.name = "jfr",
           .summary = "A Java Flight Recorder file of the JDK or async-profiler, or the text of 'jfr print'",
           .example = "jfr: app.jfr",
           .options =
               {{.name = "event",
                 .help =
                     "The one type of event to read. Without it, jdk.ExecutionSample is the default metric."},
                frequency_option(),
                max_gap_option()}},
      .sniff = jfr::sniff,
      .open = jfr::open,
      .prepare_input = jfr::prepare_input,
      .sample =
          "jdk.ExecutionSample {\n  startTime = 12:30:05.478\n  sampledThread = \"main\" (javaThreadId = "
          "1)\n  state = \"STATE_RUNNABLE\"\n"
          "  stackTrace = [\n    Cart.total(int) line: 9\n    Cart.main(String[]) line: 17\n  ]\n}\n"};
}
