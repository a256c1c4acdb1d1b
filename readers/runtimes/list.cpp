#include <string_view>

#include "core/text/pattern.hpp"
#include "readers/builtin.hpp"
#include "readers/runtimes/counters.hpp"
#include "readers/runtimes/readers.hpp"

namespace stackpipe::runtimes {
namespace {

using namespace std::string_view_literals;

/// memray packs its file with LZ4 by default, which leaves the first bytes readable after its own header.
bool is_memray_capture(const Head& head) {
  const std::string_view start = head.text().substr(0, 40);
  return start.starts_with("memray\0"sv) ||
         (start.starts_with("\x04\x22\x4D\x18") && contains(start, "memray\0"sv));
}

bool is_go_trace(const Head& head) {
  static const Pattern start(R"(^go 1\.\d+ trace\x00)");
  return start.matches(head.text().substr(0, 16));
}

/// Matches a hash in Ruby's Marshal format with one of stackprof's keys.
bool is_stackprof_dump(const Head& head) {
  return head.text().starts_with("\x04\x08{") && contains(head.text().substr(0, 200), "missed_samples");
}

bool is_xdebug_trace_for_people(const Head& head) {
  static const Pattern start(
      R"(^\s*(TRACE START \[[^\]]*\]\s+\d+[.,]\d+ +\d+ |<table [^>]*class='xdebug-trace'))");
  return start.matches(head.text().substr(0, 200));
}

/// No format of `memray transform` is one that stackpipe reads with its unit, so this uses memray's library.
constexpr std::string_view memray_advice =
    "list the bytes in use at its peak with: python3 -c 'import json, memray, sys; "
    R"(print(json.dumps(dict(stackpipe=1, timing="none", counting="records", )"
    R"(metrics=[dict(name="inuse_space", unit="bytes")]))); )"
    "[print(json.dumps(dict(stack=[f[0] for f in r.stack_trace()[::-1]], weight=r.size))) "
    "for r in memray.FileReader(sys.argv[1]).get_high_watermark_allocation_records()]' FILE > peak.jsonl";

}  // namespace
}  // namespace stackpipe::runtimes

void stackpipe::add_runtime_readers(Registry& registry) {
  registry.add(runtime_counters);
  for (const auto declare : {pyinstrument_reader, stackprof_reader, xdebug_reader, ghc_reader})
    registry.add(declare());
  const std::vector<ForeignFormat> formats{
      {"a capture file of memray", std::string(runtimes::memray_advice), runtimes::is_memray_capture, true},
      {"an execution trace of Go",
       "get the time that goroutines waited with: go tool trace -pprof=sync FILE > sync.pb.gz (or net, "
       "syscall "
       "or sched in place of sync)",
       runtimes::is_go_trace, true},
      {"a dump of stackprof in Ruby's Marshal format",
       "convert it with: stackprof --json FILE > profile.json", runtimes::is_stackprof_dump, true},
      {"an Xdebug trace in a format for people",
       "it does not say when calls end, so record with xdebug.trace_format=1",
       runtimes::is_xdebug_trace_for_people, true}};
  for (const ForeignFormat& format : formats) registry.add(format);
}
