// perf.data files that are built here or stored, so that these tests need no perf.
#include "tests/support/built_perf_file.hpp"

namespace stackpipe::test {
namespace {

TEST_F(BuiltPerfFile, AChildAndItsParentKeepTheMappingsOfTheFork) {
  for (std::uint64_t i = 0; i < 100; ++i) file.map({}, 0x100000 + 0x1000 * i, 0x1000, "/none/old.so");
  file.fork({}, {9})
      .map({9}, 0x100000, 0x1000, "/none/child.so")
      .map({}, 0x101000, 0x1000, "/none/parent.so");
  file.event("cycles");
  for (const std::uint32_t pid : {7U, 9U}) file.sample({pid}, {0x100010, 0x101010, 0x102010});
  EXPECT_EQ(stacks(), "app;[old.so];[old.so];[child.so] 1\napp;[old.so];[parent.so];[old.so] 1\n");
}

TEST_F(BuiltPerfFile, FollowsForksRenamesAndNewMappings) {
  file.event("cycles");
  file.map({}, 0x5000, 0x3000, "/none/old.so").sample({}, {0x6000, run});
  file.fork({}, {7, 8}).fork({}, {9}).name({7, 8}, "pool 1");
  file.map({}, 0x6000, 0x1000, "/none/new.so (deleted)");
  file.sample({7, 8}, {0x6000, 0x7010, 0x5010, 0x9000}).sample({9}, {0x6000, work}).sample({44}, {run});
  EXPECT_EQ(convert(job("root: tid")).output,
            ":44-44/44;[unknown] 1000\napp-7/7;run;[old.so] 1000\napp-9/9;work;[old.so] 1000\n"
            "pool_1-7/8;[unknown];[old.so];[old.so];[new.so] 1000\n");
}

TEST_F(BuiltPerfFile, PutsRecordsInTimeOrderAcrossRounds) {
  file.event("cycles");
  file.at(9000).sample({}, {run}).end_round();
  file.at(8000).name({}, "renamed").at(7000).sample({}, {work}).end_round();
  EXPECT_EQ(stacks(), "app;work 1\nrenamed;run 1\n");
}

TEST_F(BuiltPerfFile, MakesAMetricOfEachEventAndOneOfAllKindsOfCore) {
  for (const char* name : {"cpu-clock", "cpu_core/cycles/P", "cpu_atom/cycles/P"}) file.event(name);
  file.sample({}, {run}, 3, 5).sample({}, {work}, 1, 700).sample({}, {nap}, 2, 6);
  EXPECT_EQ(convert(job()).output, "app;work 700\n");
  EXPECT_EQ(stacks("cycles"), "app;nap 6\napp;run 5\n");
  const Outcome one = convert(job("", "event: cpu_atom/cycles/P"));
  EXPECT_EQ(one.output, "app;run 5\n");
  EXPECT_THAT(one.summary, HasSubstr("left out 1 sample of the event cpu-clock"));
  EXPECT_THAT(failure_of(job("", "event: cpu-clocks")), HasSubstr("did you mean"));
}

TEST_F(BuiltPerfFile, SkipsTheFieldsBeforeAStackDumpAndUnwindsAarch64) {
  using namespace perf_data;
  Attributes& event = file.event("cycles", read_field | callchain_field | raw_field | branch_stack_field |
                                               user_registers_field | user_stack_field);
  event.read_format = 1 | 2 | 16;
  event.branch_sample_type = 1 << 17 | 1 << 19;
  event.user_registers = (std::uint64_t{1} << 33) - 1;
  map_program();
  const std::string state = data("recordings/aarch64.state");
  const auto add_sample = [&](std::size_t dump_size) {
    const std::string stack = state.substr(33 * 8, dump_size);
    file.sample_with({}, bytes_of_words({9, 9, 9, 9, 0, halves(4, 9), 1, 9, 9, 9, 9, 9, 2}) +
                             state.substr(0, 33 * 8) + bytes_of_words({stack.size()}) + stack +
                             bytes_of_words({stack.size()}));
  };
  add_sample(npos);
  add_sample(16);
  EXPECT_EQ(stacks(), "app;[truncated];down;down;leaf 1\napp;_start;flexible;down;down;down;leaf 1\n");
  EXPECT_THAT(summary(), HasSubstr("1 stack ended early because the stack dump was too small"));
}

TEST_F(BuiltPerfFile, JoinsAUserStackThatComesLater) {
  file.event("cycles");
  constexpr auto deferred = static_cast<std::uint64_t>(-640);
  file.sample({}, {kernel_mark, kernel, deferred, 77}).sample({}, {kernel_mark, kernel, deferred, 77});
  file.record(Type::deferred_callchain, {}, bytes_of_words({77, 2, work, run}));
  file.sample({}, {kernel_mark, kernel, deferred, 78});
  EXPECT_EQ(stacks(), "app;[unknown] 1\napp;run;work;[unknown] 2\n");
}

TEST_F(BuiltPerfFile, NamesTheKernelOnlyFromItsOwnSymbols) {
  file.event("cycles");
  file.kernel_release("2.6.99-other");
  file.map_kernel(kernel, 0x1000, "[kernel.kallsyms]_text")
      .map_kernel(kernel + 0x9000, 0x1000, "/lib/snd-hda.ko.xz");
  file.sample({}, {kernel_mark, kernel + 0x9010, kernel + 0x110, user_mark, run});
  EXPECT_EQ(stacks(), "app;run;[[kernel.kallsyms]];[[snd_hda]] 1\n");
  EXPECT_THAT(summary(),
              AllOf(HasSubstr("66.7% of frames have no name"), HasSubstr("another kernel, 2.6.99-other")));
  folder.write("kallsyms",
               "ffffffff81000000 T _text\nffffffff81000100 t alias\nffffffff81000100 T sys_play\n"
               "ffffffff81009000 t beep\t[snd_hda]\n");
  EXPECT_EQ(stacks(), "app;run;sys_play;beep 1\n");
  // After another boot the kernel is somewhere else, and where its modules are is not known.
  folder.write("kallsyms",
               "ffffffff91000000 T _text\nffffffff91000100 T sys_play\nffffffff81009000 t x\t[snd_hda]\n");
  EXPECT_EQ(stacks(), "app;run;sys_play;[[snd_hda]] 1\n");
}

TEST_F(BuiltPerfFile, NamesJitCodeAsItWasAtTheTime) {
  file.event("cycles").flags |= perf_data::uses_clock_id;
  const auto load = [](std::uint64_t time, std::uint64_t index, const std::string& name) {
    return bytes_of_words({halves(0, 57 + name.size()), time, 0, 0, 0x1800, 0x100, index}) + name + '\0';
  };
  const std::string move = bytes_of_words({halves(1, 64), 30'000, 0, 0, 0x1800, 0x1900, 0x100, 1});
  folder.write("jit-7.dump", bytes_of_words({halves(0x4A695444, 1), 40, 0, 0, 0}) + load(10'000, 1, "first") +
                                 load(20'000, 2, "second") + move);
  file.map({}, 0x9000, 0x1000, "/none/jit-7.dump");
  file.at(15'000)
      .sample({}, {0x1810})
      .at(25'000)
      .sample({}, {0x1810, run})
      .at(35'000)
      .sample({}, {0x1910, work});
  EXPECT_EQ(stacks(), "app;first 1\napp;run;second 1\napp;work;first 1\n");
}

TEST_F(BuiltPerfFile, MeasuresWaitsAndShowsThemOnTheTimeline) {
  file.event("cpu-clock").flags |= perf_data::records_switches;
  file.event("context-switches");
  file.at(10'500).sample({}, {work, run});
  add_switches(2);
  file.at(25'000).sample({}, {work, run});
  EXPECT_EQ(convert(job()).output, "app;run;work 2000\n");
  EXPECT_EQ(stacks(), "app;run;work 2\n");
  EXPECT_EQ(stacks("wall"), "app;run;nap 8000\napp;run;work 5000\n");
  Job by_state = job("metric: off-cpu, root: none");
  by_state.filters = {"group_by=state"};
  EXPECT_EQ(convert(by_state).output, "state=blocked;run;nap 8000\nstate=preempted;run;work 3000\n");
  EXPECT_THAT(spans(job()), HasSubstr("+nap@0.000012 -nap@0.00002 "));
  Job table = job();
  table.to = "top={metric: off-cpu}";
  EXPECT_THAT(convert(table).output, Not(HasSubstr("95%")));
}

TEST_F(BuiltPerfFile, ShowsCpuTimeWhenASwitchComesFirst) {
  file.event("context-switches").flags |= perf_data::records_switches;
  file.event("cpu-clock");
  add_switches(1);
  file.at(25'000).sample({}, {work, run}, 2);
  EXPECT_EQ(convert(job()).output, "app;run;work 1000\n");
}

TEST_F(BuiltPerfFile, HasWallTimeWithoutAnEventThatSamplesTheCpu) {
  file.event("context-switches").flags |= perf_data::records_switches;
  add_switches(1);
  file.at(25'000).sample({}, {nap, work}, 1, 1);
  switch_at(26'000, 1 << 13);
  file.at(30'000).name({5}, "last record");
  EXPECT_EQ(stacks("wall"), "app;[running] 5000\napp;run;nap 8000\napp;run;work 3000\napp;work;nap 4000\n");
}

TEST_F(BuiltPerfFile, ReadsTheTotalsOfOffCpuRecordingInBothForms) {
  file.event("cpu-clock");
  file.event("offcpu-time");
  file.event("offcpu-time", perf_data::raw_field);
  file.sample({}, {work, run});
  const std::string raw = bytes_of_words({halves(7, 7), 400, 2, user_mark, work}) + "pad.";
  file.sample_with({0}, bytes_of_words({raw.size()}).substr(0, 4) + raw, 3);
  file.at(UINT64_MAX - 4'000'000'000).sample({}, {user_mark, nap, run}, 2, 9000);
  EXPECT_EQ(stacks("off-cpu"), "app;run;nap 9000\napp;work 400\n");
  EXPECT_EQ(stacks("wall"), "app;run;nap 9000\napp;run;work 1000\napp;work 400\n");
}

TEST_F(BuiltPerfFile, ReportsWhatPerfLost) {
  file.event("cycles");
  file.sample({}, {run})
      .record(Type::lost, {}, bytes_of_words({1, 12}))
      .record(Type::throttle, {}, bytes_of_words({0, 1, 1}));
  EXPECT_THAT(summary(), AllOf(HasSubstr("12 records lost"), HasSubstr("throttled sampling")));
}

TEST_F(BuiltPerfFile, GivesWhatAKilledOrCutRecordingHolds) {
  file.event("cpu-clock");
  file.sample({}, {run}).sample({}, {work});
  Job killed = job();
  killed.input = file.unfinished_bytes();
  const std::size_t size = killed.input.size();
  killed.input.resize(size - 5);
  EXPECT_EQ(convert(killed).output, "app;run 1000\n");
  EXPECT_THAT(convert(killed).summary,
              AllOf(HasSubstr("did not finish"), HasSubstr("cpu-clock (nanoseconds)")));
  Job cut = job();
  cut.input.resize(size - 5);
  EXPECT_EQ(convert(cut).output, "app;run 1000\n");
  Job without_names = job();
  without_names.input.resize(without_names.input.size() - 3);
  EXPECT_THAT(convert(without_names).summary, HasSubstr("cut off"));
  cut.settings.strict = true;
  EXPECT_THAT(failure_of(cut), HasSubstr(fmt::format("at byte {}: the last record is cut off", size - 56)));
}

TEST_F(BuiltPerfFile, GivesTheOffsetOfDamage) {
  file.event("cycles");
  const std::size_t offset = file.sample({}, {run}).unfinished_bytes().size();
  const std::string sound = file.data;
  for (const std::string& damage :
       {std::string(64, '\0'), raw_record(Type::sample, bytes_of_words({1, 7, 9000, 1, 999}))}) {
    file.data = sound + damage;
    EXPECT_THAT(failure_of(job()), HasSubstr(fmt::format("at byte {}: a record ", offset)));
  }
}

TEST_F(BuiltPerfFile, LeavesLbrCallStacksToPerf) {
  file.event("cycles", perf_data::branch_stack_field).branch_sample_type = 1 << 11;
  folder.write("perf.data", file.name({}, "app").bytes());
  EXPECT_THAT(folder.shell("PATH='" BUILD_DIR "' stackpipe convert perf.data").err, HasSubstr("linux-perf"));
}

TEST_F(BuiltPerfFile, ReadsAFolderOfThreadsAsOneInput) {
  file.event("cycles");
  const std::string start = std::exchange(file.data, "");
  folder.shell("mkdir rec");
  folder.write("rec/data.0", file.at(9000).sample({}, {run}).data);
  file.data.clear();
  folder.write("rec/data.1", file.at(7000).sample({}, {work}).name({}, "later").data);
  file.data = start;
  std::string header = file.bytes();
  header[72 + 3] |= 1;
  folder.write("rec/data", header);
  EXPECT_EQ(folder.shell("stackpipe convert rec --from 'auto={symbol_path: .}'").out,
            "app;work 1000\nlater;run 1000\n");
  EXPECT_THAT(failure_of({header}), HasSubstr("give the folder"));
}

TEST_F(BuiltPerfFile, IsTheSameForAnyNumberOfJobs) {
  file.event("cycles");
  std::mt19937 random(3);
  for (int i = 0; i < 12'000; ++i) {
    if (i % 500 == 0) file.end_round().map({}, 0x5000, 0x1000, fmt::format("/none/{}.so", i));
    file.sample({}, {0x1000 + random() % 0x300, 0x5010, run});
  }
  Job one = job();
  one.to = "samples";
  Job many = one;
  one.settings.jobs = 1;
  many.settings.jobs = 4;
  EXPECT_EQ(convert(one).output, convert(many).output);
  EXPECT_EQ(total_of(stacks()), 12'000);
}

// The figures are those of perf script.
TEST(StoredPerfFiles, HaveTheTotalsThatPerfGives) {
  const std::string compressed = data("recordings/compressed.perf.data");
  EXPECT_EQ(total_of(fold(compressed)), 12'012'012);
  EXPECT_EQ(total_of(fold(compressed, "auto", "folded={metric: samples}")), 12);
  const std::string group = data("recordings/piped-group.perf.data");
  EXPECT_EQ(total_of(fold(group)), 18'039'792);
  EXPECT_EQ(total_of(fold(group, "auto", "folded={metric: page-faults}")), 46);
  EXPECT_EQ(total_of(fold(group, "perf={event: page-faults}", "folded={metric: samples}")), 2);
}

TEST(StoredPerfFiles, GiveAResultOrAClearErrorWhenDamaged) {
  std::mt19937 random(5);
  for (const char* name : {"compressed", "piped-group"}) {
    const std::string sound = data(fmt::format("recordings/{}.perf.data", name));
    for (int round = 0; round < 60; ++round) {
      std::string damaged = sound.substr(0, round % 4 == 0 ? 8 + random() % sound.size() : npos);
      damaged[8 + random() % (damaged.size() - 8)] = static_cast<char>(random());
      ASSERT_THAT(failure_of({damaged}), testing::AnyOf("no failure", StartsWith("run: "))) << name << round;
    }
  }
}

TEST_F(BuiltPerfFile, ShowsCpuTimeWhicheverEventHasTheFirstSample) {
  for (const char* name : {"page-faults", "cycles"}) file.event(name);
  file.sample({}, {run}, 1, 5).sample({}, {work}, 2, 700);
  EXPECT_EQ(convert(job()).output, "app;work 700\n");
}

TEST_F(BuiltPerfFile, MarksAStackAtTheKernelsLimit) {
  file.event("cycles");
  file.sample({}, Words(127, run)).sample({}, Words(126, work));
  EXPECT_EQ(stacks(),
            "app;[truncated]" + repeated(";run", 127) + " 1\napp" + repeated(";work", 126) + " 1\n");
}

TEST_F(BuiltPerfFile, IsRefusedWhenJoinedAndSaysHowMuchIsCutOff) {
  file.event("cycles");
  for (int i = 0; i < 200; ++i) file.sample({}, {run});
  const std::string bytes = file.bytes();
  EXPECT_THAT(failure_of({bytes + bytes}),
              HasSubstr(fmt::format("at byte {}: a second recording starts here", bytes.size())));
  EXPECT_THAT(convert({bytes.substr(0, bytes.size() / 10)}).summary,
              HasSubstr("of records that its header states"));
  folder.write("perf.data", bytes);
  EXPECT_EQ(folder.shell("(trap '' XFSZ; ulimit -f 1; stackpipe convert perf.data -o /dev/null -q)").status,
            0);
}

TEST_F(BuiltPerfFile, InAPipeMayHavePerfsMessagesBetweenItsRecords) {
  const perf_data::Attributes& event = file.event("cycles");
  std::string attributes(reinterpret_cast<const char*>(&event), sizeof event);
  attributes[4] = static_cast<char>(sizeof event);
  const std::string start =
      "PERFILE2" + bytes_of_words({16}) + raw_record(Type::header_attr, attributes + bytes_of_words({1}));
  file.sample({}, {run}).data += "[ perf record: Woken up 1 times to write data ]\n";
  file.sample({}, {work}).data += "[ perf record: Captured and wrote 0.000 MB - ]\n";
  Job piped = job("metric: samples");
  piped.input = start + file.data;
  piped.settings.strict = true;
  EXPECT_EQ(convert(piped).output, "app;run 1\napp;work 1\n");
  EXPECT_THAT(failure_of({piped.input + piped.input}), HasSubstr("a second recording"));
}

}  // namespace
}  // namespace stackpipe::test
