#include <stackpipe/plugin.hpp>

#include "library/conformance/check.hpp"
#include "library/registry.hpp"
#include "plugins/native/loader.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

namespace sp = stackpipe::plugin;

/// Each line says what to do.
class Obedient : public sp::Reader {
 public:
  static sp::About about() {
    return {.name = "obedient",
            .summary = "x",
            .sample = "a\nb\n",
            .flags = SP_HAS_TIMES,
            .options = {{.name = "mode",
                         .type = SP_CHOICE,
                         .fallback = "split",
                         .help = "x",
                         .choices = "split whole never"},
                        {.name = "shift", .type = SP_NUMBER, .fallback = "-1.5", .help = "x", .least = -2}}};
  }
  static void check(const sp::Host& options) {
    if (options.text("mode") == "never") options.reject("mode", "not that");
  }
  explicit Obedient(const sp::Host& host) : Reader(host) {
    add_metric("size", "bytes");
    set_period(1'000'000);
    if (text("mode") == "split") allow_splitting();
  }
  void read(std::string_view line) override {
    if (line == "throw") throw std::runtime_error("out of\x1b luck");
    if (line == "frame") return add(std::array{sp::Id{99}});
    if (line == "thread") return add({}, {}, {.thread = 99});
    if (line == "values") return add({}, {1, 2, 3});
    if (line == "late") return add_metric("other");
    if (line == "write") return raw()->write(raw(), {});
    if (line == "option") return skip(text("nothing"));
    if (line == "leave") return leave_out("of no interest");
    if (line == "warn") return warn("shift is " + std::to_string(number("shift")));
    if (line.size() != 1) return skip("not one letter");
    add(std::array{frame_id("main"),
                   frame_id({.name = line, .module = "app", .line = 3, .flags = SP_FRAME_KERNEL})},
        {1, parse_amount("2.5").value_or(0)},
        {.time = std::int64_t{line[0] - 'a'} * 1'000'000,
         .thread = thread_id({"io", 1, 2}),
         .labels = labels_id({{"key", line}})});
  }
};

/// Numbers its records, and so must not claim that it can be split.
class Careless : public sp::Reader {
 public:
  static sp::About about() { return {.name = "careless", .summary = "x", .sample = "a\na\na\n"}; }
  static int sniff(std::string_view head) { return head.starts_with("main;") ? SP_CERTAIN : SP_UNLIKE; }
  explicit Careless(const sp::Host& host) : Reader(host) { allow_splitting(); }
  void read(std::string_view line) override {
    if (line == "a") add(std::array{frame_id(std::to_string(++number_))});
  }
  void finish() override { number_ = 0; }

 private:
  int number_ = 0;
};

class Bytes : public sp::Reader {
 public:
  using Reader::Reader;
  static sp::About about() {
    return {.name = "bytes", .summary = "x", .sample = "\xFF\xFE\r\x01", .flags = SP_READS_BYTES};
  }
  static int sniff(std::string_view head) { return head.starts_with("\xFF\xFE\r") ? SP_CERTAIN : SP_UNLIKE; }
  void read(std::string_view block) override {
    for (const char byte : block) add(std::array{frame_id(std::to_string(static_cast<unsigned char>(byte)))});
  }
};

/// Drops samples of the commonest leaf, and reverses the others.
class Contrary : public sp::Filter {
 public:
  using Filter::Filter;
  static sp::About about() { return {.name = "contrary", .summary = "x"}; }
  void survey(const sp::Sample& sample) override {
    if (!sample.stack.empty() && ++counts_[sample.stack.back()] > counts_[commonest_])
      commonest_ = sample.stack.back();
  }
  void take(const sp::Sample& sample) override {
    if (!sample.stack.empty() && sample.stack.back() == commonest_) return drop();
    restack(std::vector(sample.stack.rbegin(), sample.stack.rend()));
  }

 private:
  std::map<sp::Id, int> counts_;
  sp::Id commonest_ = 0;
};

