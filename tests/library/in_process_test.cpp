// What components can do through the public headers, run in this process.
#include <stackpipe/plugin.hpp>
#include <stackpipe/run.hpp>

#include "tests/support/support.hpp"

namespace stackpipe::test::in_process {
namespace {

namespace sp = plugin;

struct Ran {
  std::string out;
  std::string summary;
  RunResult result;
};

template <typename... Components>
Ran run(const std::string& pipeline, const std::optional<std::string>& input,
        const std::string& baseline = "") {
  sp::LinkedPlugin own("test");
  (own.add<Components>(), ...);
  std::string out;
  InProcess connections{.outputs = {{"-", &out}}};
  if (sizeof...(Components) > 0) connections.plugins = {own.get()};
  if (input) connections.inputs["-"] = *input;
  if (!baseline.empty()) connections.inputs["before"] = baseline;
  const RunResult result = run_yaml('{' + pipeline + '}', {}, connections);
  return {out, result.summary, result};
}

template <typename... Components>
std::string error_of(const std::string& pipeline, const std::optional<std::string>& input) {
  try {
    run<Components...>(pipeline, input);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(InProcess, BytesGoInAndComeOut) {
  std::string compressed;
  run_yaml("{readers: [auto: in], writers: [folded: out.gz]}", {},
           {.inputs = {{"in", "main;f 2\n"}}, .outputs = {{"out.gz", &compressed}}});
  EXPECT_THAT(compressed, StartsWith("\x1f\x8b"));
  EXPECT_EQ(run("readers: [auto], writers: [folded]", compressed).out, "main;f 2\n");
}

TEST(InProcess, APathThatNothingUsesIsRefused) {
  EXPECT_THAT(error_of("readers: [auto: other], writers: [folded]", "main 1\n"),
              HasSubstr("no reader has the path '-'"));
  EXPECT_THAT(error_of("readers: [auto], writers: [folded: other]", "main 1\n"),
              HasSubstr("no writer has the path '-'"));
}

/// Lists the samples that match, each with the option share.
struct Picky : sp::Writer {
  static sp::About about() {
    return {.name = "picky",
            .summary = "Needs much",
            .flags = SP_NEEDS_BASELINE | SP_NEEDS_ORDER | SP_NEEDS_COUNTS,
            .options = {{.name = "match", .type = SP_PATTERN},
                        {.name = "share", .type = SP_SHARE},
                        {.name = "table", .type = SP_PATH}}};
  }
  using Writer::Writer;
  void take(const sp::Sample& sample) override {
    const std::string_view name = frame(sample.stack.back()).name;
    if (matches("match", name)) write(fmt::format("{} {}\n", name, number("share")));
  }
};

TEST(InProcess, AWriterHasPatternsSharesAndPathsAndStatesItsNeeds) {
  const std::string both =
      "readers: [auto], baseline: [auto: before], writers: [picky: {match: '^b', share: 5%}]";
  EXPECT_EQ(run<Picky>(both, json_samples({"a", "b1"}), json_samples({"c", "c", "b2"})).out,
            "b1 0.05\nb2 0.05\n");
  EXPECT_THAT(error_of<Picky>("readers: [auto], writers: [picky]", json_samples({"a"})),
              HasSubstr("there is no baseline"));
  EXPECT_THAT([&] { run<Picky>(both, "a 0 b\na 1 e\n", "a 0 b\na 1 e\n"); },
              testing::ThrowsMessage<Error>(HasSubstr("exact log of calls")));
  EXPECT_THAT(error_of<Picky>("readers: [auto], writers: [picky: {match: '('}]", "a 1\n"),
              HasSubstr("regular expression"));
  EXPECT_THAT(error_of<Picky>("readers: [auto], writers: [picky: {table: /etc/passwd}]", "a 1\n"),
              HasSubstr("--allow-path"));
}

TEST(InProcess, AnExecWriterGetsTheBaselineIfItCompares) {
  const Folder folder;
  folder.write("new", "m;new 1\n");
  folder.write("old", "m;old 1\n");
  const auto seen_by = [&](const std::string& writer) {
    return folder.shell("stackpipe diff old new --allow-exec --to '" + writer + '\'').out;
  };
  EXPECT_THAT(seen_by("exec=[cat]"), Not(HasSubstr(R"(["m","old"])")));
  EXPECT_THAT(seen_by("exec={command: cat, compares: true}"),
              AllOf(HasSubstr(R"({"name":"old","baseline":true)"),
                    HasSubstr(R"("thread":{"input":1},"stack":["m","old"])")));
}

/// The last byte says where the names start. Each is one letter, and 0 is malformed.
struct Trailer : sp::SeekingReader {
  static sp::About about() { return {.name = "trailer", .summary = "Seeks"}; }
  explicit Trailer(const Host& host) : SeekingReader(host), start(read_at(input_size() - 1, 9).at(0)) {}
  void finish() override {
    for (std::uint64_t at = start; at + 1 < input_size(); ++at) {
      const std::string name = read_at(at, 1);
      name[0] == '\0' ? skip_at(at, "no name") : add({frame_id(name)});
    }
  }
  std::uint64_t start;
};

TEST(InProcess, AReaderSeeksInFilesAndInCompressedStreams) {
  const std::string bytes("\xff\xfe-a\0b\3", 7);
  const Ran ran = run<Trailer>("readers: [trailer], writers: [folded]", bytes);
  EXPECT_EQ(ran.out, "a 1\nb 1\n");
  EXPECT_THAT(ran.summary, HasSubstr("at byte 4: no name"));
  EXPECT_THAT(ran.result.report_json, HasSubstr(R"("offset": 4)"));
  EXPECT_EQ(run<Trailer>("readers: [trailer], writers: [folded]", Folder().shell("gzip", bytes).out).out,
            ran.out);
}

struct TwoEvents : sp::SampleFeeder {
  static sp::About about() { return {.name = "two", .summary = "Feeds"}; }
  explicit TwoEvents(const Host& host) : SampleFeeder(host) {
    add_metric("cycles");
    add_metric("blocked", "nanoseconds");
    add_source({.flags = SP_HAS_TIMES, .event = "cycles", .metrics = {1}, .period = 1000});
    add_source({.flags = SP_HAS_TIMES, .event = "switches", .metrics = {2}});
  }
  void finish() override {
    const sp::Id bare =
        frame_id({.name = "", .module = "/bin/app"},
                 {.flags = SP_HAS_ADDRESS | SP_UNSYMBOLIZED, .address = 0x40, .build_id = "ab"});
    for (const std::int64_t time : {0, 1000})
      add({bare}, {1, 50}, {.time = time, .thread = thread_id({"t"}, 0)});
    add_wait(std::array{frame_id("read")}, {1, 0, 7000},
             {.time = 2000, .period = 7000, .thread = thread_id({"t"}, 1)});
  }
};

TEST(InProcess, AReaderGivesEventsWaitsAndAddresses) {
  EXPECT_EQ(run<TwoEvents>("readers: [two], writers: [folded]", {}).out, "t;[app] 100\n");
  EXPECT_EQ(run<TwoEvents>("readers: [two], writers: [folded: {metric: blocked}]", {}).out, "t;read 7000\n");
  EXPECT_THAT(run<TwoEvents>("readers: [two], writers: [samples]", {}).out,
              AllOf(HasSubstr(R"("unsymbolized":true,"address":"0x40","build_id":"ab")"),
                    HasSubstr(R"({"wait":true,"ts":0.000002,"period":0.000007,)")));
  EXPECT_THAT(error_of<TwoEvents>("readers: [two: a.txt], writers: [folded]", {}),
              HasSubstr("takes no path"));
}

struct WholeCalls : sp::SampleFeeder {
  static sp::About about() { return {.name = "whole", .summary = "Calls"}; }
  explicit WholeCalls(const Host& host) : SampleFeeder(host) { expect_calls("ns", true); }
  void finish() override {
    add_call(SP_CALL_WHOLE, frame_id("inner"), 0, 0, 4);
    add_call(SP_CALL_WHOLE, frame_id("outer"), 0, 0, 10);
  }
};

struct Spans : sp::SpanWriter {
  static sp::About about() { return {.name = "spans", .summary = "Spans"}; }
  using SpanWriter::SpanWriter;
  void take_span(const sp_span& span) override {
    const std::string_view name = frame(span.frame).name;
    write(span.end == SP_UNKNOWN ? fmt::format("+{} ", name)
                                 : fmt::format("{}:{}-{} ", name, span.start, span.end));
  }
};

TEST(InProcess, CallsBecomeSpans) {
  EXPECT_EQ((run<WholeCalls, Spans>("readers: [whole], writers: [spans]", {}).out),
            "+outer +inner inner:0-4 outer:0-10 ");
}

struct Twice : sp::EmittingFilter {
  static sp::About about() { return {.name = "twice", .summary = "Emits"}; }
  using EmittingFilter::EmittingFilter;
  void take(const sp::Sample& sample) override {
    emit_sample(sample.stack, {2 * sample.values[0].whole}, sample);
  }
  void finish() override { emit_sample(std::array{frame_id("last")}, {1}, {}); }
};

TEST(InProcess, AFilterChangesValuesAndEmitsSamples) {
  const Ran ran = run<Twice>("readers: [folded], filters: [twice], writers: [folded]", "main;f 2\n");
  EXPECT_EQ(ran.out, "last 1\nmain;f 4\n");
  EXPECT_THAT(ran.summary, HasSubstr("the filter twice added 3 samples"));
}

struct Same : sp::EmittingFilter {
  static sp::About about() {
    return {.name = "same", .summary = "Emits what it gets", .flags = SP_ADDRESSES};
  }
  using EmittingFilter::EmittingFilter;
  void take(const sp::Sample& sample) override {
    emit_sample(sample.stack, {sample.values.begin(), sample.values.end()}, sample, sample_kind());
  }
};

TEST(InProcess, AFilterThatEmitsWhatItGetsChangesNothing) {
  std::mt19937 random(5);
  for (const std::string& input :
       {random_perf(random, 3000), std::string("a 0 b\na 5 e\nb 9 b\nc 9 b\nc 12 e\nb 12 e\n"),
        std::string("main;a 1\nmain;b 1\nmain;a 1\nmain;a 1\n")})
    EXPECT_EQ(run<Same>("readers: [auto], filters: [ignore: '^b$', same], writers: [samples]", input).out,
              run("readers: [auto], filters: [ignore: '^b$'], writers: [samples]", input).out);
}

struct Pool : sp::Filter {
  static sp::About about() { return {.name = "pool", .summary = "Renames"}; }
  using Filter::Filter;
  void take(const sp::Sample& sample) override {
    rename_thread("pool");
    restack(sample.stack.first(1));
  }
};

TEST(InProcess, AFilterRenamesThreads) {
  EXPECT_THAT(run<Pool>("readers: [samples], filters: [pool], writers: [samples]",
                        R"({"thread":"w1","stack":["a","b"]})")
                  .out,
              HasSubstr(R"({"thread":"pool","stack":["a"]})"));
}

struct Growth : sp::Writer {
  static sp::About about() {
    return {.name = "growth", .summary = "Compares", .flags = SP_COMPARES | SP_ANY_ORDER};
  }
  using Writer::Writer;
  void take(const sp::Sample& sample) override {
    const bool is_before = (sample_sources()[source_of(sample.thread)].flags & SP_SOURCE_BASELINE) != 0;
    change += (is_before ? -1 : 1) * sp::Amount(sample.values[0]).to_double();
  }
  void finish() override {
    write(fmt::format("{}", change));
    if (change > 0) over_budget("it grew");
  }
  double change = 0;
};

TEST(InProcess, AWriterSeesTheBaseline) {
  const Ran ran =
      run<Growth>("readers: [folded], baseline: [folded: before], writers: [growth]", "main 7\n", "main 3\n");
  EXPECT_EQ(ran.out, "4");
  EXPECT_TRUE(ran.result.is_over_budget);
}

struct Forger : sp::FrameFilter {
  static sp::About about() { return {.name = "forger", .summary = "Breaks a rule"}; }
  using FrameFilter::FrameFilter;
  sp::Id map_frame(sp::Id /*frame*/, sp::Id /*caller*/, std::size_t /*depth*/) override { return 999; }
};

struct WrongEvent : TwoEvents {
  using TwoEvents::TwoEvents;
  void finish() override { add({frame_id("f")}, {1, 5, 5}); }
};

struct WrongSource : TwoEvents {
  using TwoEvents::TwoEvents;
  void finish() override { add({frame_id("f")}, {1}, {.thread = thread_id({}, 2)}); }
};

TEST(InProcess, MistakesAreNamed) {
  EXPECT_THAT(error_of<Forger>("readers: [folded], filters: [forger], writers: [folded]", "main 1\n"),
              HasSubstr("the filter forger of the plugin test failed: it used 999"));
  EXPECT_THAT(error_of<WrongEvent>("readers: [two], writers: [folded]", {}),
              HasSubstr("which its event does not measure"));
  EXPECT_THAT(error_of<WrongSource>("readers: [two], writers: [folded]", {}),
              HasSubstr("it used source 2, and there are 2"));
}

}  // namespace
}  // namespace stackpipe::test::in_process
