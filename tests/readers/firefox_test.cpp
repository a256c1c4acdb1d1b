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
  // With flags, a cell that does not apply may hold anything.
  const std::string tables = fmt::format(
      R"("funcTable":{{"name":[0,1,2],"resource":[0,0,0],{}}},"resourceTable":{{{}}},)"
      R"("frameTable":{{"func":[0,1,2],"address":[8,9,9],{}{}}},"stackTable":{{"frame":[0,1,2],{}}})",
      version < 58   ? R"("fileName":[null,3,3])"
      : version < 75 ? R"("source":[null,0,0])"
                     : R"("source":[0,0,0],"flags":[4,12,12])",
      version < 70 ? R"("lib":[0])" : "",
      version < 71 ? R"("inlineDepth":[0,0,1],"line":[null,5,7])" : R"("flags":[2,18,19],"line":[3,5,7])",
      version < 70 ? "" : R"(,"lib":[0,0,0])",
      version < 66 ? R"("prefix":[null,0,1])" : R"("prefixOffset":[0,1,1])");
  return fmt::format(
      R"({{"threads":[{{"samples":{{"length":3,"stack":[2,2,0],{}}},"name":"t","pid":"7.1","tid":8{}{}}}],)"
      R"("shared":{{"sources":{{"filename":[{}]}}{}{}}},"libs":[{{"path":"/gone/app"}}],)"
      R"("meta":{{"interval":1000,"preprocessedProfileVersion":{},"sampleUnits":{{"threadCPUDelta":"ns"}}}}}})",
      samples, version < 56 ? ',' + strings : "", version < 60 ? ',' + tables : "", version < 58 ? "" : "3",
      version < 56 ? "" : ',' + strings, version < 60 ? "" : ',' + tables, version);
}

TEST(Firefox, EachVersionGivesTheSame) {
  for (int version = 41; version <= 77; ++version) {
    EXPECT_EQ(fold(processed(version), "auto", "folded={root: tid, granularity: line}"),
              "t-7/8;main 1\nt-7/8;main;price (a.c:5);mix (a.c:7) 2\n")
        << version;
    EXPECT_THAT(fold(processed(version), "auto", "samples"), HasSubstr("/gone/app")) << version;
  }
  EXPECT_EQ(fold(processed(60), "firefox={inline: false}"), "t;main 1\nt;main;price 2\n");
  EXPECT_THAT(failure_of({processed(40)}), HasSubstr("version 40 of the processed format"));
  EXPECT_THAT(failure_of({processed(78)}),
              AllOf(HasSubstr("version 78"), HasSubstr("needs a later stackpipe")));
}

TEST(Firefox, FlagsSayWhichColumnsApply) {
  // Vernier has no libraries, and fills that column with zeros.
  const std::string ruby =
      replaced(replaced(processed(76), "[2,18,19]", "[0,16,16]"), R"({"path":"/gone/app"})", "");
  EXPECT_EQ(fold(ruby, "firefox={inline: false}"), "t;main 1\nt;main;price(int) const;mix 2\n");
  const std::string with_resource =
      replaced(ruby, R"("resourceTable":{})", R"("resourceTable":{"name":[3],"type":[1]})");
  EXPECT_THAT(fold(with_resource, "auto", "samples"), HasSubstr(R"("module":"a.c")"));
  EXPECT_THAT(failure_of({replaced(processed(71), "[2,18,19]", "[2]")}),
              HasSubstr("shared.frameTable.flags has 1 item, expected 3"));
}

/// A JsonSlabs file of these types and contents, whose last slab is the root.
std::string slabs(const std::vector<std::pair<std::size_t, std::string>>& all) {
  std::string table("\xDC\xDFJSLB\1\0", 8);
  std::string contents;
  const auto put = [&](std::initializer_list<std::size_t> fields) {
    for (const std::size_t field : fields) {
      for (const int shift : {0, 8, 16, 24}) table += static_cast<char>(field >> shift);
    }
  };
  put({1, all.size(), all.size() - 1});
  for (const auto& [type, bytes] : all) {
    put({type, 20 + 12 * all.size() + contents.size(), bytes.size()});
    contents += bytes;
  }
  return table + contents;
}

template <typename Number>
std::string bytes_of(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}

TEST(Firefox, SlabsStandForArraysAndJson) {
  std::string root = replaced(processed(75, R"("timeDeltas":{"$s":0})"), "[2,18,19]", R"({ "$s" : 1 })");
  root = replaced(root, R"({"frame":[0,1,2],"prefixOffset":[0,1,1]})", R"({"$s":3})");
  const auto file_with = [&](const std::string& offsets) {
    return slabs({{7, bytes_of<double>({500, 1000, 1000})},
                  {1, bytes_of<std::uint8_t>({2, 18, 19})},
                  {4, bytes_of<std::int32_t>({0, 1, 1})},
                  {10, R"({"note":"{\"$s\":9}","frame":[0,1,2],"prefixOffset":{"$s":)" + offsets + "}}"},
                  {10, root}});
  };
  const std::string file = file_with("2");
  EXPECT_EQ(fold(file, "auto", "folded={granularity: line}"),
            "t;main 1\nt;main;price (a.c:5);mix (a.c:7) 2\n");
  EXPECT_EQ(spans({file}), "+main@0.5 +price@0.5 +mix@0.5 -mix@2.5 -price@2.5 -main@3.5");
  EXPECT_THAT(failure_of({file_with("3")}), HasSubstr("the JSON of slab 3 is used twice"));
  EXPECT_THAT(failure_of({file_with("5")}), HasSubstr("slab 5 is needed, but the file has 5 slabs"));
  EXPECT_THAT(failure_of({slabs({{4, "12345"}})}), HasSubstr("byte 32: a slab ends within a number"));
  for (const std::size_t size : {std::size_t{10}, std::size_t{30}, file.size() - 1})
    EXPECT_THAT(failure_of({file.substr(0, size)}), HasSubstr("the file is cut off")) << size;
}

