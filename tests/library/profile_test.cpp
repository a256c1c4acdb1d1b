#include <stackpipe/profile.hpp>
#include <thread>

#include "tests/support/support.hpp"

namespace stackpipe::test::profile_object {
namespace {

Profile profile_of(std::string_view bytes, LoadOptions options = {}) {
  options.bytes = {{"in", bytes}};
  return load({"in"}, options);
}

std::string rows_of(const Profile& profile, const TopOptions& options = {}) {
  std::string text;
  for (const Profile::Row& row : profile.top(options))
    text += fmt::format("{} {}/{} ", row.name, row.self, row.total);
  return text;
}

const std::string stacks = "main;parse;lex 3\nmain;parse 1\nmain;draw 6\n";

TEST(Profile, AnswersManyQuestionsAndNeverChanges) {
  const Profile all = profile_of(stacks);
  const Profile parsing = all.filter("focus=^parse");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(rows_of(parsing), "lex 3/3 parse 1/4 main 0/4 ");
    EXPECT_EQ(rows_of(all, {.limit = 2, .sort = "total"}), "main 0/10 draw 6/6 ");
    EXPECT_EQ(parsing.filter("hide=lex").render("folded"), "main;parse 4\n");
    EXPECT_EQ(parsing.metrics().at(0).total, 4);
    EXPECT_EQ(all.metrics().at(0).total, 10);
  }
  EXPECT_THAT(parsing.summary(),
              AllOf(HasSubstr("10 samples"), HasSubstr("focus dropped 6"), Not(HasSubstr("wrote"))));
}

TEST(Profile, WritesWhatARunWrites) {
  const Folder folder;
  for (const std::string name :
       {"perf/header.perf", "pprof/heap.pb.gz", "folded/py-spy.folded", "other/jfr-print.txt"}) {
    const std::string path = SOURCE_DIR "/tests/data/" + name;
    const Profile profile = load({path}).filter("max_depth=5");
    for (const std::string writer :
         {"folded", "flamegraph", "chrome", "speedscope", "perfetto", "pprof", "samples", "top"}) {
      const Folder::Exit ran =
          folder.shell(fmt::format("stackpipe convert '{}' --filter max_depth=5 --to {}", path, writer));
      ASSERT_EQ(ran.status, 0) << ran.err;
      EXPECT_TRUE(profile.render(writer) == ran.out) << name << " to " << writer;
    }
  }
}

TEST(Profile, ReplaysSamplesThatWentToDisk) {
  std::mt19937 random(1);
  const std::string recording = random_perf(random, 40'000);
  const Profile profile = profile_of(recording);
  const std::string expected = fold(recording, "auto", "folded={merge: false}");
  for (int round = 0; round < 2; ++round) EXPECT_TRUE(profile.render("folded={merge: false}") == expected);
}

TEST(Profile, VisitsSamplesWithAllTheyHave) {
  const Profile profile = profile_of(
      R"({"ts": 2, "stack": ["[truncated]", "b"], "weight": 5, "labels": {"size": "12 kB", "route": "/pay"}})"
      "\n"
      R"({"ts": 1, "stack": [{"name": "a", "file": "a.c", "line": 7}], "weight": 2.5, "thread": {"name": "io", "tid": 9}})"
      "\n");
  std::string seen;
  profile.for_each_sample([&](const Profile::Sample& sample) {
    const Profile::Frame& leaf = sample.stack.back();
    seen += fmt::format("{} {} {}:{} {} {}/{} {}", sample.time.value(), leaf.name, leaf.file, leaf.line,
                        sample.values[1], sample.thread, sample.tid.value_or(-1), sample.is_truncated);
    for (const Profile::Label& label : sample.labels)
      seen += fmt::format(" {}={},{},{}", label.key, label.text, label.number.value_or(-1), label.unit);
    seen += fmt::format(" of {}\n", profile.top().size());
  });
  EXPECT_EQ(seen,
            "1000000000 a a.c:7 2.5 io/9 false of 3\n2000000000 b :0 5 /-1 true route=/pay,-1, size=12 "
            "kB,12,kB of 3\n");
}

TEST(Profile, ComparesWithAnotherEachAfterItsOwnFilters) {
  const Profile changes =
      profile_of(stacks).filter("hide=lex").compared_with(profile_of("main;parse 9\nmain;gone 2\n"));
  EXPECT_EQ(changes.render("folded"), "main;draw 0 6\nmain;gone 2 0\nmain;parse 9 4\n");
  const Profile::Row row = changes.filter("focus=parse").top().at(0);
  EXPECT_EQ(std::tuple(row.name, row.baseline_self, row.self), std::tuple("parse", 9, 4));
  EXPECT_EQ(changes.metrics().at(0).baseline_total, 11);
  EXPECT_THROW(static_cast<void>(changes.compared_with(changes)), Error);
  EXPECT_THROW(static_cast<void>(profile_of(stacks).compared_with(profile_of(data("pprof/heap.pb.gz")))),
               Error);
}

TEST(Profile, ComparesRunsAsTheProgramDoes) {
  const Folder folder;
  for (int run = 0; run < 3; ++run) {
    folder.write(fmt::format("old{}", run), fmt::format("m;f {}\nm;g 500\n", 100 + run));
    folder.write(fmt::format("new{}", run), fmt::format("m;f {}\nm;g 501\n", 200 + run));
  }
  const Profile changes = load({folder.path("new*")}).compared_with(load({folder.path("old*")}));
  EXPECT_EQ(changes.render("top"), folder.shell("stackpipe diff 'old*' 'new*' --to top").out);
  EXPECT_TRUE(changes.write(folder.path("verdict"), {.writer = "budget={rules: [{match: f, increase: 10%}]}"})
                  .is_over_budget);
  EXPECT_THAT([&] { return load({folder.path("*0")}).compared_with(load({folder.path("old*")})).top(); },
              testing::ThrowsMessage<Error>(HasSubstr("in both the profile and its baseline")));
}

TEST(Profile, RefusesWhatARunRefuses) {
  const Folder folder;
  folder.write("perf.txt", data("perf/header.perf"));
  const Profile heap = profile_of(data("pprof/heap.pb.gz"));
  const auto refuses = [](const std::string& cause) {
    return testing::ThrowsMessage<Error>(HasSubstr(cause));
  };
  EXPECT_THAT([&] { return heap.filter("fokus=x"); }, refuses("focus"));
  EXPECT_THAT([&] { return heap.filter("min_count=3").top(); }, refuses("time order"));
  EXPECT_THAT([&] { return heap.filter("exec=[cat]").top(); }, refuses("--allow-exec"));
  EXPECT_THAT([&] { return heap.top({.sort = "per_call"}); }, refuses("log of calls"));
  EXPECT_EQ(profile_of("f 0 b\nf 1 e\nf 2 b\nf 3 e\n").top({.sort = "per_call"}).at(0).calls, 2);
  EXPECT_THAT([&] { return heap.top({.metric = "cpu"}); }, refuses("no metric"));
  EXPECT_THAT([&] { heap.write(folder.path("perf.txt")); }, refuses("--force"));
  EXPECT_THAT([&] { return profile_of(stacks, {.keep_times = false}).render("chrome"); },
              refuses("keep_times"));
  EXPECT_EQ(rows_of(profile_of(stacks, {.keep_times = false}), {.limit = 1}), "draw 6/6 ");
}

TEST(Profile, ReportsProgressAndCanBeCancelled) {
  const Folder folder;
  std::stop_source source;
  const Control stopping{[&](const Progress& /*progress*/) { source.request_stop(); }, source.get_token()};
  EXPECT_THROW(profile_of(stacks, {.control = stopping}), Cancelled);

  folder.write("in", stacks);
  std::uint64_t read = 0;
  const Profile profile =
      load({folder.path("in")}, {.control = {[&](const Progress& progress) { read = progress.done; }}});
  EXPECT_EQ(read, stacks.size());
  EXPECT_THROW(profile.write(folder.path("out.svg"), {.control = stopping}), Cancelled);
  EXPECT_THROW(
      run_yaml("{readers: [auto], writers: [folded]}", {.inputs = {folder.path("in")}, .control = stopping}),
      Cancelled);
  EXPECT_THAT(folder.names(), ElementsAre("in"));
  EXPECT_EQ(profile.metrics().at(0).total, 10);
}

TEST(Profile, ServesSeveralThreads) {
  const Profile profile = profile_of(stacks);
  std::array<std::string, 4> answers;
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (std::string& answer : answers)
      threads.emplace_back([&] { answer = profile.filter("hide=parse").render("folded"); });
  }
  EXPECT_THAT(answers, testing::Each("main 1\nmain;draw 6\nmain;lex 3\n"));
}

TEST(OwnOutput, ThatHoldsMoreThanTheOtherInputsIsRefused) {
  const Folder folder;
  folder.write("a", "m;a 1\n");
  folder.write("b", "m;b 2\n");
  const Folder::Exit ran =
      folder.shell("stackpipe convert -q a b -o both.partial && stackpipe convert both.partial a");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("count twice"));
}

TEST(FilterEffect, IsGivenInTheMetricThatIsShown) {
  EXPECT_THAT(
      convert({data("pprof/heap.pb.gz"), "auto", {"ignore=main"}, "folded={metric: alloc_objects}"}).summary,
      HasSubstr("% of alloc_objects"));
}

TEST(PartialWriter, IsPickedByItsEndingAndComesAfterTheFilters) {
  const Folder folder;
  folder.write("in", stacks);
  EXPECT_EQ(
      folder.shell("stackpipe convert in --filter focus=lex -o a.partial && stackpipe convert a.partial").out,
      "main;parse;lex 3\n");
  EXPECT_EQ(folder
                .shell("stackpipe convert in -o a.partial --force && stackpipe convert in --partial b && cmp "
                       "a.partial b")
                .status,
            0);
}

}  // namespace
}  // namespace stackpipe::test::profile_object