template <std::uint32_t Flags>
class Lister : public sp::Writer {
 public:
  using Writer::Writer;
  static sp::About about() {
    return {.name = Flags == 0 ? "lister" : "hasty", .summary = "x", .flags = Flags};
  }
  void take(const sp::Sample& sample) override {
    write(std::to_string(sample.time) + ' ' + std::string(thread(sample.thread).name) + ' ' +
          sp::Amount(sample.values[shown_metric()]).to_string() + ' ');
    write(metrics()[shown_metric()].unit);
    for (const auto& [key, value] : labels(sample.labels))
      write(' ' + std::string(key) + '=' + std::string(value));
    for (const sp::Id id : sample.stack)
      write(' ' + std::string(frame(id).name) + (frame(id).flags == SP_FRAME_KERNEL ? "_[k]" : ""));
    write("\n");
  }
};

const sp_plugin& toys() {
  return *sp::detail::declare<Obedient, Careless, Bytes, Contrary, Lister<0>, Lister<SP_ANY_ORDER>>("toys",
                                                                                                    "1");
}

const Registry& with_toys() {
  static const Registry all = [] {
    Registry made = make_registry();
    native::add_plugin(&toys(), "toys.so", made);
    return made;
  }();
  return all;
}

Job toy(const std::string& input, const std::string& from = "obedient", const std::string& to = "folded") {
  return {.input = input, .from = from, .to = to, .components = &with_toys()};
}

