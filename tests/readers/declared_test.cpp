#include <filesystem>

#include "library/registry.hpp"
#include "readers/shared/line_pattern.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string blocks = R"(name: mine
detect: '^report$'
ignore: '^report$'
start: '^(?<count>\S+) in (?<thread>\w+)(?: for (?<label_route>\S+))?$'
frame: '^  (?<function>\w+)$'
order: leaf_first
)";

class Declared : public testing::Test, protected Folder {
 protected:
  [[nodiscard]] Exit read_as(const std::string& format, const std::string& input,
                             const std::string& flags = "") const {
    write("mine.format.yaml", format);
    return shell("stackpipe convert --plugin mine.format.yaml --from mine " + flags, input);
  }
};

TEST_F(Declared, TheShippedOnesAreValidAndGiveWhatTheyExpect) {
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_DIR "/readers/declared/formats")) {
    if (file.path().extension() != ".yaml") continue;
    ++files;
    EXPECT_THAT(shell("stackpipe plugin check '" + file.path().string() + "'").out,
                AllOf(HasSubstr("ok    gives the stacks"), HasSubstr(" 0 failures")))
        << file;
    // The build turns each file into C++, which must say the same as the file does when a user loads it.
    const Registry loaded = make_registry({file.path()});
    const std::string& name = loaded.plugins().at(0).name;
    const ReaderType* const shipped = registry().readers().find(name);
    ASSERT_NE(shipped, nullptr) << name;
    EXPECT_EQ(shipped->definition->to_string(), loaded.readers().find(name)->definition->to_string());
  }
  EXPECT_EQ(files, std::ranges::count_if(registry().readers(),
                                         [](const ReaderType& type) { return type.definition != nullptr; }));
}

TEST(DeclaredDumps, GdbAndEuStackAgreeOnOneProgram) {
  const std::string fill =
      "mill::Sack<std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > >::fill;";
  for (const char* name : {"mill.gdb", "mill.eu-stack", "mill-verbose.eu-stack"}) {
    const Outcome outcome = convert({.input = repeated(data(std::string("dumps/") + name), 4)});
    EXPECT_EQ(total_of(outcome.output), 12) << name;
    EXPECT_EQ(outcome.report.skipped(), 0) << name;
    EXPECT_THAT(outcome.output, AllOf(HasSubstr("::operator();" + fill), HasSubstr(";mill::grind;"))) << name;
  }
  EXPECT_THAT(fold(data("dumps/mill.gdb")), HasSubstr("grinder_1;clone3;start_thread;[libstdc++.so.6];"));
  for (const char* name : {"mill.gdb", "mill-verbose.eu-stack"})
    EXPECT_THAT(fold(data(std::string("dumps/") + name), "auto", "folded={granularity: line}"),
                HasSubstr("mill.cpp:14);"))
        << name;
}

TEST(DeclaredDumps, PySpy) {
  EXPECT_EQ(fold(data("dumps/mill.py-spy")),
            "MainThread;<module>;fill 1\ngrinder_1;_bootstrap;_bootstrap_inner;run;grind 1\n");
  EXPECT_EQ(
      convert({data("dumps/mill-locals.py-spy"), "auto", {"select={label: state, value: idle}"}}).output,
      "MainThread;[libc.so.6];<module>;fill;clock_nanosleep 1\n");
}

TEST(DeclaredDumps, BccsToolsAreToldApartByTheirFirstLines) {
  const std::string stacks = "    f\n    -                app (7)\n        3000\n";
  EXPECT_THAT(fold("Tracing off-CPU time (us) of all threads by user stack.\n" + stacks, "auto", "top"),
              StartsWith("3 ms of off-cpu"));
  EXPECT_THAT(failure_of({stacks}), HasSubstr("--from bcc_profile or bcc_offcputime"));
  EXPECT_EQ(fold(stacks, "bcc_profile"), "app;f 3000\n");
}

TEST(DeclaredDumps, AManualThatQuotesOneIsNoProfile) {
  EXPECT_THAT(failure_of({repeated("Some words.\n", 9) + "Thread 1 (LWP 7):\n#0  main () at a.c:1\n"}),
              HasSubstr("--from gdb"));
}

