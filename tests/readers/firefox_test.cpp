#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

/// samply's import of a perf.data of kiosk.elf, with the binary in a folder of its own.
class Samply : public testing::Test {
 protected:
  Samply() {
    folder.write("in.gz", data("browser/samply.json.gz"));
    profile = replaced(folder.shell("gzip -dc in.gz").out, "/tmp/kiosk/", "/gone/");
    folder.write("kiosk", data("browser/kiosk.elf"));
  }

  [[nodiscard]] Outcome run(const std::string& input, const std::string& writer = "folded",
                            const std::string& options = "") const {
    return convert(
        {input, fmt::format("auto={{symbol_path: '{}', {}}}", folder.path(), options), {}, writer});
  }

  // The counts are those of perf report on that perf.data.
  static constexpr const char* named =
      "kiosk;[unknown];_start;sell;price;mix 46\nkiosk;[unknown];_start;sell;ticket 16\n";
  static constexpr const char* unnamed = "kiosk;[unknown];[kiosk];[kiosk];[kiosk] 62\n";
  const Folder folder;
  std::string profile;
};

TEST_F(Samply, AddressesGetTheNamesThatPerfReports) {
  EXPECT_EQ(run(folder.read("in.gz")).output, named);
  EXPECT_EQ(run(profile).output, named);
  EXPECT_EQ(run(profile, "folded={metric: cpu}", "inline: false").output,
            "kiosk;[unknown];_start;sell;price 46000000\nkiosk;[unknown];_start;sell;ticket 16000000\n");
  EXPECT_THAT(run(profile, "folded={granularity: line}").output,
              HasSubstr("kiosk.c:5);ticket (/tmp/kiosk/kiosk.c:4) 16\n"));
}

TEST_F(Samply, AMissingBinaryGetsAWarning) {
  const Outcome outcome = convert({profile});
  EXPECT_EQ(outcome.output, unnamed);
  EXPECT_THAT(outcome.report.notes.warnings,
              ElementsAre(HasSubstr("in /gone/kiosk: the file was not found")));
}

TEST_F(Samply, AnotherBuildIsNotUsed) {
  const Outcome other = run(replaced(profile, R"("codeId":"67)", R"("codeId":"68)"));
  EXPECT_EQ(other.output, unnamed);
  EXPECT_THAT(other.summary, HasSubstr("is another build"));
  const std::string by_breakpad_id = replaced(profile, "codeId", "other");
  EXPECT_EQ(run(by_breakpad_id).output, named);
  EXPECT_EQ(run(replaced(by_breakpad_id, R"("breakpadId":"C5)", R"("breakpadId":"C6)")).output, unnamed);
  // Without any id, only the symbol path vouches for a file.
  const std::string without_id = replaced(by_breakpad_id, "breakpadId", "other");
  EXPECT_EQ(run(without_id).output, named);
  EXPECT_EQ(fold(replaced(without_id, "/gone", folder.path())), unnamed);
}

