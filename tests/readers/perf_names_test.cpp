// Which file may name a recording's addresses, and who called whom. The recordings are built here.
#include <sys/stat.h>
#include <sys/utsname.h>

#include <protozero/pbf_writer.hpp>
#include <sstream>

#include "readers/perf/data/names/symbol_cache.hpp"
#include "tests/support/built_perf_file.hpp"

namespace stackpipe::test {
namespace {

// In aarch64.elf.
constexpr std::uint64_t in_leaf = 0x201358;
constexpr std::uint64_t start_of_down = 0x20138c;
constexpr std::uint64_t after_call_in_down = 0x2013ac;
constexpr std::uint64_t after_call_in_flexible = 0x2013f8;

std::uint64_t inode_of(const std::string& path) {
  struct stat status {};
  EXPECT_EQ(::stat(path.c_str(), &status), 0);
  return status.st_ino;
}

std::string name_of_this_host() {
  utsname here{};
  uname(&here);
  return here.nodename;
}

TEST_F(BuiltPerfFile, NamesACallThatEndsItsSegment) {
  folder.write("last.c", "void serve(void) { __builtin_abort(); }\n");
  // It prints the offset and the size of the code's segment.
  std::istringstream segment(folder
                                 .shell("cc -O1 -shared -nostdlib -fPIC last.c -o last.so -fuse-ld=mold && "
                                        "readelf -lW last.so | awk '/LOAD.* R E /{ print $2, $5 }'")
                                 .out);
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  ASSERT_TRUE(segment >> std::hex >> offset >> size);
  file.event("cycles");
  file.map({}, 0x700000, 0x10000, "/none/last.so").sample({}, {run, 0x700000 + offset + size});
  EXPECT_EQ(stacks(), "app;serve;run 1\n");
}

TEST(SymbolCache, KeepsAFilesSymbolsUntilTheFileChanges) {
  const Folder folder;
  folder.write("kallsyms", "ffffffff81000000 T _text\n");
  perf_data::SymbolCache cache;
  EXPECT_EQ(cache.kallsyms(folder.path("kallsyms")), cache.kallsyms(folder.path("kallsyms")));
  EXPECT_TRUE(cache.kallsyms(folder.path("none"))->is_empty());

  const auto build = [&](const std::string& name) {
    folder.shell("cc -shared -nostdlib -fPIC -x c - -o app.so", "void " + name + "(void) {}");
  };
  perf_data::SymbolCache::Modules in_use;
  const auto open = [&] {
    return &cache.open({.program = ElfFile::open(folder.path("app.so"))}, {}, in_use);
  };
  build("first");
  const ModuleSymbols* const first = open();
  EXPECT_NE(open(), first) << "a module is for one thread at a time";
  in_use.erase(std::prev(in_use.end()));
  cache.give_back(std::exchange(in_use, {}));
  EXPECT_EQ(open(), first);
  cache.give_back(std::exchange(in_use, {}));
  build("second");
  EXPECT_TRUE(open()->table().address_of("second"));
}

TEST_F(BuiltPerfFile, FindsThePerfMapInsideARunningContainer) {
  if (folder.shell("unshare -rpfm mount -t tmpfs none /tmp").status != 0)
    GTEST_SKIP() << "namespaces are not allowed";
  // The container's first process has the id 1 inside it. The script prints its id outside.
  const Folder::Exit started = folder.shell(R"(
    unshare -rpfm sh -c 'mount -t tmpfs none /tmp && echo 1000 100 inside > /tmp/perf-1.map; touch ready; exec sleep 60' >/dev/null 2>&1 &
    until [ -e ready ]; do sleep 0.05; done
    grep -l "^PPid:.$!\$" /proc/[0-9]*/status | cut -d / -f 3)");
  const auto pid = static_cast<std::uint32_t>(std::stoul(started.out));
  file.event("cycles");
  file.name({pid, pid}, "node").map({pid, pid}, 0x1000, 0x1000, "//anon").sample({pid, pid}, {run});
  const std::string found = stacks();
  folder.shell(fmt::format("kill -9 {}", pid));
  EXPECT_EQ(found, "node;inside 1\n");
}

TEST_F(BuiltPerfFile, NeverUsesAFileOfAnotherBuild) {
  file.event("cycles");
  map_program();
  file.sample({}, {in_leaf}).sample({}, {run}).sample({}, {run}).sample({}, {run});
  EXPECT_EQ(stacks(), "app;leaf 1\napp;run 3\n");
  file.build_id("/none/aarch64.elf", "another!");
  EXPECT_EQ(stacks(), "app;[aarch64.elf] 1\napp;run 3\n");
  EXPECT_THAT(convert(job()).report.notes.warnings,
              ElementsAre(AllOf(HasSubstr("aarch64.elf is another build"), HasSubstr("616e6f7468657221"))));
}

TEST_F(BuiltPerfFile, WithoutABuildIdUsesOnlyTheVeryFileThatRan) {
  file.event("cycles");
  const std::string path = folder.path() + "/aarch64.elf";
  const PerfFile start = file;
  const auto outcome_for = [&](const std::string& host, std::uint64_t inode) {
    file = start;
    file.host_name(host);
    map_program(path, inode);
    return convert({file.sample({}, {in_leaf}).bytes()});
  };
  EXPECT_EQ(outcome_for(name_of_this_host(), inode_of(path)).output, "app;leaf 1000\n");
  EXPECT_EQ(outcome_for("", inode_of(path)).output, "app;leaf 1000\n");
  EXPECT_EQ(outcome_for("", 0).output, "app;[aarch64.elf] 1000\n");
  EXPECT_THAT(outcome_for(name_of_this_host(), 1).summary, HasSubstr("it has been replaced"));
  EXPECT_THAT(outcome_for("far-away", inode_of(path)).summary, HasSubstr("of another machine"));
  EXPECT_EQ(stacks(), "app;leaf 1\n");
}

TEST_F(BuiltPerfFile, TellsTwoFilesAtOnePathApart) {
  file.event("cycles");
  const std::string path = folder.path() + "/aarch64.elf";
  map_program(path, inode_of(path));
  map_program(path, 1, {9});
  file.name({9}, "other").sample({}, {in_leaf}).sample({9}, {in_leaf});
  EXPECT_EQ(stacks(), "app;leaf 1\nother;[aarch64.elf] 1\n");
  EXPECT_THAT(summary(), HasSubstr("record with --buildid-mmap"));
}

TEST_F(BuiltPerfFile, LooksUpAReturnAddressInsideItsCall) {
  file.event("cycles");
  map_program();
  file.sample({}, {start_of_down, start_of_down, 0x1100, 0x1100});
  file.sample({}, {0x1100});
  EXPECT_EQ(stacks(), "app;run;run;leaf;down 1\napp;work 1\n");
}

TEST_F(BuiltPerfFile, NamesAllCandidatesForAnAddressThatAPerfMapReuses) {
  file.event("cycles");
  file.sample({}, {run}).sample({}, {work});
  folder.write("perf-7.map", "1000 100 run\n1100 100 old\n1000 80 run\n10f0 100 new\n");
  EXPECT_EQ(stacks(), "app;[ambiguous: old | new] 1\napp;run 1\n");
  EXPECT_THAT(summary(), HasSubstr("the map has no times"));
}

TEST_F(BuiltPerfFile, FindsThePerfMapOfAProcessInAPidNamespace) {
  file.event("cycles");
  file.host_name("far-away");
  folder.shell("mkdir tmp; echo 5000 100 inside >tmp/perf-1.map");
  Words namespaces{halves(900, 900), 7};
  for (std::uint64_t i = 0; i < 7; ++i) namespaces.insert(namespaces.end(), {4, 0xF0000100 + i});
  file.name({900}, "boxed").record(Type::namespaces, {900}, bytes_of_words(namespaces)).name({901}, "plain");
  for (const std::uint32_t pid : {900, 901})
    file.map({pid}, 0x5000, 0x1000, "//anon").sample({pid}, {0x5010});
  EXPECT_EQ(stacks(), "boxed;inside 1\nplain;[perf-901.map] 1\n");
}

TEST_F(BuiltPerfFile, TakesModulesFromTheKallsymsOfTheRecordingAndNotFromPerfsCache) {
  file.event("cycles");
  file.build_id("[kernel.kallsyms]", "kernel!!");
  file.map_kernel(kernel, 0x1000, "[kernel.kallsyms]_text")
      .map_kernel(kernel + 0x9000, 0x1000, "/lib/snd.ko");
  file.sample({}, {kernel_mark, kernel + 0x9010, kernel + 0x110});
  const std::string kallsyms =
      "ffffffff81000000 T _text\nffffffff81000100 T sys_play\nffffffff81009000 t beep\t[snd]\n";
  folder.shell("mkdir -p .build-id/6b/65726e656c2121 rec/kcore_dir");
  folder.write(".build-id/6b/65726e656c2121/kallsyms", kallsyms);
  EXPECT_EQ(stacks(), "app;sys_play;[[snd]] 1\n");

  constexpr unsigned folder_feature = 24;
  file.feature(folder_feature, bytes_of_words({1}));
  folder.write("rec/data", file.bytes());
  folder.write("rec/kcore_dir/kallsyms", kallsyms);
  EXPECT_EQ(folder.shell("stackpipe convert rec").out, "app;sys_play;beep 1000\n");
}

TEST_F(BuiltPerfFile, GetsNoNamesFromThisKernelIfItDoesNotSayWhichRan) {
  file.event("cycles");
  file.map_kernel(kernel, 0x100000, "[kernel.kallsyms]_text").sample({}, {kernel_mark, kernel + 0x5000});
  EXPECT_EQ(stacks(), "app;[[kernel.kallsyms]] 1\n");
}

TEST_F(BuiltPerfFile, TakesALeafsCallerFromTheLinkRegister) {
  file.event("cycles", perf_data::callchain_field | perf_data::user_registers_field).user_registers = 1 << 30;
  map_program();
  const auto add_sample = [&](std::uint64_t ip, std::uint64_t link_register) {
    file.sample_with({}, bytes_of_words({3, user_mark, ip, after_call_in_flexible, 2, link_register}));
  };
  // With the signatures of kernels whose addresses have 48 and 39 bits.
  for (const std::uint64_t signature : {0ULL, 0x2AULL << 48, 0x2A55ULL << 39})
    add_sample(in_leaf, signature | after_call_in_down);
  // Here the register has been saved, and holds what an earlier call left in it.
  add_sample(after_call_in_down + 4, after_call_in_down);
  // JIT code makes a frame for each function.
  add_sample(run, work);
  EXPECT_EQ(stacks(), "app;flexible;down 1\napp;flexible;down;leaf 3\napp;flexible;run 1\n");
}

TEST_F(BuiltPerfFile, MarksAChainAtTheRecordingsOwnLimit) {
  file.event("cycles").max_stack = 3;
  file.sample({}, {user_mark, run, run, run}).sample({}, {user_mark, work, work});
  EXPECT_EQ(stacks(), "app;[truncated];run;run;run 1\napp;work;work 1\n");
}

TEST_F(BuiltPerfFile, GivesSelfTimeToTheSampledAddressWhenTheChainLacksIt) {
  using namespace perf_data;
  file.event("cycles", ip_field | callchain_field).flags |= excludes_kernel_chain;
  file.event("cycles", ip_field | callchain_field).flags |= excludes_user_chain;
  folder.write("kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T sys_play\n");
  file.map_kernel(kernel, 0x1000, "[kernel.kallsyms]_text");
  file.sample_at(kernel + 0x110, 1, {user_mark, work, run}).sample_at(work, 2, {user_mark, work, run});
  file.sample_at(nap, 2, {}, 2).sample_at(kernel + 0x110, 1, {kernel_mark, kernel + 0x110}, 2);
  EXPECT_EQ(stacks(), "app;nap 1\napp;run;work 1\napp;run;work;sys_play 1\napp;sys_play 1\n");
}

TEST_F(BuiltPerfFile, UnwindsGeneratedCodeByItsJitdump) {
  using namespace perf_data;
  file.event("cycles", user_registers_field | user_stack_field).user_registers = 0xFF01FF;
  // A CIE for x86-64, and an FDE for 16 bytes of code just before it, which keep their return address 16
  // bytes down.
  const std::string table = bytes_of_words(
      {20, 0x0110'7801'0052'7A01, 0x0000'0190'1007'0C1B, halves(12 + 8, 28), halves(0xFFFFFFD0, 16), 0, 0});
  const std::string unwinding = bytes_of_words({halves(4, 40 + table.size()), 0, table.size(), 0, 0}) + table;
  const std::string load =
      bytes_of_words({halves(0, 64 + 16), 0, 0, 0, 0x1800, 16, 1}) + "jumper" + std::string(18, '\0');
  folder.write("jit-7.dump", bytes_of_words({halves(0x4A695444, 1), 40, 0, 0, 0}) + unwinding + load);
  file.map({}, 0x9000, 0x1000, "/none/jit-7.dump");
  Words registers(17);
  registers[7] = 0x7000;
  registers[8] = 0x1804;
  file.sample_with({}, bytes_of_words({2}) + bytes_of_words(registers) + bytes_of_words({16, nap, work, 16}));
  EXPECT_EQ(stacks(), "app;work;jumper 1\n");
}

TEST_F(BuiltPerfFile, ReadsSimpleperfWithTheSymbolsThatItSaved) {
  using namespace perf_data;
  file.event("cpu-clock", ip_field | callchain_field);
  file.event("cycles", ip_field | callchain_field);
  const auto saved_file = [](const std::string& path, int type, std::uint64_t start,
                             const std::string& name) {
    std::string message;
    {
      protozero::pbf_writer fields(message);
      fields.add_string(1, path);
      fields.add_int32(2, type);
      fields.add_uint64(3, 0x4000);
      {
        protozero::pbf_writer symbol(fields, 4);
        symbol.add_uint64(1, start);
        symbol.add_uint32(2, 0x20);
        symbol.add_string(3, name);
      }
      if (type == 2) protozero::pbf_writer(fields, 6).add_uint64(1, 0x3000);
    }
    return bytes_of_words({message.size()}).substr(0, 4) + message;
  };
  file.feature(132, saved_file("/system/libshop.so", 2, 0x4100, "_ZN4shop5priceEi") +
                        saved_file("/data/base.vdex", 3, 0x200, "Shop.sell") +
                        saved_file("perf-7.map", 4, 0x70000, "compiled"));
  const std::string kallsyms = raw_record(Type::simpleperf_kallsyms,
                                          "size"
                                          "ffffffff81000100 T sys_play\n");
  file.data += raw_record(Type::simpleperf_piece, kallsyms.substr(0, 20)) +
               raw_record(Type::simpleperf_piece, kallsyms.substr(20)) +
               raw_record(Type::simpleperf_end_of_pieces, "") +
               raw_record(Type::simpleperf_event_ids, bytes_of_words({1, 0, 55}));
  file.record(Type::mmap, {0},
              bytes_of_words({UINT32_MAX, 0, UINT64_MAX, 0}) + "[kernel.kallsyms]" + std::string(7, '\0'), 1);
  file.map({}, 0x50000, 0x1000, "/system/libshop.so", 0x3000);
  file.record(Type::mmap2, {},
              bytes_of_words({halves(7, 7), 0x60000, 0x1000, 0, 0, 0, 0, 1}) + "/data/base.vdex" + '\0');
  file.sample_at(kernel + 0x110, 1, {user_mark, 0x50100, 0x60200, 0x70000}, 55);
  EXPECT_EQ(stacks(), "app;compiled;Shop.sell;shop::price;sys_play 1\n");
}

}  // namespace
}  // namespace stackpipe::test