TEST_F(Declared, BadLinesAreSkippedWithTheirPlaces) {
  const Exit exit = read_as(blocks, "  early\n2 in a\n  f\n#1 junk\n  main\nmany in b\n  g\n1 in c\n  h\n");
  EXPECT_EQ(exit.out, "a;main;f 2\nc;h 1\n");
  EXPECT_THAT(exit.err,
              AllOf(HasSubstr(":1: no record has started"), HasSubstr(":4: no pattern of the format matches"),
                    HasSubstr(":6: 'many' is no valid count")));
}

TEST_F(Declared, FramesOutsideARecordAreNotJustOtherLines) {
  EXPECT_THAT(read_as(blocks + "other_lines: ignore", "Hello\n2 inn a\n  f\n1 in c\n  h\n", "-q").err,
              AllOf(HasSubstr("left out 2 lines outside"), HasSubstr("warning  1 line of a record's kind")));
}

TEST_F(Declared, ARecordThatIsCutOffIsDropped) {
  const Exit exit = read_as(blocks, "2 in a\n  f\n1 in c\n  h\n ");
  EXPECT_EQ(exit.out, "a;f 2\n");
  EXPECT_THAT(exit.err, HasSubstr("cut off"));
  EXPECT_THAT(convert({"    f\n    -                a (1)\n        3\n\n    g\n", "bcc_profile"}).summary,
              HasSubstr(":5: the last record is cut off"));
}

TEST_F(Declared, SectionsDetailsTimesAndLabels) {
  const std::string format = R"(name: mine
section: '^dump at (?<time>\S+) of (?<pid>\d+)$'
start: '^> (?<function>\w+) (?<label_state>\w+)$'
value: '^took (?<weight>.*)$'
detail: '^\t(?<file>.+):(?<line>\d+)$'
frame: '^(?<function>\w+)$'
order: root_first
unit: us
decimal: comma
)";
  EXPECT_THAT(
      read_as(format, "dump at 00:00:02.5 of 7\n> main busy\nf\n\ta.c:3\ntook 1,5ms\n", "--to samples").out,
      HasSubstr(
          R"({"ts":2.5,"thread":{"pid":7},"weight":1500,"labels":{"state":"busy"},"stack":["main",{"name":"f","file":"a.c","line":3}]})"));
}

TEST_F(Declared, Trees) {
  const std::string format =
      "name: mine\nframe: '^(?<indent>[ │├└─]*)(?<function>\\w+) (?<count>\\d+)$'\ntree: ";
  const std::string tree = "m 10\n├─a 4\n│ └─b 3\n└─c 6\nn 1\n";
  EXPECT_EQ(read_as(format + "self", tree).out, "m 10\nm;a 4\nm;a;b 3\nm;c 6\nn 1\n");
  EXPECT_EQ(read_as(format + "inclusive", tree).out, "m;a 1\nm;a;b 3\nm;c 6\nn 1\n");
  EXPECT_THAT(read_as(format + "inclusive", "m 1\n a 2\n").err, HasSubstr("whose callees add up to more"));
  EXPECT_EQ(read_as(format + "inclusive", "m 10\n a 2\n b::c 7\n  d 1\n e 1\n").out,
            "m 6\nm;[unknown];d 1\nm;a 2\nm;e 1\n");
  const std::string callees_first = "  b 3\n a 4\n c 6\nm 10\nn 1\n";
  EXPECT_EQ(read_as(format + "inclusive\norder: leaf_first", callees_first).out,
            "m;a 1\nm;a;b 3\nm;c 6\nn 1\n");
  EXPECT_THAT(read_as(format + "inclusive", callees_first).err, HasSubstr("set order: leaf_first"));
  EXPECT_THAT(convert({"    9 Thread_1\n    + 9 main  (in a) + 1  [0x1]\n", "macos_sample"}).summary,
              HasSubstr("perhaps cut short"));
}

