#include <array>

#include "core/io/input.hpp"
#include "readers/builtin.hpp"
#include "readers/pprof/differences.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/shared/address_frames.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::pprof {
namespace {

struct Form {
  bool (*marks)(std::string_view line);
  bool (*fits)(std::string_view line);
  OpenedInput (*open)(const OpenRequest& request);
};

constexpr std::array<Form, 4> forms{{{marks_traces, fits_traces, open_traces},
                                     {marks_raw, fits_raw, open_raw},
                                     {marks_top, fits_top, open_top},
                                     {marks_debug, fits_debug, open_debug}}};

const Form* form_of(const Head& head) {
  constexpr std::size_t longest_preamble = 200;
  // The legacy Java form has the title of a contention profile, and another grammar.
  if (head.lines().size() > 1 && head.lines()[1] == "format = java") return nullptr;
  for (std::size_t i = 0; i < std::min(head.lines().size(), longest_preamble); ++i) {
    for (const Form& form : forms) {
      if (form.marks(trim_left(head.lines()[i]))) return &form;
    }
  }
  return nullptr;
}

Likeness sniff(const Head& head) {
  if (is_binary_profile(head.text())) return Likeness::certain;
  const Form* const form = form_of(head);
  if (form == nullptr) return Likeness::none;
  return weigh_lines(head,
                     [&](std::string_view line) { return form->marks(trim_left(line)) || form->fits(line); })
      .likeness();
}

OpenedInput open(const OpenRequest& request) {
  if (is_binary_profile(request.head.text())) return open_binary(request);
  const Form* const form = form_of(request.head);
  if (form == nullptr)
    request.fail(
        "this is no binary pprof profile, nor the text of pprof -traces, -raw or -top, nor a Go profile with "
        "debug=1");
  return form->open(request);
}

bool prepare_input(const RawInput& raw) {
  if (!is_binary_profile(raw.input.bytes().peek(1 << 20))) return false;
  raw.input.keep_bytes();
  return true;
}

}  // namespace
}  // namespace stackpipe::pprof

stackpipe::ReaderType stackpipe::pprof_reader() {
  return {.about = {.name = "pprof",
                    .summary =
                        "pprof's protobuf, the text of its -raw, -traces and -top, and Go's debug=1 profiles",
                    .example = "pprof: heap.pb.gz",
                    .options = {pprof::negative_option(), symbol_path_option(), inline_option()}},
          .sniff = pprof::sniff,
          .open = pprof::open,
          .prepare_input = pprof::prepare_input,
          .sample =
              "goroutine profile: total 3\n2 @ 0x4a1 0x3f0\n#\t0x4a0\tmain.serve+0x10\t/app/main.go:21\n"
              "#\t0x3ef\tmain.main+0x20\t/app/main.go:9\n\n1 @ "
              "0x3f8\n#\t0x3f7\tmain.main+0x28\t/app/main.go:11\n\n",
          .may_hold_baseline = true,
          .is_own_output = [](Head& head) {
            return contains(head.whole(), ", pipeline hash ") ? Likeness::certain : Likeness::none;
          }};
}
