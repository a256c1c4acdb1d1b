// How often a comparison is wrong with default settings, on seeded runs whose pace differs by 15% by chance.
#include <fmt/core.h>

#include <deque>
#include <random>

#include "library/run/run.hpp"
#include "pipeline/pipeline.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

using Factors = std::map<std::string, double>;

class NoisyRuns : public testing::Test {
 protected:
  /// `factors` scale the work of single functions, or of "all".
  std::string run(Factors factors) {
    const double pace =
        std::lognormal_distribution<double>(0, 0.15)(dice_) * factors.try_emplace("all", 1).first->second;
    std::string text;
    for (int i = 0; i < 12; ++i) {
      const std::string name = i == 0 ? "hash" : i == 1 ? "parse" : fmt::format("step{}", i);
      const double mean = (i < 2 ? 1500 : 200 + 50 * i) * pace * factors.try_emplace(name, 1).first->second;
      text += fmt::format("main;{} {}\n", name, std::poisson_distribution<int>(mean)(dice_));
    }
    return text;
  }

  struct Result {
    std::string output;
    bool is_over;
  };

  static Result compare(const std::vector<std::string>& before, const std::vector<std::string>& after,
                        const std::string& writer, const std::string& reader_options = "") {
    RunSettings settings{.jobs = 1};
    std::string yaml = "writers: [" + writer + "]";
    for (const auto& [section, runs] : {std::pair("baseline", &before), {"readers", &after}}) {
      yaml += fmt::format("\n{}: [folded: {{{}path: [", section, reader_options);
      for (const std::string& text : *runs) {
        const std::string name = fmt::format("run{}", settings.memory_inputs.size());
        settings.memory_inputs[name] = text;
        yaml += name + ',';
      }
      yaml += "]}]";
    }
    Result result;
    settings.memory_outputs["-"] = &result.output;
    result.is_over =
        !run_pipeline(parse_pipeline(yaml, "p", {}, registry()), settings, registry()).notes.breaches.empty();
    return result;
  }

  Result compare_runs(std::pair<int, int> sides, const Factors& factors, const std::string& writer) {
    std::vector<std::string> before(sides.first);
    std::vector<std::string> after(sides.second);
    for (std::string& text : before) text = run({});
    for (std::string& text : after) text = run(factors);
    return compare(before, after, writer);
  }

  static constexpr const char* gate = "budget: {rules: [{match: ^hash$, increase: 10%}]}";
  std::mt19937 dice_{7};
};

class GateOnEach : public NoisyRuns {
 protected:
  static constexpr const char* each = "budget: {rules: [{each: true, increase: 10%}]}";

  /// The functions that are blamed when five runs of `before` are compared with five of `after`.
  static std::string blamed(const std::string& before, const std::string& after) {
    const std::string output = compare(std::vector(5, before), std::vector(5, after), each).output;
    std::string names;
    for (std::size_t at = 0; (at = output.find("OVER  '", at)) != std::string::npos; at += 7)
      names += output.substr(at + 7, output.find('\'', at + 7) - at - 7) + ' ';
    return names;
  }

  const std::string rest_ = "main;a 3000\nmain;b 3000\nmain;c 3000\nmain;d 3000\nmain;e 3000\n";
};

TEST_F(GateOnEach, KeepsFalseAlarmsLowAndFindsASmallFunction) {
  int false_alarms = 0;
  int found = 0;
  for (int trial = 0; trial < 40; ++trial) {
    false_alarms += compare_runs({1 + trial % 5, 5 - trial % 5}, {}, each).is_over ? 1 : 0;
    found += compare_runs({5, 5}, {{"step4", 1.6}}, each).output.starts_with("OVER  'step4'") ? 1 : 0;
  }
  EXPECT_LE(false_alarms, 2);
  EXPECT_GE(found, 38);
}

TEST_F(GateOnEach, BlamesWhereTheGrowthStarts) {
  const auto tree = [&](int serve, int lex, int build) {
    return rest_ + fmt::format("main;serve {}\nmain;serve;parse;lex {}\nmain;serve;parse;build {}\n", serve,
                               lex, build);
  };
  EXPECT_EQ(blamed(tree(2000, 1000, 1000), tree(2000, 5000, 1000)), "lex ");
  EXPECT_EQ(blamed(tree(2000, 1000, 1000), tree(2000, 3000, 3000)), "parse ");
  EXPECT_EQ(blamed(tree(2000, 1000, 1000), tree(6000, 1000, 1000)), "serve ");
  EXPECT_EQ(blamed(tree(2000, 1000, 1000), tree(2000, 3000, 1000) + "main;b 4000\n"), "b lex ");
}

