// What users of the FlameGraph scripts expect.

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

const std::string two_counts = "m;gone 12 0\nm;kept 40 55\nm;new 0 7\n";

TEST(TwoCounts, AreABaselineAndAProfile) {
  const Outcome outcome = convert({two_counts});
  EXPECT_EQ(outcome.output, two_counts);
  EXPECT_THAT(outcome.summary, AllOf(HasSubstr("62 samples in 1 thread"),
                                     HasSubstr("is read as a comparison"), Not(HasSubstr("the sum of"))));
  EXPECT_EQ(outcome.report.totals[0].in_baseline, Value::whole(52));
  EXPECT_THAT(fold(two_counts, "auto", "flamegraph={normalize: true}"),
              HasSubstr("The baseline is scaled to 62"));
  EXPECT_THAT(fold(two_counts, "auto", "budget={compare: sum, rules: [{match: kept, increase: 9%}]}"),
              StartsWith("OVER"));
  EXPECT_EQ(fold(two_counts, "auto", "folded={merge: false}"), "m;kept 55\nm;new 7\n");
}

TEST(TwoCounts, AnOptionSettlesIt) {
  EXPECT_EQ(
      fold("m;worker 1 5\nm;worker 2 5\n", "auto={two_counts: false}", "top={format: csv}").find("before"),
      npos);
  EXPECT_EQ(fold("m;worker 1 5\n", "auto", "top={format: csv}").find("before"), npos);
  for (const std::string& input :
       {two_counts + "m;cut 7", std::string("m;worker 1 12\nm;worker 2 30\n"),
        std::string("m;reader 1 12\nm;writer 2 30\n"), std::string("a.py 10;b.py 70 3\na.py 12;c.py 9 4\n")})
    EXPECT_THAT(failure_of({input}), HasSubstr("set the reader's option two_counts")) << input;
  EXPECT_THAT(convert({"m;a 1 5\nm;b 2\n", "folded={two_counts: true}"}).summary,
              HasSubstr(":2: one count, where"));
}

TEST(TwoCounts, MixOnlyWithTheirLike) {
  EXPECT_EQ(convert({.input = two_counts, .more_inputs = {two_counts}}).output,
            "m;gone 24 0\nm;kept 80 110\nm;new 0 14\n");
  EXPECT_THAT(failure_of({.input = two_counts, .more_inputs = {"m;a 1\n"}}), HasSubstr("is no comparison"));
  const Folder folder;
  folder.write("two", two_counts);
  EXPECT_THAT(folder.shell("stackpipe diff two two").err, HasSubstr("is a comparison already"));
  EXPECT_THAT(folder.shell("stackpipe convert two --partial p").err, HasSubstr("cannot hold a comparison"));
}

TEST(Folded, NormalizesABaseline) {
  EXPECT_EQ(fold("m;a 10 5\nm;b 30 15\nm;c 0 60\n", "auto", "folded={normalize: true}"),
            "m;a 20 5\nm;b 60 15\nm;c 0 60\n");
  EXPECT_THAT(failure_of({"m;a 1\n", "auto", {}, "folded={normalize: true}"}),
              HasSubstr("there is no baseline"));
}

const std::string kinds =
    R"({"stack": ["main", {"name": "j", "kind": "jit"}, {"name": "i", "inlined": true}, {"name": "k", "kind": "kernel"}]})";

TEST(Folded, AnnotatesEachKindOnce) {
  const std::string marked = "main;j_[j];i_[i];k_[k] 1\n";
  EXPECT_EQ(fold(kinds, "samples", "folded={annotate: true}"), marked);
  EXPECT_EQ(fold(marked, "auto", "folded={annotate: true, merge: false}"), marked);
}

TEST(FlameGraphOptions, NameTheCountsAndTakeAShare) {
  const std::string stacks = "m;wide 97\nm;thin 3\n";
  EXPECT_THAT(fold(stacks, "auto", "flamegraph={count_name: pages}"), HasSubstr("wide\n97 pages, 97%"));
  EXPECT_THAT(fold(stacks, "auto", "flamegraph={min_width: 3%}"), HasSubstr("<title>thin"));
  EXPECT_THAT(fold(stacks, "auto", "flamegraph={min_width: 3.5%}"), Not(HasSubstr("<title>thin")));
  EXPECT_THAT(failure_of({stacks, "auto", {}, "flamegraph={min_width: 3px}"}), HasSubstr("a share such as"));
}

/// The strongest of red, green and blue in a frame's colour, with `y` for yellow or orange.
char hue_of(const std::string& name, const std::string& palette) {
  const std::string svg = fold(name + " 1\n", "folded", "flamegraph={palette: " + palette + '}');
  const std::size_t at = svg.find("fill=\"#", svg.find("id=\"boxes\"")) + 7;
  const auto channel = [&](std::size_t index) {
    return std::stoi(svg.substr(at + 2 * index, 2), nullptr, 16);
  };
  if (channel(2) > std::max(channel(0), channel(1))) return 'b';
  return channel(1) > channel(0) ? 'g' : channel(1) > channel(2) + 40 ? 'y' : 'r';
}

TEST(FlameGraphOptions, HaveTheScriptsColours) {
  for (const auto& [name, palette, hue] :
       std::vector<std::tuple<std::string, std::string, char>>{{"java/lang/Thread.run", "java", 'g'},
                                                               {"shop.Cart.add", "java", 'g'},
                                                               {"f_[j]", "java", 'g'},
                                                               {"JavaCalls::call", "java", 'y'},
                                                               {"read_[k]", "java", 'y'},
                                                               {"f.isra.0", "java", 'r'},
                                                               {"[libz.so.1]", "java", 'r'},
                                                               {"JS:fib /a/b.js:1", "js", 'g'},
                                                               {"node::Start", "js", 'y'},
                                                               {"uv_run", "js", 'r'},
                                                               {"f", "mem", 'g'},
                                                               {"f", "io", 'b'}})
    EXPECT_EQ(hue_of(name, palette), hue) << name;
}

}  // namespace
}  // namespace stackpipe::test
