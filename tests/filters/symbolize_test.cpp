// Each test builds a small library, takes it apart as a distribution would, and names two addresses in it.
#include <sstream>

#include "symbolizer/demangle.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Symbolize : public testing::Test {
 protected:
  void build(const std::string& flags = "") {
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
        "c++ -O1 -g " + flags + R"( -fPIC -c shop.cpp && c++ -shared -Wl,--build-id shop.o -o libshop.so
        nm libshop.so | awk '$3 == "inside" { print $1 }'
        objcopy --strip-symbol=inside libshop.so
        objdump -d libshop.so | awk '/<puts@plt>:/ { print $1 }'
        readelf -n libshop.so | awk '/Build ID/ { print $3 }')");
    ASSERT_EQ(built.status, 0) << built.err;
    std::string plt;
    std::istringstream(built.out) >> address_ >> plt >> build_id;
    for (const std::string& address : {address_, plt}) {
      input_ += fmt::format(
          R"({{"stack": [{{"name": "[libshop.so]", "module": "/gone/libshop.so", "unsymbolized": true, )"
          R"("address": "0x{}", "build_id": "{}"}}]}})"
          "\n",
          address, build_id);
    }
  }

  [[nodiscard]] Outcome run(const std::string& writer = "folded", const std::string& options = "") const {
    return convert({input_,
                    "samples",
                    {fmt::format("symbolize={{symbol_path: '{}', {}}}", folder.path(), options)},
                    writer});
  }

  static constexpr const char* with_dwarf = "puts@plt 1\nshop::price;shop::mark 1\n";
  const Folder folder;
  std::string build_id;

 private:
  std::string address_;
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
  EXPECT_EQ(demangle("caml_alloc"), "caml_alloc");
}

}  // namespace
}  // namespace stackpipe::test