std::string refusal(const std::function<void(sp_plugin&, sp_component&)>& spoil) {
  sp_plugin plugin = toys();
  sp_component component = plugin.components[0];
  plugin.components = &component;
  plugin.component_count = 1;
  spoil(plugin, component);
  Registry components = registry();
  try {
    native::add_plugin(&plugin, "toys.so", components);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "none";
}

std::string checked(const std::vector<std::string>& targets, const Registry& components = with_toys()) {
  const check::Setup setup{.input = "", .settings = {.allows_exec = true}};
  return check::check_all(check::subjects_named(targets, setup, components), setup, components).text;
}

TEST(NativePlugin, CarriesAllOfASampleBothWays) {
  for (const std::string from : {"obedient", "obedient={mode: whole}"}) {
    const Outcome outcome = convert(toy("b\n\n# note\noops\nleave\nwarn\na\n", from, "lister"));
    EXPECT_EQ(outcome.output, "0 io 2.5 bytes key=a main a_[k]\n1000000 io 2.5 bytes key=b main b_[k]\n");
    EXPECT_THAT(outcome.summary,
                AllOf(HasSubstr("skipped  1 line\n         in0:4: not one letter: 'oops'"),
                      HasSubstr("left out 1 record of no interest"), HasSubstr("obedient: shift is -1.5")));
  }
  EXPECT_EQ(spans(toy("a\n", "obedient={frequency: 2}")), "+main@0 +a@0 -a@0.5 -main@0.5");
}

TEST(NativePlugin, MakesAmountsOfAnyNumber) {
  EXPECT_EQ(sp::Amount(2.5).to_string(), "2.5");
  EXPECT_EQ(sp::Amount(0.9999999999).to_string(), "1");
  EXPECT_TRUE(sp::Amount(2) < sp::Amount(2.5F));
  EXPECT_THROW(static_cast<void>(sp::Amount(-5)), std::out_of_range);
}

TEST(NativePlugin, ReadsBytesAsTheyAre) {
  EXPECT_EQ(convert(toy("\xFF\xFE\r\n", "bytes")).output, "10 1\n13 1\n254 1\n255 1\n");
}

TEST(NativePlugin, FiltersAcrossBatchesAndGaps) {
  Job job = toy(repeated("m;a 1\nm;b 1\nm;a 1\nm;x 1\n", 1000), "folded");
  job.filters = {"ignore=x", "contrary"};
  const Outcome outcome = convert(job);
  EXPECT_EQ(outcome.output, "b;m 1000\n");
  EXPECT_THAT(outcome.summary, HasSubstr("contrary dropped 2,000 samples"));
}

TEST(NativePlugin, HasItsOptionsChecked) {
  EXPECT_THAT(failure_of(toy("a\n", "obedient={mode: splt}")), HasSubstr("did you mean 'split'"));
  EXPECT_THAT(failure_of(toy("a\n", "obedient={shift: -3}")), HasSubstr("from -2 up"));
  EXPECT_EQ(failure_of(toy("a\n", "obedient={mode: never}")),
            "usage: --from obedient={mode: never}: not that");
}

TEST(NativePlugin, IsNamedForItsFaults) {
  for (const auto& [line, cause] : std::map<std::string, std::string>{{"throw", "out of\\x1b luck"},
                                                                      {"frame", "99 as the id of a frame"},
                                                                      {"thread", "99 as the id of a thread"},
                                                                      {"values", "3 values"},
                                                                      {"late", "add_metric after open"},
                                                                      {"write", "not for its kind"},
                                                                      {"option", "the option 'nothing'"}}) {
    EXPECT_THAT(
        failure_of(toy("a\n" + line + '\n')),
        AllOf(StartsWith("run: in0: the reader obedient of the plugin toys failed: "), HasSubstr(cause)));
  }
}

TEST(NativePlugin, IsRefusedIfItIsNotFit) {
  EXPECT_THAT(refusal([](sp_plugin& plugin, sp_component&) { plugin.interface_version = 99; }),
              StartsWith("cannot load the plugin toys.so: it was built for interface version 99"));
  EXPECT_THAT(refusal([](sp_plugin& plugin, sp_component&) { plugin.name = "gpu_memory"; }),
              HasSubstr("gpu_memory.so"));
  EXPECT_THAT(refusal([](sp_plugin&, sp_component& part) { part.name = "collapsed"; }),
              HasSubstr("taken by a built-in"));
  EXPECT_THAT(refusal([](sp_plugin&, sp_component& part) { part.name = "gpu_memory"; }),
              HasSubstr("taken by the plugin gpu_memory"));
  EXPECT_THAT(refusal([](sp_plugin&, sp_component& part) { part.name = "A b"; }), HasSubstr("not 'A b'"));
  EXPECT_THAT(refusal([](sp_plugin&, sp_component& part) { part.size = 0; }),
              HasSubstr("size of an sp_component"));
  EXPECT_THAT(refusal([](sp_plugin&, sp_component& part) { part.read = nullptr; }),
              HasSubstr("lacks the callback read"));
  const Folder folder;
  EXPECT_THAT(folder.shell("stackpipe list --plugin '" BUILD_DIR "/tests/no_plugin.so'").err,
              HasSubstr("no_plugin.so: it does not export the symbol stackpipe_plugin"));
}

TEST(NativePlugin, IsNeverFoundInTheWorkingDirectory) {
  const Folder folder;
  folder.shell("mkdir plugins && echo junk > x.so && cp x.so plugins");
  EXPECT_EQ(folder.shell("STACKPIPE_PLUGIN_PATH=:.:plugins: stackpipe list").status, 0);
  for (const std::string command : {"STACKPIPE_PLUGIN_PATH=$PWD stackpipe list",
                                    "stackpipe list --plugin x.so", "stackpipe list --plugin plugins"}) {
    const Folder::Exit exit = folder.shell(command);
    EXPECT_EQ(exit.status, 2);
    EXPECT_THAT(exit.err, HasSubstr("x.so: "));
  }
  EXPECT_THAT(folder.shell("stackpipe run -", "plugins: [./x.so]").err,
              HasSubstr("the plugin './x.so' is not loaded"));
  EXPECT_THAT(
      folder.shell("mkdir own && cp '" BUILD_DIR "/plugins/gpu_memory.so' own && stackpipe list --plugin own")
          .out,
      HasSubstr("own/gpu_memory.so"));
}

TEST(Conformance, EveryComponentThatShipsPasses) {
  EXPECT_THAT(checked({}, registry()), AllOf(HasSubstr("reader gpu_memory"), HasSubstr("writer budget"),
                                             testing::EndsWith(" 0 failures\n")));
  EXPECT_THAT(checked({"filter:exec=[cat]", "writer:exec={command: [cat]}"}),
              testing::EndsWith("2 components checked, 0 failures\n"));
}

TEST(Conformance, FindsFaults) {
  EXPECT_THAT(checked({"obedient", "bytes", "contrary", "lister"}), testing::EndsWith(" 0 failures\n"));
  EXPECT_THAT(checked({"careless"}),
              AllOf(HasSubstr("FAIL  is picked by auto"), HasSubstr("FAIL  gives the same however"),
                    HasSubstr("FAIL  does not pass over")));
  EXPECT_THAT(checked({"hasty"}), HasSubstr("FAIL  gives the same when it gets more"));
}

}  // namespace
}  // namespace stackpipe::test
