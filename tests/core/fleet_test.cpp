#include <fmt/core.h>

#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

class Fleet : public testing::Test, protected Folder {
 protected:
  Fleet() {
    shell("mkdir -p p/cart p/pay/.hidden");
    write("p/cart/a.txt", "m;x 1\nm;y 2\n");
    write("p/cart/b.txt", "m;x 4\n");
    write("p/pay/.hidden/c.txt", "no;no 1\n");
    shell("gzip > p/pay/a.txt", "{\"stack\": [\"m\", \"y\"], \"count\": 8}\n");
  }

  [[nodiscard]] std::string out(const std::string& script) const {
    const Exit exit = shell(script);
    return exit.status == 0 ? exit.out : std::to_string(exit.status) + ": " + exit.err;
  }
};

TEST_F(Fleet, TakesFoldersGlobsAndLists) {
  for (const std::string script :
       {"stackpipe convert p", "stackpipe convert 'p/*'", "ls p/*/* | stackpipe convert --inputs-from -",
        "find p/cart -type f -print0 | stackpipe convert p/pay --inputs-from -"})
    EXPECT_EQ(out(script), "m;x 5\nm;y 10\n") << script;
  EXPECT_THAT(out("mkdir none; stackpipe convert none"), HasSubstr("the folder none has no files"));
}

TEST_F(Fleet, NoFileIsDoubledOrDroppedInSilence) {
  EXPECT_THAT(shell("stackpipe convert -q p p/pay").err,
              HasSubstr("left out p/pay/a.txt: a file that is named or linked twice"));
  EXPECT_THAT(shell("ln -s ../pay p/cart/more; stackpipe convert -q p/cart").err,
              HasSubstr("not read: 1 name, such as p/cart/more"));
  write("#1", "n;n 1\n");
  EXPECT_EQ(shell("stackpipe convert --inputs-from -", "# hosts\n#1\np/pay\n").out, "m;y 8\nn;n 1\n");
}

TEST_F(Fleet, ADamagedPartialResultIsNeverLeftOut) {
  shell("stackpipe convert p --partial whole; head -c 60 whole > cut; : > empty.partial.zst");
  for (const std::string name : {"cut", "empty.partial.zst"})
    EXPECT_THAT(out("stackpipe convert --from 'auto={max_unreadable: 90%}' whole " + name),
                AllOf(StartsWith("1: "), HasSubstr(name)));
}

TEST_F(Fleet, PartialResultsThatDoNotGoTogetherNameTheirInputs) {
  write("heap", data("pprof/heap.pb.gz"));
  EXPECT_THAT(
      out("stackpipe convert p --partial 1 && stackpipe convert heap --partial 2 && stackpipe convert 1 2"),
      AllOf(HasSubstr("a.txt (in 1) measures"), HasSubstr("but heap (in 2) measures")));
}

TEST_F(Fleet, LabelsComeFromThePathAndTheReader) {
  write("p.yaml",
        "readers: [auto: {path: 'p/{service}/{host}.txt', labels: {version: 2}}]\nfilters: [select: {label: "
        "host, value: a}, group_by: service, group_by: version]\nwriters: [folded]");
  EXPECT_EQ(out("stackpipe run p.yaml"),
            "version=2;service=cart;m;x 1\nversion=2;service=cart;m;y 2\nversion=2;service=pay;m;y 8\n");
  EXPECT_EQ(out("stackpipe run p.yaml $PWD/p/pay"), "version=2;service=pay;m;y 8\n");
  for (const std::string script :
       {"cd p/pay; stackpipe run ../../p.yaml .", "stackpipe run p.yaml p/pay/.//a.txt"})
    EXPECT_EQ(out(script), "version=2;service=pay;m;y 8\n") << script;
  EXPECT_THAT(shell("stackpipe run p.yaml p/pay -", "a;b 1\n").err, HasSubstr("gives no labels to 1 input"));
}

TEST_F(Fleet, AnUnreadableFileFailsTheRunOrIsLeftOutWhole) {
  // Its damage shows only after many samples, and it is too large to be read ahead.
  std::mt19937 random(1);
  std::string lines;
  while (lines.size() < 12'000'000)
    lines += fmt::format("bad;{:x}{:x} 1\n", random() % 99, 0) +
             fmt::format("# x{:x}{:x}{:x}{:x}\n", random(), random(), random(), random());
  shell(
      "gzip -1 | head -c -8 > p/cart/large; printf 12345678 >> p/cart/large; : > p/empty; ln -s gone p/link",
      lines);
  EXPECT_THAT(out("rm p/link; stackpipe convert p; s=$?; ln -s gone p/link; exit $s"),
              AllOf(StartsWith("1: "), HasSubstr("p/cart/large")));
  const Exit exit = shell("stackpipe convert p --from 'auto={max_unreadable: 50%}' --report r.json");
  EXPECT_EQ(exit.out, "m;x 5\nm;y 10\n");
  EXPECT_THAT(exit.err, AllOf(HasSubstr("3 inputs (folded and samples): 15 samples"),
                              HasSubstr("left out 3 unreadable files"), HasSubstr("p/empty: it is empty")));
  EXPECT_THAT(read("r.json"), HasSubstr(R"({"path": "p/link", "cause")"));
  EXPECT_THAT(out("stackpipe convert p --from 'auto={max_unreadable: 49%}'"),
              HasSubstr("3 of 6 inputs (50.0%) cannot be read"));
}

