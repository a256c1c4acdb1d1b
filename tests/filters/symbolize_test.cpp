// Each test builds a small library, takes it apart as a distribution would, and names two addresses in it.
#include <sstream>
#include <stackpipe/plugin.hpp>
#include <stackpipe/profile.hpp>

#include "core/text/strings.hpp"
#include "symbolizer/demangle.hpp"
#include "symbolizer/file_search.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Symbolize : public testing::Test {
 protected:
  void build(const std::string& flags = "", const std::string& linker_flags = "") {
    folder.write("shop.cpp", R"(#include <cstdio>
namespace shop {
volatile int sink;
[[gnu::always_inline]] inline void mark() { asm volatile("nop; .globl inside; .hidden inside; inside: nop; nop"); sink = 1; }
[[gnu::noinline, gnu::visibility("hidden")]] void price(int n) {
  sink = n;
  mark();
}
void sell() { price(2); std::puts(""); }
})");
    const Folder::Exit built = folder.shell(
        "c++ -O1 -g " + flags + R"( -fPIC -c shop.cpp && c++ -shared -Wl,--build-id shop.o -o libshop.so )" +
        linker_flags + R"(
        nm libshop.so | awk '$3 == "inside" { print $1 }'
        objcopy --strip-symbol=inside libshop.so
        objdump -d libshop.so | awk '/<puts[@$]plt>:/ { print $1 }'
        readelf -n libshop.so | awk '/Build ID/ { print $3 }')");
    ASSERT_EQ(built.status, 0) << built.err;
    std::string plt;
    std::istringstream(built.out) >> address >> plt >> build_id;
    input_.clear();
    for (const std::string& place : {address, plt}) {
      input_ += fmt::format(
          R"({{"stack": [{{"name": "[libshop.so]", "module": "/gone/libshop.so", "unsymbolized": true, )"
          R"("address": "0x{}", "build_id": "{}"}}]}})"
          "\n",
          place, build_id);
    }
  }

  [[nodiscard]] Outcome run(const std::string& writer = "folded", const std::string& options = "") const {
    return convert({input_,
                    "samples",
                    {fmt::format("symbolize={{symbol_path: '{}', {}}}", folder.path(), options)},
                    writer});
  }

  [[nodiscard]] const std::string& input() const { return input_; }

  static constexpr const char* with_dwarf = "puts@plt 1\nshop::price;shop::mark 1\n";
  const Folder folder;
  std::string build_id;
  std::string address;

 private:
  std::string input_;
};

