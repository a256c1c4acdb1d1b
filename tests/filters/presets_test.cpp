#include <functional>

#include "core/text/pattern.hpp"
#include "core/text/strings.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

/// One program, and what its preset must make of each recording of it.
struct RecordedProgram {
  std::string preset;
  std::vector<std::string> recordings;  ///< In `tests/data/presets/PRESET`, without `.gz`.
  std::vector<std::string> calls;       ///< Names, or runs of them, that every recording must have.
  std::string plumbing;                 ///< Matches what every recording loses.
};

std::vector<RecordedProgram> recorded_programs() {
  return {
      {"python",
       {"py-spy.folded", "py-spy.speedscope.json", "py-spy.chrome.json", "austin.folded", "python.perf"},
       {"work (app.py)", "total (app.py)", "<lambda> (app.py)", "line (app.py)", "<genexpr> (app.py)",
        "fib (prices.py)", "_add (fractions.py)", "forward (fractions.py)"},
       "_bootstrap|_find_and_load|trampoline|__libc_start|Py_RunMain"},
      {"node",
       {"node.perf", "node.cpuprofile"},
       {"JS:work /tmp/app/app.js;JS:total /tmp/app/app.js", "JS:line /tmp/app/app.js;JS:fib /tmp/app/app.js",
        "JS:Cart /tmp/app/app.js", "JS:get size /tmp/app/app.js", "JS:Till.open /tmp/app/app.js",
        "JS:normalize node:path", "JS:late file:///tmp/app/late.mjs", "RegExp:(a|b)*c"},
       R"(Module\._|executeUserEntryPoint|internal/modules|Trampoline|__libc_start)"},
      {"java",
       {"java.jfr", "java.perf", "jstack.txt", "async.folded", "async-signatures.folded", "async.jfr"},
       {"shop.App.work;java.lang.reflect.Method.invoke;shop.App.audit", "shop.App.work;shop.App$1.run",
        "shop.App$Cart.<init>", "shop.App$Cart.total;java.util.ArrayList.forEach",
        "shop.App$Cart.lambda$total$0"},
       R"(internal.reflect.\w*MethodAccessor|start_thread|thread_native_entry|JavaCalls|JavaMain|clone3|libjvm\.so[.`])"},
      {"go",
       {"go.pb", "go.traces.txt", "go.perf", "goroutines.txt"},
       {"main.work;main.(*Cart[...]).Total;main.work.func1;main.fib", "main.Fold[...];main.work.func2",
        "main.Till.Open;main.fib", "main.rescue;runtime.gopanic;main.rescue.func1",
        "sort.Slice;sort.pdqsort_func"},
       R"(runtime\.(main|goexit)|gowrap|abi0|(^|;)panic;)"},
      {"cpp",
       {"cpp.perf", "cpp-mangled.perf", "gperftools.folded", "bpftrace.txt"},
       {"main;work;shop::Cart<int>::Cart;(anonymous namespace)::fib", "shop::Cart<int>::operator()",
        "shop::Cart<int>::operator<", "shop::Cart<int>::operator bool", "shop::operator<< <int>",
        "shop::twice<int>", "shop::label",
        "shop::total<work(int)::{lambda(int)#1}>;work(int)::{lambda(int)#1}::operator()",
        "work;work(int)::{lambda(auto:1)#2}::operator()<int>",
        "std::sort<int*, work(int)::{lambda(int, int)#3}>"},
       "__libc_start|start_thread|__invoke|_M_run|_Function_handler"}};
}

class Presets : public testing::Test, protected Folder {
 protected:
  [[nodiscard]] std::string run(const std::string& arguments, const std::string& input) const {
    const Exit exit = shell("stackpipe run -q " + arguments, input);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.out;
  }

  /// Calls `check` with each program and the content of each of its recordings.
  static void for_each_recording(
      const std::function<void(const RecordedProgram&, const std::string&)>& check) {
    for (const RecordedProgram& program : recorded_programs()) {
      for (const std::string& recording : program.recordings) {
        SCOPED_TRACE(recording);
        check(program, data(fmt::format("presets/{}/{}.gz", program.preset, recording)));
      }
    }
  }

