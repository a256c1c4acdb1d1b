// A program that uses InProcess, and each class that release 0.2.0 added to plugin.hpp.
#include <iostream>
#include <stackpipe/plugin.hpp>
#include <stackpipe/run.hpp>

using namespace stackpipe::plugin;

struct Feed : SampleFeeder {
  static About about() { return {.name = "feed", .summary = "Two samples", .flags = SP_HAS_TIMES}; }
  Feed(const Host& host, int& count) : SampleFeeder(host), count(count) { set_period(1000); }
  void finish() override {
    add({frame_id("main"), frame_id({"parse", "app"}, {.start_line = 7})}, {count}, {.time = 1000});
    add({frame_id("main"), frame_id("noise")}, {1}, {.time = 9000});
  }
  int& count;
};

struct Backwards : SeekingReader {
  static About about() { return {.name = "backwards", .summary = "A frame for each byte, from the last"}; }
  using SeekingReader::SeekingReader;
  void finish() override {
    std::vector<Id> stack;
    for (std::uint64_t at = input_size(); at-- > 0;) stack.push_back(frame_id(read_at(at, 1)));
    add(stack);
  }
};

struct Calls : Reader {
  static About about() { return {.name = "lengths", .summary = "A call as long as its name", .flags = SP_HAS_TIMES}; }
  explicit Calls(const Host& host) : Reader(host) { expect_calls("ns", true); }
  void read(std::string_view line) override { add_call(SP_CALL_WHOLE, frame_id(line), 0, 0, std::ssize(line)); }
};

struct Rename : FrameFilter {
  static About about() { return {.name = "first_lines", .summary = "Names frames by their first lines"}; }
  using FrameFilter::FrameFilter;
  Id map_frame(Id id, Id, std::size_t) override {
    const std::uint32_t line = frame_details(id).start_line;
    return line == 0 ? id : frame_id("line" + std::to_string(line));
  }
};

struct Twice : EmittingFilter {
  static About about() { return {.name = "twice", .summary = "Gives each sample twice"}; }
  using EmittingFilter::EmittingFilter;
  void take(const Sample& sample) override {
    for (int i = 0; i < 2; ++i) emit_sample(sample.stack, {sample.values.begin(), sample.values.end()}, sample, sample_kind());
  }
};

struct Spans : SpanWriter {
  static About about() { return {.name = "spans", .summary = "The ends of spans"}; }
  using SpanWriter::SpanWriter;
  void take_span(const sp_span& span) override {
    if (span.end != SP_UNKNOWN) write(std::string(frame(span.frame).name) + '@' + std::to_string(span.end) + '\n');
  }
};

int main() {
  int count = 3;
  LinkedPlugin own("own", "1.0");
  own.add<Feed>(count).add<Backwards>().add<Calls>().add<Rename>().add<Twice>().add<Spans>();
  const auto run = [&](const std::string& yaml, std::string_view input) {
    std::string output;
    stackpipe::InProcess in_process{{own.get()}, {}, {{"-", &output}}, {"."}, {"HOME"}};
    if (!input.empty()) in_process.inputs["-"] = input;
    stackpipe::run_yaml(yaml, {}, in_process);
    std::cout << output;
  };
  run("{readers: [feed], filters: [first_lines, twice], writers: [folded]}", "");
  run("{readers: [backwards], writers: [folded]}", "abc");
  run("{readers: [lengths], writers: [spans]}", "in\nouter\n");
}