/// A raw profile of one process, whose members have the reverse of the usual order.
std::string gecko(const std::string& locations, const std::string& processes = "", int start = 5000) {
  return fmt::format(
      R"({{"processes":[{}],"threads":[{{"stringTable":[{}],"name":"t","pid":{},"tid":1,)"
      R"("frameTable":{{"data":[[0],[1,7]],"schema":{{"location":0,"line":1}}}},)"
      R"("stackTable":{{"data":[[0,null],[1,0]],"schema":{{"frame":0,"prefix":1}}}},"markers":{{"data":[[0]]}},)"
      R"("samples":{{"data":[[1,0],[0,1000]],"schema":{{"stack":0,"time":1}}}}}}],)"
      R"("meta":{{"version":34,"stackwalk":1,"interval":1000,"startTime":{}}},)"
      R"("libs":[{{"start":1048576,"end":1056768,"offset":0,"path":"/gone/kiosk"}}]}})",
      processes, locations, start, start);
}

TEST(Gecko, ARecordingOfFirefoxHasTheProfilersTotals) {
  // This is the part of a recording in which busy.html ran, without markers.
  const std::string file = data("browser/gecko.json.gz");
  const std::string stacks = fold(file, "auto", "folded={root: tid}");
  EXPECT_EQ(total_of(stacks), 24);
  EXPECT_EQ(self_of(stacks, "mix"), 12);
  EXPECT_THAT(stacks,
              AllOf(HasSubstr("GeckoMain-27004/27004;(root);"), HasSubstr("GeckoMain-27770/27770;(root);"),
                    HasSubstr(";file:///tmp/demo/fx/busy.html;"), HasSubstr(";price;mix 12\n")));
  EXPECT_EQ(total_of(fold(file, "auto", "folded={metric: cpu}")), 33133532);
}

TEST(Gecko, LocationsAreTakenApart) {
  for (const auto& [location, frame] :
       std::map<std::string, std::string>{{"f (http://h:80/a.js:3:9)[2]", "f (http://h:80/a.js:7)"},
                                          {"f (loader.js -> a.js:3)", "f (a.js:7)"},
                                          {"a.js:3:9", "(root scope) a.js (a.js:7)"},
                                          {"file:///a.js[4]", "file:///a.js (file:///a.js:7)"},
                                          {"ns::f(int) (in libc.so) + 12", "ns::f"},
                                          {"Reflow items[3]", "Reflow items[3]"},
                                          {"0x10", "[unknown]"}}) {
    EXPECT_THAT(fold(gecko(R"("main",")" + location + '"'), "auto", "folded={granularity: line}"),
                StartsWith("t;main 1\nt;main;" + frame))
        << location;
  }
}

TEST(Gecko, ACallerIsLookedUpInsideItsCall) {
  const Folder folder;
  folder.write("kiosk", data("browser/kiosk.elf"));
  // This is the first byte of `sell`, which follows `ticket`.
  EXPECT_EQ(fold(gecko(R"("0x1001bb","0x1001bb")"),
                 fmt::format("auto={{symbol_path: '{}', inline: false}}", folder.path())),
            "t;sell 1\nt;ticket;sell 1\n");
}

TEST(Gecko, ALibraryWithoutAPathTakesThatOfTheSameBuild) {
  const std::string child = replaced(gecko(R"("a","0x100010")"), "/gone/kiosk", "");
  const std::string file = replaced(gecko(R"("b","c")", child), R"("offset")", R"("codeId":"ab","offset")");
  EXPECT_THAT(fold(file), HasSubstr("t;a;[kiosk] 1"));
}

TEST(Gecko, SubProcessesCountTimeFromTheirOwnStart) {
  const std::string file = gecko(R"("a","b")", gecko(R"("c","d")", gecko(R"("e","f")", "", 11000), 8000));
  EXPECT_EQ(fold(file), "t;a 1\nt;a;b 1\nt;c 1\nt;c;d 1\nt;e 1\nt;e;f 1\n");
  EXPECT_THAT(spans({file}), AllOf(HasSubstr("+b@0"), HasSubstr("+d@3"), HasSubstr("+f@6")));
  EXPECT_THAT(convert({file}).summary, HasSubstr("3 markers"));
}

TEST(Gecko, DamageIsRefusedWithItsPlace) {
  const std::string good = gecko(R"("a","b")");
  const auto failure_with = [&](const std::string& before, const std::string& after) {
    return failure_of({gecko(R"("a","b")", replaced(good, before, after))});
  };
  EXPECT_THAT(failure_with("[1,0]],", "[1,1]],"), HasSubstr("processes[0].threads[0].stackTable.prefix[1]"));
  EXPECT_THAT(failure_with("[1,7]", "[2,7]"), HasSubstr("frameTable.data[1] has a location that is not in"));
  EXPECT_THAT(failure_with("[0,1000]", "[0.5,1000]"), HasSubstr("samples.data[1] has a stack that is not"));
  EXPECT_THAT(failure_with(R"("time")", R"("when")"), HasSubstr("samples.schema has no time"));
  EXPECT_THAT(failure_of({replaced(good, ":34", ":38")}), HasSubstr("version 38 of Gecko's raw format"));
  EXPECT_THAT(failure_of({good.substr(0, good.size() - 1)}), HasSubstr("the JSON is cut off"));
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