TEST_F(Fleet, ManyFilesGiveOneResultWithFewOpen) {
  std::mt19937 random(2);
  shell("mkdir many");
  for (int i = 0; i < 300; ++i)
    write(fmt::format("many/{}", i), random_perf(random, 12) + (i % 50 == 0 ? "junk\n" : ""));
  const auto run = [&](int jobs) {
    return out(fmt::format(
        "ulimit -n 40; stackpipe convert many -j {} --to samples --report r.json && cat r.json", jobs));
  };
  EXPECT_THAT(run(1), HasSubstr(R"("samples": 3600)"));
  EXPECT_TRUE(run(1) == run(8));
}

TEST_F(Fleet, PartialResultsMergeInAnyOrder) {
  write("p.yaml",
        "readers: [auto: 'p/{service}/{host}.txt']\nfilters: [min_samples: 6, group_by: host]\nwriters: "
        "[folded, pprof: all.pb.gz]");
  const std::string whole = out("stackpipe run p.yaml && cat all.pb.gz && rm all.pb.gz");
  EXPECT_THAT(whole, StartsWith("host=a;m 1\nhost=a;m;y 10\nhost=b;m 4\n"));
  EXPECT_EQ(out("for f in cart/a cart/b pay/a; do stackpipe run p.yaml p/$f.txt --partial $(echo $f | tr / "
                "-).partial; done; ls all*; true"),
            "");
  EXPECT_EQ(out("stackpipe run p.yaml pay-a.partial cart-b.partial p/cart/a.txt && cat all.pb.gz"), whole);
  EXPECT_EQ(out("stackpipe convert --from perf pay-a.partial cart-a.partial --partial two.partial.zst && "
                "stackpipe run p.yaml cart-b.partial two.partial.zst && cat all.pb.gz"),
            whole);
}

TEST_F(Fleet, APartialResultLosesNothingButTime) {
  for (const std::string file :
       {"perf/dwarf-inline.perf", "perf/srcline.perf", "pprof/heap.pb.gz", "other/py-spy.speedscope.json"}) {
    write("in", data(file));
    for (const std::string to :
         {"pprof", "top={format: json, by_thread: true}", "flamegraph={palette: kind, root: tid}"})
      EXPECT_TRUE(out("stackpipe convert in --partial - | stackpipe convert --to '" + to + "'") ==
                  out("stackpipe convert in --to '" + to + "'"))
          << file << to;
  }
  EXPECT_EQ(out("stackpipe convert in -j1 --partial -"), out("stackpipe convert in -j4 --partial -"));
  EXPECT_THAT(out("stackpipe convert in --partial - | head -c 999 | stackpipe convert"),
              HasSubstr("checksum"));
  EXPECT_THAT(out("stackpipe convert in --partial x --filter smooth"), StartsWith("2: "));
  EXPECT_THAT(out("printf 'a 1 b\\na 2 e\\n' | stackpipe convert --partial x"), HasSubstr("log of calls"));
}

TEST_F(Fleet, SkipsAddUpAndTheThresholdIsOfTheWhole) {
  write("bad", "a;b 1\nc;d 1\ne;f 1\ng;h 1\n" + repeated("oops\n", 6));
  write("good", repeated("a;b 1\n", 200));
  ASSERT_EQ(out("stackpipe convert bad --from folded --partial bad.partial && stackpipe convert good "
                "--partial good.partial"),
            "");
  EXPECT_THAT(out("stackpipe convert bad.partial"), HasSubstr("6 of 10 lines"));
  EXPECT_THAT(
      shell("stackpipe convert good.partial bad.partial").err,
      AllOf(HasSubstr("2 inputs (folded): 204 samples"), HasSubstr("skipped  6 lines\n         bad:5\n")));
  EXPECT_THAT(out("cp bad worse; stackpipe convert worse --from folded --partial worse.partial 2>/dev/null; "
                  "stackpipe convert good.partial bad.partial worse.partial"),
              HasSubstr("12 of 220 lines"));
}

TEST_F(Fleet, PiecesOfAFileAddUpToIt) {
  write("p.yaml", "readers: [auto: in]\nwriters: [folded: {root: tid}]");
  for (const std::string& input :
       {data("perf/header.perf"), data("folded/py-spy.folded"), data("other/bpftrace.txt"),
        data("pprof/heap.debug1.txt"), data("other/jfr-print.txt")}) {
    write("in", input);
    const Exit whole = shell("stackpipe run p.yaml");
    const Exit pieces = shell(
        "rm -f *.partial; stackpipe split p.yaml --piece-size 700 | tail -n +2 > all; test $(wc -l < all) "
        "-gt 3 || exit 9; n=0\n"
        "while read -r piece; do n=$((n + 1)); echo \"$piece\" | stackpipe run -q p.yaml --pieces - "
        "--partial $n.partial; done < all\n"
        "stackpipe run p.yaml *.partial");
    EXPECT_EQ(pieces.out + pieces.err, whole.out + whole.err);
  }
  for (const std::string edit : {"1d", "2d", "$d", "2p"})
    EXPECT_THAT(
        out("sed '" + edit + "' all | stackpipe run p.yaml --pieces - --partial x && stackpipe run p.yaml x"),
        HasSubstr("is missing, or was merged twice"))
        << edit;
  EXPECT_THAT(out("stackpipe split p.yaml --piece-size 700 --set readers.0.max_unreadable=1% | wc -l"),
              "2\n");
  EXPECT_THAT(out("echo >> in; stackpipe run p.yaml --pieces all"),
              HasSubstr("has changed since it was split"));
}

}  // namespace
}  // namespace stackpipe::test
