// What users have stored or built must work in every later version. Never change the files under
// data/promised.
#include <filesystem>

#include "core/io/input.hpp"
#include "readers/partial/seal.hpp"
#include "readers/partial/version1.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string promised = SOURCE_DIR "/tests/data/promised/";

TEST(Promises, APipelineOfVersion1Runs) {
  EXPECT_EQ(Folder().shell("stackpipe run '" + promised + "version1.yaml' --var depth=3").out,
            "team=a;main;parse 5\nteam=a;main;work 2\n");
}

TEST(Promises, APartialResultOfVersion1OpensWhole) {
  const Outcome outcome = convert({.input = data("promised/version1.partial"), .to = "samples"});
  EXPECT_THAT(
      outcome.output,
      AllOf(
          HasSubstr(R"({"name":"cpu","unit":"ns","default":true})"), HasSubstr(R"("period":0.01,)"),
          HasSubstr(
              R"({"thread":{"name":"io","pid":1,"tid":2},"count":2,"weight":2.5,"labels":{"route":"/cart"},)"
              R"("stack":["main",{"name":"f","module":"app","file":"a.c","line":3,"kind":"jit","inlined":true}]})")));
  EXPECT_THAT(outcome.summary, HasSubstr("skipped  1 line\n         standard input:3:"));
}

void write_checkpoints_inputs(const Folder& folder) {
  folder.write("a", R"({"ts":1,"stack":["main","f"],"thread":"io","labels":{"route":"/cart"}})"
                    "\nbad\n"
                    R"({"ts":2,"stack":["main"],"count":2})"
                    "\n");
  folder.write("b", R"({"ts":3,"stack":["main","f","g"]})"
                    "\n");
  folder.shell("touch -d @1000000000 a b");
}

TEST(Promises, ACheckpointOfVersion1Resumes) {
  const Folder folder;
  write_checkpoints_inputs(folder);
  for (const std::string writer : {"folded", "chrome"}) {
    const std::string command = "stackpipe convert a b --to " + writer;
    folder.write("state", data("promised/version1-" + writer + ".checkpoint"));
    EXPECT_THAT(folder.shell(command + " -o out --checkpoint state").err,
                AllOf(HasSubstr("after 111 B of input"), HasSubstr("a:2: not valid JSON")));
    EXPECT_EQ(folder.read("out"), folder.shell(command).out);
  }
}

TEST(Promises, ACheckpointResumesThoughItsPresetHasChanged) {
  const Folder folder;
  write_checkpoints_inputs(folder);
  const std::string first_line = "stackpipe checkpoint\n";
  const std::string stored = data("promised/version1-folded.checkpoint");
  const std::string_view body = unsealed(stored, first_line).value_or("");
  Decoder in(body);
  Encoder out;
  out.put_number(in.number());
  const std::string_view steps = in.text();
  out.put_text(
      replaced(steps, "writer ", "filter rename preset=\"go_generics\"\nfilter hide match=\"old\"\nwriter "));
  const std::string changed = first_line + std::string(out.bytes()) + std::string(steps.end(), body.end());
  folder.write("state", changed + seal_of(changed));
  EXPECT_THAT(folder.shell("stackpipe run go a b -o out --checkpoint state").err,
              HasSubstr("after 111 B of input"));
}

TEST(Promises, ADeclaredFormatKeepsItsNameAndAPluginDoesNot) {
  const Folder folder;
  folder.write(
      "p.yaml",
      "formats: [{name: callgrind, frame: '^at (?<function>.+)', end: '^$', order: leaf_first}]\nreaders: "
      "[callgrind]\nwriters: [folded]");
  EXPECT_EQ(folder.shell("stackpipe run p.yaml", "at main\n\n").out, "main 1\n");
  Registry components = registry();
  EXPECT_THROW(components.add(ReaderType{.about = {.name = "callgrind", .plugin = "ours"}}), UsageError);
}

TEST(Promises, ACheckpointOfVersion1ResumesWithItsSpool) {
  const Folder folder;
  folder.write("a.log", "main 0 b\nparse 10 b\nparse 40 e\nload 40 b\nmain 50 b\n");
  folder.write("b.log", "a 0 b\nb 1 b\nc 2 b\nd 3 b\ne 4 b\n");
  std::string lines;
  for (int i = 0; i < 40000; ++i) lines += fmt::format("main;f{} 1\n", i % 3);
  folder.write("a.folded", lines);
  folder.write("b.folded", "a;b;c;d;e 1\n");
  folder.shell("touch -d @1000000000 a.* b.*");
  const auto plain = [](const std::string& name) {
    const std::string path = promised + name;
    Input input(std::filesystem::exists(path) ? path : path + ".zst");
    return std::string(input.bytes().peek(1 << 24));
  };
  for (const auto& [store, command] :
       {std::pair<std::string, std::string>("summed", "stackpipe convert a.log b.log --to top"),
        {"sorted", "stackpipe convert a.folded b.folded --to chrome"}}) {
    folder.write("state", plain("version1-" + store + ".checkpoint"));
    folder.write("state.samples", plain("version1-" + store + ".checkpoint.samples"));
    EXPECT_THAT(folder.shell(command + " -o out --checkpoint state").err, HasSubstr("resumed")) << store;
    EXPECT_EQ(folder.read("out"), folder.shell(command).out) << store;
  }
}