TEST_F(Declared, HasSeveralMetricsWithUnits) {
  const std::string format = R"(name: mine
start: '^(?:lost (?<weight_lost>.+)|kept (?<weight_kept>.+) for (?<weight_age>.+)|nothing)$'
frame: '^  (?<function>\w+)$'
order: leaf_first
units: {lost: bytes, kept: KiB, age: ms}
)";
  const std::string input = "lost 4KiB\n  a\nlost 1.5 M\n  b\nkept 512 B for 1.5s\n  c\n";
  EXPECT_EQ(read_as(format, input).out, "a 4096\nb 1572864\n");
  EXPECT_EQ(read_as(format, input, "--metric kept").out, "c 0.5\n");
  EXPECT_EQ(read_as(format + "metric: age", input).out, "c 1500\n");
  EXPECT_THAT(read_as(format, input + "lost 2ms\n  d\n").err, HasSubstr("'2ms' is no valid weight_lost"));
  EXPECT_THAT(read_as(format, "nothing\n  d\n" + input).err, HasSubstr("has no weight"));
  EXPECT_THAT(read_as(replaced(format, "age:", "ago:"), input).err, HasSubstr("weight_ago, and no pattern"));

  const std::string tree = R"(name: mine
frame: '^ *(?<function>\w+) (?<weight>\S+) (?<weight_size>\S+)$'
tree: inclusive
unit: ms
units: {size: bytes}
)";
  EXPECT_EQ(read_as(tree, "m 1s 1kB\n a 400 1kB\n").out, "m 600\nm;a 400\n");
  EXPECT_EQ(read_as(tree, "m 1s 1kB\n a 400 24\n", "--metric size").out, "m 1000\nm;a 24\n");
}

TEST_F(Declared, NamesAddressesFromTheirBinary) {
  // The function `second` starts at 0x1010, right after `first`.
  write("lib.s",
        ".text\n.type first,@function\nfirst: .zero 16\n.size first,16\n"
        ".type second,@function\nsecond: .zero 16\n.size second,16\n");
  ASSERT_EQ(shell("cc -shared -nostdlib -Wl,-Ttext=0x1000,-z,max-page-size=0x1000 lib.s -o lib.so").status,
            0);
  const std::string format = R"(name: mine
start: '^hit$'
frame: '^  (?:(?<module>\S+)\+)?(?<address>0x\w+)(?: (?<function>\w+))?$'
order: leaf_first
)";
  const auto named = [&](const std::string& declared, const std::string& input) {
    return read_as(declared, input, "--symbol-path .").out;
  };
  const std::string input = "hit\n  lib.so+0x1010\n  lib.so+0x1010\n  lib.so+0x1010 given\n  gone.so+0x1\n";
  EXPECT_EQ(named(format, input), "[gone.so];given;first;second 1\n");
  EXPECT_EQ(named(format + "return_addresses: all", input), "[gone.so];given;first;first 1\n");
  EXPECT_EQ(named(format + "return_addresses: none", input), "[gone.so];given;second;second 1\n");
  EXPECT_EQ(named(format + "memory_map: '^[0-9a-f]+-'",
                  "hit\n  0x71010\n  0x71010\n  0x5\n71000-72000 r-xp 1000 08:01 1 /gone/lib.so\n"),
            "0x5;first;second 1\n");
  EXPECT_EQ(named(R"(name: mine
frame: '^ *(?<module>\S+) (?<address>\w+) (?<count>\d+)$'
tree: self)",
                  "lib.so 1000 1\n lib.so 1010 2\n"),
            "first 1\nfirst;second 2\n");
}

TEST_F(Declared, MistakesHaveACaret) {
  const auto complaint = [&](const std::string& from, const std::string& to) {
    return read_as(replaced(blocks, from, to), "").err;
  };
  EXPECT_THAT(complaint("frame: '^  (?<function>\\w+)$'", "frame:\n- '(?<function>a)'\n- '(?<funtion>b)'"),
              AllOf(HasSubstr("mine.format.yaml:7:3: unknown group 'funtion'; did you mean 'function'?"),
                    HasSubstr("|   ^")));
  for (const auto& [from, to, message] :
       std::vector<std::array<std::string, 3>>{{"order", "ordre", "did you mean 'order'?"},
                                               {"order: leaf_first", "", "one of order"},
                                               {"start", "value", "needs start or end"},
                                               {"\\w+)$'\norder", "\\w+$'\norder", "no regular expression"},
                                               {"<function>", "<file>", "needs a group called function"},
                                               {"order:", "unit: ms\norder:", "no pattern has one"},
                                               {"start", "section", "cannot stand here"},
                                               {"order:", "version: 2\norder:", "version must be"}})
    EXPECT_THAT(complaint(from, to), HasSubstr(message)) << to;
}