TEST_F(Symbolize, GivesFunctionsInlinedCallsLinesAndPltEntries) {
  build();
  EXPECT_EQ(run().output, with_dwarf);
  EXPECT_THAT(run().report.notes.warnings, IsEmpty());
  EXPECT_EQ(run("folded", "inline: false").output, "puts@plt 1\nshop::price 1\n");
  EXPECT_THAT(run("samples").output, AllOf(HasSubstr(R"(shop.cpp","line":7,"start_line":5)"),
                                           HasSubstr(R"(shop.cpp","line":4,"inlined":true,"start_line":4)")));
}

TEST_F(Symbolize, ReadsSplitAndCompressedDwarf) {
  build("-gsplit-dwarf -gz");
  EXPECT_EQ(run().output, with_dwarf);
}

TEST_F(Symbolize, ReadsSectionsInZstd) {
  build();
  ASSERT_EQ(folder.shell("objcopy --compress-debug-sections=zstd libshop.so").status, 0);
  EXPECT_EQ(run().output, with_dwarf);
}

TEST_F(Symbolize, ReadsADwarfPackageAndSaysWhenItIsMissing) {
  for (const std::string version : {"4", "5"}) {
    build("-gsplit-dwarf -gdwarf-" + version);
    ASSERT_EQ(folder.shell("llvm-dwp shop.dwo -o libshop.so.dwp && rm shop.dwo").status, 0);
    EXPECT_EQ(run().output, with_dwarf) << version;
    folder.shell("rm libshop.so.dwp");
    EXPECT_THAT(run().summary, HasSubstr("lacks inlined functions"));
  }
}

TEST_F(Symbolize, NamesThePltEntriesOfMold) {
  build("", "-fuse-ld=mold");
  folder.shell("objcopy --strip-symbol='puts$plt' libshop.so");
  EXPECT_EQ(run().output, with_dwarf);
}

TEST_F(Symbolize, UsesDebuginfodsCacheAlwaysAndItsServersOnlyWhenAsked) {
  build();
  folder.write("in.jsonl", input());
  folder.write("serve.sh", R"sh(mkdir served; mv libshop.so served
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
env -u DEBUGINFOD_URLS debuginfod -p $port -d :memory: -F served >server.log 2>&1 &
server=$!
export DEBUGINFOD_URLS=http://127.0.0.1:$port no_proxy=127.0.0.1
for try in $(seq 200); do
  DEBUGINFOD_CACHE_PATH=$PWD/probe$try debuginfod-find debuginfo $1 >/dev/null 2>&1 && break
  sleep 0.1
done
export DEBUGINFOD_CACHE_PATH=$PWD/cache
stackpipe convert in.jsonl --filter symbolize
stackpipe convert in.jsonl --filter symbolize --debuginfod
kill -9 $server
stackpipe convert in.jsonl --filter symbolize)sh");
  EXPECT_EQ(folder.shell("sh serve.sh " + build_id).out,
            std::string("[libshop.so] 2\n") + with_dwarf + with_dwarf);
}

TEST_F(Symbolize, TakesFilesAndGlobsFromTheCommandLine) {
  build();
  folder.write("in.jsonl", input());
  folder.shell("mkdir -p builds/7; mv libshop.so builds/7/renamed.bin");
  EXPECT_EQ(folder.shell("stackpipe convert --symbol-path 'builds/*/*.bin' in.jsonl --filter symbolize").out,
            with_dwarf);
  EXPECT_THAT(folder.shell("stackpipe top in.jsonl --filter symbolize --symbol-path 'none/*'").err,
              HasSubstr("there is no folder or file"));
}

TEST_F(Symbolize, NamesPprofAndGperftoolsProfilesWithoutTheFilter) {
  build();
  const std::string reader = fmt::format("auto={{symbol_path: '{}'}}", folder.path());
  EXPECT_EQ(fold(fold(input(), "samples", "pprof"), reader), with_dwarf);
  // These are return addresses, in a library whose offsets are its addresses.
  const std::string heap = fmt::format(
      "heap profile: 1: 64 [1: 64] @ heapprofile\n 1: 64 [1: 64] @ 0x{:x}\n\nMAPPED_LIBRARIES:\n"
      "7f0000001000-7f0000002000 r-xp 00001000 08:01 1 {}/libshop.so\n",
      0x7f0000000001 + std::stoull(address, nullptr, 16), folder.path());
  EXPECT_EQ(fold(heap, reader), "shop::price;shop::mark 64\n");
  EXPECT_EQ(fold(heap), "[libshop.so] 64\n");
}

TEST_F(Symbolize, UsesNoFileWithoutABuildIdUnlessItIsOnTheSymbolPath) {
  build();
  const std::string without_id = replaced(replaced(input(), build_id, ""), "/gone", folder.path());
  EXPECT_EQ(convert({without_id, "samples", {"symbolize"}}).output, "[libshop.so] 2\n");
  EXPECT_EQ(convert({without_id, "samples", {fmt::format("symbolize={{symbol_path: '{}'}}", folder.path())}})
                .output,
            with_dwarf);
}

TEST_F(Symbolize, PicksNoneOfSeveralBuildsWithoutABuildId) {
  build("-O2");
  folder.shell("mkdir -p builds/1 builds/2; mv libshop.so builds/1");
  build();
  folder.write("in.jsonl", replaced(input(), build_id, ""));
  const Folder::Exit both = folder.shell(
      "mv libshop.so builds/2; stackpipe convert in.jsonl --filter symbolize --symbol-path 'builds/*'");
  EXPECT_EQ(both.out, "[libshop.so] 2\n");
  EXPECT_THAT(both.err, HasSubstr("several builds"));
}

TEST_F(Symbolize, TakesADebugFileByNameForAProgramWithoutABuildId) {
  build("", "-Wl,--build-id=none");
  folder.write("in.jsonl", input());
  folder.shell(
      "mkdir bin debug; objcopy --only-keep-debug libshop.so debug/libshop.so; strip libshop.so -o "
      "bin/libshop.so");
  EXPECT_EQ(
      folder.shell("stackpipe convert in.jsonl --filter symbolize --symbol-path bin --symbol-path debug").out,
      with_dwarf);
}

TEST_F(Symbolize, JudgesABinaryByTheTimeOfTheProfilesOwnFile) {
  build();
  folder.write(
      "p.heap",
      fmt::format("heap profile: 1: 64 [1: 64] @ heapprofile\n 1: 64 [1: 64] @ 0x{:x}\n\nMAPPED_LIBRARIES:\n"
                  "7f0000001000-7f0000002000 r-xp 00001000 08:01 INODE {}/libshop.so\n",
                  0x7f0000000001 + std::stoull(address, nullptr, 16), folder.path()));
  folder.shell("sed -i s/INODE/$(stat -c %i libshop.so)/ p.heap");
  EXPECT_EQ(folder.shell("stackpipe convert < p.heap").out, "shop::price;shop::mark 64\n");
  EXPECT_EQ(folder.shell("cat p.heap | stackpipe convert").out, "[libshop.so] 64\n");
  EXPECT_EQ(folder.shell("touch -d '1 hour ago' p.heap; stackpipe convert < p.heap").out,
            "[libshop.so] 64\n");
}

TEST_F(Symbolize, NamesTheAddressesOfAPluginsReader) {
  struct Addresses : plugin::Reader {
    static plugin::About about() {
      return {.name = "addresses", .summary = "One in hex a line", .flags = SP_SYMBOLIZE};
    }
    using Reader::Reader;
    void read(std::string_view line) override {
      add({frame_id({.name = "", .module = "/gone/libshop.so"},
                    {.flags = SP_HAS_ADDRESS | SP_UNSYMBOLIZED,
                     .address = parse_integer<std::uint64_t>(line, 16).value()})});
    }
  };
  build();
  plugin::LinkedPlugin own("test");
  own.add<Addresses>();
  const std::string lines = address + "\n1\n" + address + '\n';
  const Profile profile = load({"in"}, {.reader = "addresses",
                                        .linked_plugins = {own.get()},
                                        .bytes = {{"in", lines}},
                                        .symbol_path = {folder.path()}});
  EXPECT_EQ(profile.render("folded"), "[libshop.so] 1\nshop::price;shop::mark 2\n");
}

TEST_F(Symbolize, PlacesADebugFileWhateverThePageSize) {
  // The constants push the code more than 4 KiB into its page.
  folder.write("pad.cpp", "extern const char pad[0x3000] = {1};");
  build("", "pad.cpp -fuse-ld=mold -Wl,-z,max-page-size=65536");
  const std::string text =
      folder
          .shell(R"(readelf -lW libshop.so | awk '$1 == "LOAD" && $8 == "E" { print $2, $3 }'
objcopy --only-keep-debug libshop.so libshop.so.debug; rm libshop.so)")
          .out;
  const std::uint64_t offset = std::stoull(text, nullptr, 16) & ~0xFFFFULL;
  const std::uint64_t start = std::stoull(text.substr(text.find(' ')), nullptr, 16) & ~0xFFFFULL;
  ModuleFiles files;
  files.debug = ElfFile::open(folder.path() + "/libshop.so.debug");
  EXPECT_EQ(files.address_of(offset + 0x2345, offset), start + 0x2345);
}

TEST_F(Symbolize, FindsADebugFileByLinkByBuildIdAndUnderARoot) {
  build();
  folder.shell("objcopy --only-keep-debug libshop.so extra; objcopy -S --add-gnu-debuglink=extra libshop.so");
  EXPECT_EQ(run().output, with_dwarf);
  const std::string place = "usr/lib/debug/.build-id/" + build_id.substr(0, 2);
  folder.shell(fmt::format("mkdir -p gone {0}; mv libshop.so gone; mv extra {0}/{1}.debug", place,
                           build_id.substr(2)));
  EXPECT_EQ(run().output, with_dwarf);
  folder.shell("rm -r usr");
  EXPECT_EQ(run().output, "[libshop.so] 1\nputs@plt 1\n");
  EXPECT_THAT(run().summary,
              AllOf(HasSubstr("50.0% of distinct addresses have no name"), HasSubstr("it is stripped")));
}

TEST_F(Symbolize, ReadsPerfsCache) {
  build();
  const std::string place = fmt::format(".build-id/{}/{}", build_id.substr(0, 2), build_id.substr(2));
  folder.shell(fmt::format("mkdir -p {0}; mv libshop.so {0}/elf", place));
  EXPECT_EQ(run().output, with_dwarf);
}

TEST_F(Symbolize, ReadsSymbolsThatAreKeptCompressed) {
  build();
  folder.shell(
      "objcopy --only-keep-debug libshop.so mini; objcopy -g mini; xz mini;"
      "objcopy -S --add-section .gnu_debugdata=mini.xz libshop.so");
  EXPECT_EQ(run().output, "puts@plt 1\nshop::price 1\n");
}

TEST_F(Symbolize, RefusesAnotherBuild) {
  build();
  folder.shell("c++ -shared -Wl,--build-id=0x0123456789abcdef shop.o -o libshop.so");
  EXPECT_EQ(run().output, "[libshop.so] 2\n");
  EXPECT_THAT(run().summary, HasSubstr("libshop.so is another build"));
}

TEST(SymbolPath, MustBeAFolder) {
  EXPECT_THAT(failure_of({"main;f 1\n", "auto", {"symbolize={symbol_path: /no/such/folder}"}}),
              AllOf(StartsWith("usage: "), HasSubstr("there is no folder")));
}

TEST(Demangling, KnowsCppRustAndOcaml) {
  EXPECT_EQ(demangle("_ZN4shop5priceEi.cold"), "shop::price");
  EXPECT_EQ(demangle("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
  EXPECT_EQ(demangle("camlList__map_$2b"), "List.map_+");
  std::string long_name = "_ZN";
  for (int i = 0; i < 200; ++i) long_name += "9namespace";
  EXPECT_EQ(demangle(long_name + "1fEv"), repeated("namespace::", 200) + "f");
  EXPECT_EQ(demangle("caml_alloc"), "caml_alloc");
}

}  // namespace
}  // namespace stackpipe::test
