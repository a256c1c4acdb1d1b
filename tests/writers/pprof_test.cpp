#include <protozero/pbf_writer.hpp>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

/// Without the lines about the file and the time of recording, which are not kept.
std::string go_pprof(const Folder& folder, const std::string& arguments) {
  const Folder::Exit exit =
      folder.shell("HOME=$PWD go tool pprof -symbolize=none -nodefraction=0 " + arguments);
  EXPECT_EQ(exit.status, 0) << exit.err;
  return exit.out.substr(std::min(exit.out.size(), exit.out.find("Showing nodes")));
}

std::string message(const std::vector<std::pair<std::uint32_t, std::uint64_t>>& numbers) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for (const auto& [field, number] : numbers) writer.add_uint64(field, number);
  return bytes;
}

/// Repeated fields are not packed, the texts come first, and ids are addresses.
std::string hand_made_profile(const std::vector<std::string>& samples, std::uint64_t drop_frames = 0) {
  std::string bytes;
  protozero::pbf_writer profile(bytes);
  for (const char* text : {"", "wall", "milliseconds", "ns::f(int)", "malloc"}) profile.add_string(6, text);
  profile.add_message(1, message({{1, 1}, {2, 2}}));
  for (const std::uint64_t id : {3, 4}) {
    profile.add_message(5, message({{1, id}, {2, id}}));
    profile.add_message(4, message({{1, id << 40}}) + "\x22\x02" + message({{1, id}}));
  }
  profile.add_message(4, message({{1, 9}, {3, 0xabc}}));
  for (const std::string& sample : samples) profile.add_message(2, sample);
  profile.add_uint64(7, drop_frames);
  return bytes;
}

TEST(BinaryPprof, ReadsAsItsRawTextDoes) {
  for (const std::string name : {"pprof/cpu", "pprof/heap"})
    EXPECT_EQ(fold(data(name + ".pb.gz")), fold(data(name + ".raw.txt"))) << name;
  EXPECT_THAT(fold(data("pprof/cpu.pb.gz"), "pprof", "samples"),
              AllOf(HasSubstr(R"("labels":{)"), HasSubstr(R"("inlined":true)"), HasSubstr(R"("line":)")));
}

TEST(BinaryPprof, TakesEveryEncodingAndCountsBadSamples) {
  const std::string deep = message({{1, 9}, {1, 4ULL << 40}, {1, 3ULL << 40}, {2, 2}});
  const Outcome outcome = convert(
      {hand_made_profile({deep, message({{1, 5}, {2, 1}}), message({{2, UINT64_MAX}}), message({{1, 9}})})});
  EXPECT_EQ(outcome.output, "[empty] 1000000 0\nns::f;malloc;0xabc 0 2000000\n");
  EXPECT_THAT(outcome.summary,
              AllOf(HasSubstr("in0:2: a location"), HasSubstr("in0:4: sample has 0 values, expected 1")));
  EXPECT_EQ(fold(hand_made_profile({deep}, 4)), "ns::f 2000000\n");
  EXPECT_THAT(failure_of({hand_made_profile({deep}, 99)}), HasSubstr("text 99 of 5"));
  EXPECT_THAT(failure_of({data("pprof/cpu.pb.gz").substr(0, 2000)}), HasSubstr("cut off"));
}

TEST(PprofWriter, GoShowsTheSameAfterATrip) {
  const Folder folder;
  for (const auto& [name, views] : std::map<std::string, std::vector<std::string>>{
           {"cpu", {"-top", "-top -lines -sample_index=samples", "-top -tagfocus=/"}},
           {"heap", {"-top", "-top -cum -sample_index=alloc_objects", "-top -tagfocus=bytes=1kb:"}}}) {
    folder.write("old.pb.gz", data("pprof/" + name + ".pb.gz"));
    ASSERT_EQ(folder.shell("stackpipe convert old.pb.gz -o new.pb.gz").status, 0);
    for (const std::string& view : views)
      EXPECT_THAT(go_pprof(folder, view + " new.pb.gz"),
                  AllOf(HasSubstr(" main."), go_pprof(folder, view + " old.pb.gz")))
          << view;
  }
  folder.shell("stackpipe convert '" SOURCE_DIR "/examples/ledger.perf' --to pprof > perf.prof");
  EXPECT_THAT(go_pprof(folder, "-top perf.prof"),
              AllOf(HasSubstr("of 326.65ms total"), HasSubstr("(anonymous namespace)::checksum")));
}

TEST(PprofWriter, KeepsTotalsThroughRounding) {
  const Outcome outcome = convert({.input = "a 0.4\nb 0.4\nc 0.4\nd 0.8\n", .from = "folded", .to = "pprof"});
  EXPECT_THAT(outcome.summary, HasSubstr("rounded"));
  EXPECT_EQ(total_of(fold(outcome.output)), 2);
  EXPECT_THAT(
      failure_of({.input = "a 18446744073709551615\n", .from = "folded={unit: samples}", .to = "pprof"}),
      HasSubstr("63 bits"));
}

TEST(PprofWriter, KeepsThePeriodTypeSoThatGoMergesTheResultWithItsInput) {
  const Folder folder;
  folder.write("heap.pb.gz", data("pprof/heap.pb.gz"));
  folder.write("wall", replaced(data("pprof/cpu.raw.txt"), "cpu", "wall"));
  for (const std::string route :
       {"cat wall", "stackpipe convert wall --to samples", "stackpipe convert wall --partial -"}) {
    EXPECT_THAT(folder.shell(route + " | stackpipe convert -o wall.pb.gz; go tool pprof -raw wall.pb.gz").out,
                HasSubstr("PeriodType: wall nanoseconds\nPeriod: 10000000\n"))
        << route;
  }
  const Folder::Exit merged =
      folder.shell("stackpipe convert heap.pb.gz -o ours.pb.gz; go tool pprof -raw heap.pb.gz ours.pb.gz");
  EXPECT_EQ(merged.status, 0) << merged.err;
  EXPECT_THAT(merged.out, HasSubstr("PeriodType: space bytes"));
}

TEST(BinaryPprof, DropsFramesByTheirPlainNamesAndKeepsEmptyLabels) {
  const std::string sample =
      message({{1, 4ULL << 40}, {1, 3ULL << 40}, {2, 2}}) + "\x1a\x02" + message({{1, 1}});
  std::string profile = replaced(hand_made_profile({sample}, 5), "\x06malloc", "\x05_Znwm");
  protozero::pbf_writer(profile).add_string(6, "operator new");
  EXPECT_EQ(fold(profile), "ns::f 2000000\n");
  EXPECT_THAT(fold(profile, "auto", "samples"), HasSubstr(R"("labels":{"wall":""})"));
}

TEST(BinaryPprof, KeepsWhenAndForHowLongItWasRecorded) {
  std::string profile = hand_made_profile({message({{1, 3ULL << 40}, {2, 2}})});
  profile += message({{9, 1'700'000'000'000'000'001}, {10, 30'000'000'000}});
  const std::string stated = R"("recorded_at":1700000000.000000001,"duration":30)";
  EXPECT_THAT(fold(fold(profile, "auto", "pprof"), "auto", "samples"), HasSubstr(stated));
  EXPECT_THAT(fold(fold(profile, "auto", "samples"), "auto", "samples"), HasSubstr(stated));
  const Folder folder;
  folder.write("a", profile);
  folder.write("b", profile);
  EXPECT_THAT(folder.shell("stackpipe convert a b --partial p && stackpipe convert p --to samples").out,
              HasSubstr(replaced(stated, "30", "60")));
}

}  // namespace
}  // namespace stackpipe::test