TEST(Promises, WhatVersion1CountedAddsUpWithWhatIsCountedNow) {
  const Outcome outcome = convert({.input = data("promised/version1-tallies.partial"),
                                   .more_inputs = {data("promised/version1-tallies.perf")}});
  EXPECT_THAT(outcome.summary,
              AllOf(HasSubstr("2 samples of the event instructions"), HasSubstr("2 PERF_RECORD_LOST lines"),
                    HasSubstr("2 stacks at the end of the input")));
}

// To reword a counter, list its first wording in the decoder of version 1.
TEST(Promises, EachSentenceOfVersion1HasACode) {
  const std::string sentences = data("promised/version1-sentences.tsv");
  std::set<std::string_view> codes;
  for (std::string_view rest = sentences; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::string_view code = take_until(line, '\t');
    Encoder out;
    for (const int number : {0, 0, 0, 1, take_until(line, '\t') == "left_out" ? 0 : 1})
      out.put_number(number);
    out.put_text(take_until(line, '\t'));
    out.put_text(line);
    for (const int number : {3, 0, 0}) out.put_number(number);
    Decoder in(out.bytes());
    Report report;
    version1::read_report(in, registry().counters(), report);
    EXPECT_EQ(report.tallies.begin()->first.counter->code, code) << line;
    codes.insert(code);
  }
  EXPECT_GT(codes.size(), 30);
}

const std::string second_release = promised + "0.2.0/";

TEST(Promises, APipelineWithAFormatAndALockedGateRuns) {
  const Folder folder;
  folder.write("new.txt", "outline\nmain 1000\n  parse 900\n");
  folder.write("old.txt", "outline\nmain 500\n  parse 100\n");
  const Folder::Exit run = folder.shell("stackpipe run '" + second_release + "pipeline.yaml'");
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.out, "main 800 100\nmain;parse 200 900\n");
  EXPECT_THAT(folder.read("gate.md"), AllOf(HasSubstr("1 of 2 over"), HasSubstr("+350.0%")));
}

TEST(Promises, ADeclaredFormatReadsAsItDid) {
  const Folder folder;
  const std::string format = " '" + second_release + "leaks.format.yaml'";
  EXPECT_EQ(folder.shell("stackpipe plugin check" + format).status, 0);
  const std::string leaks =
      "leaks at 5\n64 bytes in 2 blocks\n  thread io 1/2 lost\n  at grow(int) in app\n    list.c:9\ndone\n";
  EXPECT_THAT(folder.shell("stackpipe convert --to samples --plugin" + format, leaks).out,
              AllOf(HasSubstr(R"({"name":"leaked","unit":"bytes","default":true})"),
                    HasSubstr(R"({"ts":0.005,"thread":{"name":"io","pid":1,"tid":2},"count":2,"weight":64,)"
                              R"("labels":{"kind":"lost"},)"
                              R"("stack":[{"name":"grow","module":"app","file":"list.c","line":9}]})")));
}

TEST(Promises, SamplesAndAPartialResultOfVersion2OpenWhole) {
  for (const std::string name : {"samples.jsonl", "samples.partial"}) {
    const std::string output = convert({.input = read_file(second_release + name), .to = "samples"}).output;
    EXPECT_THAT(output,
                AllOf(HasSubstr(R"("estimated_stacks":true,"event":"cpu","measures":["cpu"])"),
                      HasSubstr(R"("period_type":{"name":"cpu","unit":"nanoseconds","period":10000000})"),
                      HasSubstr(R"("weight":[5,0],"labels":{"route":"/cart"},"stack":["main",)"),
                      HasSubstr(R"("file":"a.c","line":3,"start_line":2,"address":"0x1010"})"),
                      HasSubstr(R"("weight":[2,0],"stack":["main"]})"),
                      HasSubstr(R"("thread":{"input":1},"weight":[0,7],"stack":["main","touch"]})")))
        << name;
  }
}

TEST(Promises, ACheckpointOfVersion2Resumes) {
  const Folder folder;
  folder.write("a.log", "main 0 b\nparse 10 b\nparse 40 e\nload 40 b\nmain 50 b\n");
  folder.write("b.log", "a 0 b\nb 1 b\nc 2 b\nd 3 b\ne 4 b\n");
  folder.write("a.folded", "main;f 1\nmain;g 2\nbad\n");
  folder.write("b.folded", "a;b;c;d;e 1\n");
  folder.shell("touch -d @1000000000 a.* b.*");
  folder.write("state.samples", read_file(second_release + "calls.checkpoint.samples"));
  for (const auto& [store, command] :
       {std::pair<std::string, std::string>("calls", "stackpipe convert a.log b.log --to top"),
        {"summed", "stackpipe convert a.folded b.folded --to folded"},
        {"sorted", "stackpipe convert a.folded b.folded --to chrome"}}) {
    folder.write("state", read_file(second_release + store + ".checkpoint"));
    EXPECT_THAT(folder.shell(command + " -o out --checkpoint state").err, HasSubstr("resumed")) << store;
    EXPECT_EQ(folder.read("out"), folder.shell(command).out) << store;
  }
}

TEST(Promises, NoTwoCountersShareACode) {
  std::set<std::string_view> codes;
  for (const Counter* counter : registry().counters())
    EXPECT_TRUE(codes.insert(counter->code).second) << counter->code;
}

}  // namespace
}  // namespace stackpipe::test