  static bool has_calls(const std::string& folded, const std::string& calls) {
    for (std::string_view rest = folded; !rest.empty();) {
      const std::string_view line = take_until(rest, '\n');
      if (contains(fmt::format(";{};", line.substr(0, line.rfind(' '))), ';' + calls + ';')) return true;
    }
    return false;
  }
};

TEST_F(Presets, GiveEveryFormatTheSameNames) {
  for_each_recording([&](const RecordedProgram& program, const std::string& recording) {
    const std::string folded = run(program.preset, recording);
    for (const std::string& calls : program.calls) EXPECT_TRUE(has_calls(folded, calls)) << calls;
  });
}

TEST_F(Presets, HidePlumbingInEveryFormat) {
  for_each_recording([&](const RecordedProgram& program, const std::string& recording) {
    const Pattern plumbing(program.plumbing);
    EXPECT_TRUE(plumbing.matches(fold(recording)));
    EXPECT_FALSE(plumbing.matches(run(program.preset, recording)));
  });
}

TEST_F(Presets, DropNoSample) {
  write("counts.yaml", "writers: [folded: {metric: samples}]\n");
  for_each_recording([&](const RecordedProgram& program, const std::string& recording) {
    write("p.yaml", fmt::format("extends: [{}, counts.yaml]\n", program.preset));
    EXPECT_EQ(total_of(run("p.yaml", recording)),
              total_of(fold(recording, "auto", "folded={metric: samples}")));
  });
}

TEST_F(Presets, ChangeNothingInTheirOwnOutput) {
  for_each_recording([&](const RecordedProgram& program, const std::string& recording) {
    const std::string folded = run(program.preset, recording);
    EXPECT_EQ(run(program.preset, folded), folded);
    // Unlike folded stacks, this output still has each frame's file.
    write("p.yaml", fmt::format("extends: {}\nwriters: [samples]\n", program.preset));
    EXPECT_EQ(run(program.preset, run("p.yaml", recording)), folded);
  });
}

TEST_F(Presets, NodeCanDropWhatOnlyPerfHas) {
  for (const std::string recording : {"node.perf", "node.cpuprofile"}) {
    const std::string folded = run("node --set node_columns.enabled=true --set node_urls.enabled=true",
                                   data("presets/node/" + recording + ".gz"));
    EXPECT_TRUE(has_calls(folded, "JS: /tmp/app/app.js:15;JS:line /tmp/app/app.js")) << recording;
    EXPECT_TRUE(has_calls(folded, "JS: /tmp/app/late.mjs:1;JS:late /tmp/app/late.mjs")) << recording;
  }
}

TEST_F(Presets, PythonKeepsThePackageOfALibraryOrARelativePath) {
  const std::string input = R"([{"stack": [{"name": "f", "file": "/srv/shop/cart.py"},
      {"name": "g", "file": "/v/lib/python3.12/site-packages/a/b.py"}]}])";
  EXPECT_EQ(run("python", input), "f (cart.py);g (a/b.py) 1\n");
  write("p.yaml",
        "extends: python\nfilters: [rename: {field: file, match: ^/srv/, to: '', before: python_files}]\n");
  EXPECT_EQ(run("p.yaml", input), "f (shop/cart.py);g (a/b.py) 1\n");
}

TEST_F(Presets, LeaveNativeFunctionsWithoutTheirFiles) {
  const std::string input = R"([{"stack": [{"name": "f", "module": "/lib/libz.so", "file": "/src/z.c"}]}])";
  EXPECT_EQ(run("python", input), "f 1\n");
  EXPECT_EQ(run("node", input), "f 1\n");
}

TEST_F(Presets, JavaNamesNativeFunctionsAsPerfDoes) {
  EXPECT_EQ(
      run("java",
          "libjvm.so.A::f;libc.so.6.read;.schedule 1\nlibjvm.so`A::f(int) const;libc.so.6`read;schedule 1\n"),
      "A::f;read;schedule 2\n");
  EXPECT_EQ(run("java", "libc.so.6;com.acme.so.Cart.add 1\n"), "libc.so.6;com.acme.so.Cart.add 1\n");
}

}  // namespace
}  // namespace stackpipe::test