TEST_F(GateOnEach, TellsANewFunctionFromARenamedOne) {
  EXPECT_EQ(blamed(rest_, rest_ + "main;a;log 2000\n"), "log ");
  EXPECT_EQ(blamed(rest_ + "main;old;inner 2000\n", rest_ + "main;fresh;other 2000\n"), "");
  EXPECT_EQ(blamed(rest_ + "main;old 2000\n", rest_ + "main;fresh 4000\n"), "fresh ");
  EXPECT_EQ(blamed(rest_, rest_ + "main;tiny 100\n"), "");
}

TEST_F(GateOnEach, ChecksOtherLimitsForEachMatch) {
  EXPECT_THAT(
      fold("m;a 50\nm;b 40\nm;c 10\n", "folded", "budget={rules: [{each: true, match: '^[bc]', self: 30%}]}"),
      AllOf(StartsWith("OVER  'b': self is 40 samples"), Not(HasSubstr("'c'"))));
}

TEST_F(NoisyRuns, AnUnsureVerdictCanFailTheGate) {
  const std::string rules = "budget: {rules: [{match: ^a$, increase: 10%}], format: json";
  EXPECT_THAT(compare({"m;a 100\n"}, {"m;a 120\n"}, rules + '}').output,
              StartsWith(R"({"passed": true, "outcome": "unsure")"));
  const Result strict = compare({"m;a 100\n"}, {"m;a 120\n"}, rules + ", unsure: fail}");
  EXPECT_TRUE(strict.is_over);
  EXPECT_THAT(strict.output,
              AllOf(StartsWith(R"({"passed": false)"), HasSubstr(R"("before": 100, "amount": 120)")));
}

TEST(TheVerdictAsAComment, StartsWithTheVerdictAndHasFilesAndLines) {
  const Folder folder;
  const auto profile = [](int count) {
    return fmt::format(
        R"({{"stack": ["m", {{"name": "f<T>", "file": "cart.js", "line": 12}}], "count": {}}})", count);
  };
  folder.write("old", profile(100));
  folder.write("new", profile(900));
  const Folder::Exit exit = folder.shell(
      "stackpipe diff old new --compare sum --to 'budget={format: markdown, rules: [{match: m, total: 100%}, "
      "{each: true, increase: 5%}]}'");
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(
      exit.out,
      AllOf(
          StartsWith("### Performance budget: 1 of 2 over\n\n**The check failed.**\n\n- **OVER** 'f\\<T\\>'"),
          HasSubstr("at cart.js:12\n"), HasSubstr("| cart.js:12 | 100 samples | 900 samples | +800.0% |")));
}

/// Benchmarks of very different sizes, with more runs of the large ones on one side.
class PairedRuns : public NoisyRuns {
 protected:
  int alarms_in_30(double growth, const std::string& option) {
    int alarms = 0;
    for (int trial = 0; trial < 30; ++trial) {
      RunSettings settings{.jobs = 1};
      std::deque<std::string> texts;
      std::string yaml = "writers: [budget: {" + option + "rules: [{match: ^hash$, increase: 10%}]}]";
      for (const bool is_before : {true, false}) {
        yaml += is_before ? "\nbaseline:" : "\nreaders:";
        for (const int size : {1, 2, 4, 8, 16, is_before ? 1 : 16, is_before ? 2 : 16}) {
          const std::string name = fmt::format("run{}", texts.size());
          settings.memory_inputs[name] = texts.emplace_back(run({{"hash", size * (is_before ? 1 : growth)}}));
          yaml += fmt::format("\n  - folded: {{path: {}, labels: {{size: {}}}}}", name, size);
        }
      }
      std::string output;
      settings.memory_outputs["-"] = &output;
      alarms +=
          run_pipeline(parse_pipeline(yaml, "p", {}, registry()), settings, registry()).notes.breaches.empty()
              ? 0
              : 1;
    }
    return alarms;
  }
};

TEST_F(PairedRuns, CompareLikeWithLike) {
  EXPECT_LE(alarms_in_30(1, "pair_by: size, "), 1);
  EXPECT_GE(alarms_in_30(1.4, "pair_by: size, "), 28);
  EXPECT_LE(alarms_in_30(1.4, ""), 15);
}

