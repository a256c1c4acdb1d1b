// The bundles are esbuild's, and the profiles Node's.
#include "readers/v8/source_map.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class SourceMaps : public testing::Test {
 protected:
  void record(const std::string& flags) {
    folder.write("price.ts", R"(interface Item { cost: number }

export function priceBasket(items: Item[]): number {
  let total = 0;
  for (let i = 0; i < 3e6; i++) total += Math.sqrt(items[i % items.length].cost + i);
  return total;
}
)");
    folder.write("main.ts", R"(import { priceBasket } from './price';
const checkOut = (rounds: number) => {
  for (const end = Date.now() + 100 * rounds; Date.now() < end; ) priceBasket([{ cost: 1 }]);
};
checkOut(1);
)");
    const Folder::Exit made =
        folder.shell("esbuild main.ts --bundle --platform=node --outfile='my dist/app.js' " + flags +
                     " && node --no-turbo-inlining --cpu-prof --cpu-prof-name=p.cpuprofile 'my dist/app.js'");
    ASSERT_EQ(made.status, 0) << made.err;
  }

  [[nodiscard]] Folder::Exit run(const std::string& flags = "") const {
    return folder.shell("stackpipe convert p.cpuprofile --to 'folded={granularity: line}' " + flags);
  }

  [[nodiscard]] std::string original(int line) const {
    return fmt::format("app.js:1);checkOut (file://{}:2);priceBasket (file://{}:{}) ", folder.path("main.ts"),
                       folder.path("price.ts"), line);
  }

  const Folder folder;
};

TEST_F(SourceMaps, GiveAMinifiedBundleItsNamesFilesAndLines) {
  for (const std::string kind : {"linked", "inline"}) {
    record("--minify --sourcemap=" + kind);
    EXPECT_THAT(run().out, HasSubstr(original(3))) << kind;
  }
  EXPECT_THAT(run("--from 'auto={source_maps: false}'").out, Not(HasSubstr("priceBasket")));
}

TEST_F(SourceMaps, GiveTheLinesOfSamplesWhereTheBundleHasLines) {
  record("--sourcemap");
  EXPECT_THAT(run().out, HasSubstr(original(5)));
}

TEST_F(SourceMaps, OfALaterBuildAreUsedOnlyFromTheSymbolPath) {
  record("--minify --sourcemap");
  EXPECT_THAT(folder.shell("cat p.cpuprofile | stackpipe convert").err, HasSubstr("a piped profile"));
  folder.shell("touch -d '1 hour ago' p.cpuprofile");
  EXPECT_THAT(run().out, Not(HasSubstr("priceBasket")));
  EXPECT_THAT(run().err, HasSubstr("has changed since the profile was written"));
  folder.shell("mkdir maps; mv 'my dist/app.js.map' maps; rm -r 'my dist'");
  EXPECT_THAT(run("--symbol-path maps").out, HasSubstr(original(3)));
  folder.write("maps/app.js.map", R"({"version": 3, "sources": [], "mappings": "AAAA"})");
  EXPECT_THAT(run("--symbol-path maps").err,
              HasSubstr("app.js.map is not used: its mappings refer to a source"));
}

TEST(SourceMapFile, MayHaveSectionsARootAndCodeWithoutASource) {
  const v8::SourceMap map(R"()]}'
{"version": 3, "sections": [
 {"offset": {"line": 0, "column": 0}, "map": {"sources": ["a.ts"], "names": ["first"], "mappings": "AAAAA,U"}},
 {"offset": {"line": 1, "column": 40}, "map": {"sourceRoot": "../src", "sources": ["b.ts"], "names": ["second"],
                                               "mappings": "AAgBAA;AACA"}}]})",
                          "https://shop.test/js/app.js.map", Limits{});
  const auto place = [&](std::int64_t line, std::int64_t column) {
    const auto origin = map.origin_of({line, column});
    return origin ? fmt::format("{}:{}", origin->file, origin->line) : "none";
  };
  EXPECT_EQ(place(0, 9), "https://shop.test/js/a.ts:1");
  EXPECT_EQ(place(0, 10), "none");
  EXPECT_EQ(place(1, 39), "none");
  EXPECT_EQ(place(1, 41), "https://shop.test/src/b.ts:17");
  EXPECT_EQ(place(2, 0), "https://shop.test/src/b.ts:18");
  EXPECT_EQ(map.name_of_function({1, 41}, "t"), "second");
  EXPECT_EQ(map.name_of_function({1, 43}, "o.t"), "o.t");
}

}  // namespace
}  // namespace stackpipe::test