TEST_F(Declared, IsFoundAsPluginsAre) {
  shell("mkdir formats");
  write("formats/mine.format.yaml", blocks);
  write("formats/notes.yaml", "not: a format");
  const std::string found = "STACKPIPE_PLUGIN_PATH=$PWD/formats stackpipe ";
  EXPECT_EQ(shell(found + "convert", "report\n2 in a\n  f\n").out, "a;f 2\n");
  for (const char* command : {"list", "schema", "explain mine"})
    EXPECT_THAT(shell(found + command).out, HasSubstr("mine")) << command;
}

TEST_F(Declared, StandsInAPipelineAndIsInherited) {
  write("in", "report\n2 in a\n  f\n");
  const auto declare = [&](const std::string& format) {
    write("base.yaml", "formats:\n- " + replaced(format, "\n", "\n  ") + "\nwriters: [folded: {id: out}]");
  };
  declare(blocks);
  write("p.yaml",
        "extends: base.yaml\nreaders: [mine: in]\ntests: [{input_file: in, writer: out, expect: a;f 2}]");
  write("auto.yaml", "extends: base.yaml\nreaders: [auto: in]");
  for (const char* command : {"run p.yaml", "run auto.yaml", "check --print p.yaml | stackpipe run -",
                              "convert in --plugin p.yaml", "run p.yaml --plugin base.yaml"})
    EXPECT_EQ(shell(std::string("stackpipe ") + command).out, "a;f 2\n") << command;
  EXPECT_EQ(shell("stackpipe diff in in --pipeline base.yaml --from mine").out, "a;f 2 2\n");
  EXPECT_EQ(shell("stackpipe test p.yaml").status, 0);

  const auto hashes = [&] {
    return std::pair(shell("stackpipe check p.yaml").err, shell("stackpipe check auto.yaml").err);
  };
  const auto before = hashes();
  declare(blocks + "summary: Other words\n");
  EXPECT_EQ(hashes(), before);
  declare(replaced(blocks, "leaf_first", "root_first"));
  EXPECT_NE(hashes().first, before.first);
  EXPECT_NE(hashes().second, before.second);
}

TEST_F(Declared, ANewOnePassesItsChecks) {
  EXPECT_EQ(
      shell("stackpipe plugin new acme --kind format && stackpipe plugin check acme.format.yaml").status, 0);
  EXPECT_THAT(
      shell("sed -i 's/parse 12/parse 13/' acme.format.yaml; stackpipe plugin check acme.format.yaml").out,
      HasSubstr("it gives\n          worker;main;parse 12"));
  EXPECT_THAT(shell("stackpipe plugin trace acme.format.yaml -", "what\n").out,
              StartsWith("    1 SKIPPED | what\n"));
}

TEST(LinePattern, AgreesWithPattern) {
  std::mt19937 dice(1);
  std::vector<std::string_view> fast;
  std::vector<std::string_view> plain;
  for (const char* expression :
       {R"(^(?<a>\S+?) (b|a*)(.*)$)", R"((a+)+(b)?\s$)", "(.)(a{,2})", R"(\b(?i:(A|AB))(\W*))", "^(.)b"}) {
    LinePattern ours(expression);
    for (int trial = 0; trial < 500; ++trial) {
      std::string line(dice() % 8 == 0 ? 40 : 0, 'a');
      for (auto size = dice() % 8; size > 0; --size)
        line += std::array{"a", "a", "b", " ", "é", "\t", "{,2}"}.at(dice() % 7);
      const bool matches = Pattern(expression).capture(line, plain);
      ASSERT_EQ(ours.capture(line, fast), matches) << expression << " on " << line;
      ASSERT_TRUE(!matches || fast == plain) << expression << " on " << line;
    }
  }
}

}  // namespace
}  // namespace stackpipe::test