TEST_F(NoisyRuns, AChangeInBytesIsNotCalledNoiseWhereNoiseIsNotKnown) {
  EXPECT_THAT(compare({"m;leak 100\nm;b 900\nm;c 50\n"}, {"m;leak 900\nm;b 100\nm;c 50\n"}, "flamegraph",
                      "unit: bytes, ")
                  .output,
              AllOf(HasSubstr("the noise is not known"), Not(HasSubstr("(noise)"))));
}

class DefaultGate : public NoisyRuns, public testing::WithParamInterface<std::pair<int, int>> {
 protected:
  int alarms_in_40(const Factors& factors) {
    int count = 0;
    for (int trial = 0; trial < 40; ++trial) count += compare_runs(GetParam(), factors, gate).is_over ? 1 : 0;
    return count;
  }
};

TEST_P(DefaultGate, SeldomAlarmsWithoutCause) {
  EXPECT_LE(alarms_in_40({}), 2);
  EXPECT_LE(alarms_in_40({{"parse", 0.3}}), 2);
}

TEST_P(DefaultGate, FindsARegression) {
  EXPECT_GE(alarms_in_40({{"hash", 1.6}}), 36);
  EXPECT_GE(alarms_in_40({{"all", 4}}), 39);
}

INSTANTIATE_TEST_SUITE_P(Noise, DefaultGate,
                         testing::Values(std::pair(1, 1), std::pair(5, 1), std::pair(2, 5), std::pair(5, 5)));

TEST_F(NoisyRuns, PicturesAndTablesMarkOnlyWhatChanged) {
  const auto marked = [&](std::pair<int, int> sides, const Factors& factors) {
    const std::string json = compare_runs(sides, factors, "top: {format: json}").output;
    std::string names;
    for (std::string_view rest = json; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      if (!contains(line, R"("significant": true)")) continue;
      line.remove_prefix(line.find(R"("name": ")") + 9);
      names += take_until(line, '"');
    }
    return names;
  };
  for (const std::pair<int, int>& sides : {std::pair(1, 1), {5, 5}}) {
    int false_alarms = 0;
    int found = 0;
    int coloured = 0;
    for (int trial = 0; trial < 20; ++trial) {
      false_alarms += marked(sides, {}).empty() ? 0 : 1;
      found += marked(sides, {{"hash", 1.8}}) == "hash" ? 1 : 0;
      const std::string svg = compare_runs(sides, {}, "flamegraph").output;
      coloured += replaced(svg, ", within noise<", "").size() + 14 * std::string(", within noise<").size() ==
                          svg.size()
                      ? 0
                      : 1;
    }
    EXPECT_LE(false_alarms, 2);
    EXPECT_LE(coloured, 2);
    EXPECT_GE(found, 17);
  }
}

TEST_F(NoisyRuns, MeansDoNotDependOnTheNumberOfRuns) {
  const std::string usual = "m;hash 1000\nm;a 2000\nm;b 900\n";
  const std::string doubled = "m;hash 2000\nm;a 2000\nm;b 900\n";
  EXPECT_TRUE(compare({5, usual}, {2, doubled}, gate).is_over);
  EXPECT_FALSE(compare({2, usual}, {5, usual}, gate).is_over);
  EXPECT_THAT(
      compare({250, usual}, {130, doubled}, gate).output,
      AllOf(StartsWith("OVER"),
            HasSubstr("from 1,000 samples to 2,000 samples a run, in 250 runs before and 130 after")));
}

TEST_F(NoisyRuns, OneRunASideFindsAHugeOrANewCost) {
  EXPECT_TRUE(compare({"m;hash 1\nm;a 50\n"}, {"m;hash 100\nm;a 50\n"}, gate).is_over);
  EXPECT_TRUE(compare({"m;hash 10\n"}, {"m;hash 1000\n"}, gate).is_over);
  EXPECT_TRUE(compare({"m;a 50\n"}, {"m;hash 100\nm;a 50\n"}, gate).is_over);
  EXPECT_FALSE(compare({"m;a 50\n"}, {"m;hash 1\nm;a 50\n"}, gate).is_over);
}

TEST_F(NoisyRuns, ASlowMachineExcusesTimeButNotBytes) {
  const std::vector<std::string> before{"m;hash 1000\nm;a 2000\nm;b 900\n"};
  const std::vector<std::string> after{"m;hash 1300\nm;a 2600\nm;b 1170\n"};
  EXPECT_THAT(compare(before, after, gate, "unit: ms, ").output,
              AllOf(StartsWith("unsure"), HasSubstr("beyond the other functions' +30.0%")));
  EXPECT_TRUE(compare(before, after, gate, "unit: bytes, ").is_over);
}

}  // namespace
}  // namespace stackpipe::test