TEST_F(Samply, TakesNamesFromTheSymbolFileBesideTheProfile) {
  const std::string id = profile.substr(profile.find(R"("breakpadId":"C5)") + 14, 32);
  std::string addresses;
  for (int address = 0; address < 0x2000; ++address)
    addresses += fmt::format("{}[{},0]", address > 0 ? "," : "", address);
  const auto stacks_with = [&](const std::string& debug_id) {
    folder.write(
        "p.syms.json",
        fmt::format(
            R"j({{"string_table":["outer(int)","inner"],"data":[{{"debug_id":"{}",)j"
            R"("symbol_table":[{{"rva":0,"symbol":0,"frames":[{{"function":1}},{{"function":0}}]}}],"known_addresses":[{}]}}]}})",
            debug_id, addresses));
    return folder.shell("stackpipe convert p.json").out;
  };
  folder.write("p.json", profile);
  EXPECT_THAT(stacks_with(id), StartsWith("kiosk;[unknown];outer;inner;outer;inner;"));
  EXPECT_EQ(stacks_with(std::string(32, '1')), unnamed);
}

TEST_F(Samply, AddressesInAStrippedBinaryCanBeNamedLater) {
  ASSERT_EQ(folder.shell("strip kiosk").status, 0);
  const Outcome stripped = run(profile, "samples");
  EXPECT_THAT(stripped.summary, HasSubstr("it is stripped"));
  folder.write("kiosk", data("browser/kiosk.elf"));
  EXPECT_EQ(
      convert({stripped.output, "auto", {fmt::format("symbolize={{symbol_path: '{}'}}", folder.path())}})
          .output,
      named);
}

/// A symbolicated profile in which `mix` is inlined in `price`, with its tables where `version` has them.
std::string processed(int version, const std::string& samples = R"("time":[0,1,2],"weight":null)") {
  const std::string strings = R"j("stringArray":["main","price(int) const","mix","a.c"])j";
  const std::string tables = fmt::format(
      R"("funcTable":{{"name":[0,1,2],"resource":[0,0,0],{}}},"resourceTable":{{{}}},)"
      R"("frameTable":{{"func":[0,1,2],"address":[8,9,9],"inlineDepth":[0,0,1],"line":[null,5,7]{}}},)"
      R"("stackTable":{{"frame":[0,1,2],{}}})",
      version < 58 ? R"("fileName":[null,3,3])" : R"("source":[null,0,0])",
      version < 70 ? R"("lib":[0])" : "", version < 70 ? "" : R"(,"lib":[0,0,0])",
      version < 66 ? R"("prefix":[null,0,1])" : R"("prefixOffset":[0,1,1])");
  return fmt::format(
      R"({{"threads":[{{"samples":{{"length":3,"stack":[2,2,0],{}}},"name":"t","pid":"7.1","tid":8{}{}}}],)"
      R"("shared":{{"sources":{{"filename":[{}]}}{}{}}},"libs":[{{"path":"/gone/app"}}],)"
      R"("meta":{{"interval":1000,"preprocessedProfileVersion":{},"sampleUnits":{{"threadCPUDelta":"ns"}}}}}})",
      samples, version < 56 ? ',' + strings : "", version < 60 ? ',' + tables : "", version < 58 ? "" : "3",
      version < 56 ? "" : ',' + strings, version < 60 ? "" : ',' + tables, version);
}

TEST(Firefox, EachVersionGivesTheSame) {
  for (int version = 41; version <= 70; ++version) {
    EXPECT_EQ(fold(processed(version), "auto", "folded={root: tid, granularity: line}"),
              "t-7/8;main 1\nt-7/8;main;price (a.c:5);mix (a.c:7) 2\n")
        << version;
    EXPECT_THAT(fold(processed(version), "auto", "samples"), HasSubstr("/gone/app")) << version;
  }
  EXPECT_EQ(fold(processed(60), "firefox={inline: false}"), "t;main 1\nt;main;price 2\n");
  EXPECT_THAT(failure_of({processed(40)}), HasSubstr("version 40 of the processed format"));
  EXPECT_THAT(failure_of({processed(71)}), HasSubstr("needs a later stackpipe"));
  EXPECT_THAT(failure_of({R"({"meta":{"version":30,"stackwalk":1},"threads":[]})"}), HasSubstr("raw form"));
}

TEST(Firefox, TimesMayBeDeltas) {
  const std::string expected = "+main@1 +price@1 +mix@1 -mix@3 -price@3 -main@4";
  EXPECT_EQ(spans({processed(55, R"("time":[1000,2000,3000])")}), expected);
  EXPECT_EQ(spans({processed(55, R"("timeDeltas":[1000,1000,1000])")}), expected);
}

TEST(Firefox, TheSamplesOfASleepEndAtTheirTime) {
  const std::string sleep =
      processed(55, R"("time":[1000,9000,10000],"weight":[1,8,1],"threadCPUDelta":[5,0,7])");
  EXPECT_EQ(fold(sleep), "t;main 1\nt;main;price;mix 9\n");
  EXPECT_EQ(fold(sleep, "auto", "folded={metric: cpu}"), "t;main 7\nt;main;price;mix 5\n");
  EXPECT_EQ(spans({sleep}), "+main@1 +price@1 +mix@1 -mix@10 -price@10 -main@11");
}

TEST(Firefox, WeightsHaveTheirUnit) {
  const auto weighed = [](const std::string& type, const std::string& weights) {
    return processed(60, fmt::format(R"("time":[0,1,2],"weightType":"{}","weight":[{}])", type, weights));
  };
  const Outcome times = convert({weighed("tracing-ms", "0.5,1,2")});
  EXPECT_EQ(times.output, "t;main 2\nt;main;price;mix 1.5\n");
  EXPECT_THAT(times.summary, HasSubstr("time (ms)"));
  const Outcome sizes = convert({weighed("bytes", "64,-64,8")});
  EXPECT_EQ(sizes.output, "t;main 8\nt;main;price;mix 64\n");
  EXPECT_THAT(sizes.summary, AllOf(HasSubstr("size (bytes)"), HasSubstr("1 negative value")));
  EXPECT_THAT(failure_of({weighed("joules", "1,1,1")}), HasSubstr("its weightType is 'joules'"));
}

TEST(Firefox, WhatIsLeftOutIsCounted) {
  const std::string more =
      R"(},{"markers":{"name":[0,0]},"jsAllocations":{"stack":[0,1,2]},)"
      R"("samples":{"length":1,"stack":[0],"time":[0],"weightType":"bytes"}}],"counters":[{}],"shared")";
  const Outcome outcome = convert({replaced(processed(60), R"(}],"shared")", more)});
  EXPECT_EQ(total_of(outcome.output), 3);
  EXPECT_THAT(outcome.summary,
              AllOf(HasSubstr("2 markers"), HasSubstr("3 allocations"), HasSubstr("1 counter track"),
                    HasSubstr("1 sample with the weightType 'bytes'")));
}

TEST(Firefox, DamageIsRefusedWithItsPlace) {
  const auto failure_with = [](int version, const std::string& good, const std::string& bad) {
    return failure_of({replaced(processed(version), good, bad)});
  };
  EXPECT_THAT(failure_with(55, "[null,0,1]", "[2,0,1]"),
              HasSubstr("threads[0].stackTable.prefix[0] is not of an earlier stack"));
  EXPECT_THAT(failure_with(66, "[0,1,1]", "[0,2,1]"), HasSubstr("shared.stackTable.prefixOffset[1]"));
  EXPECT_THAT(failure_with(55, "[2,2,0]", "[2,3,0]"),
              HasSubstr("samples.stack[1] is 3, but its table has 3 rows"));
  EXPECT_THAT(failure_with(55, "[2,2,0]", "[2,2]"), HasSubstr("samples.stack has 2 items, expected 3"));
  EXPECT_THAT(failure_with(55, "[2,2,0]", "[2,0.5,0]"),
              HasSubstr("in0:1: threads[0].samples.stack has '0.5'"));
  EXPECT_THAT(failure_with(55, R"("time":[0,1,2])", R"("time":[0,null,2])"), HasSubstr("samples.time[1]"));
  EXPECT_THAT(failure_with(55, R"("name":[0,1,2])", R"("name":[0,1,4])"),
              HasSubstr("funcTable.name[2] is 4"));
  EXPECT_THAT(failure_with(55, R"("lib":[0])", R"("lib":[1])"), HasSubstr("resourceTable.lib[0] is 1"));
  EXPECT_THAT(failure_of({processed(55).substr(0, 400)}), HasSubstr("in0:1:401: the JSON is cut off"));
}

}  // namespace
}  // namespace stackpipe::test
