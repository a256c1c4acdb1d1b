// A plugin that uses each class of plugin.hpp as it was released.
#include <stackpipe/plugin.hpp>

using namespace stackpipe::plugin;

struct Words : Reader {
  static About about() { return {.name = "words", .summary = "A word a line", .sample = "a\nbb\n", .flags = SP_HAS_TIMES}; }
  explicit Words(const Host& host) : Reader(host) {
    add_metric("letters");
    set_period(1000);
  }
  void read(std::string_view line) override {
    if (line.empty() || line[0] == '@') return skip("no word");
    add({frame_id("main"), frame_id({line, "app", "a.c", 3, SP_FRAME_JIT})}, {1, line.size()},
        {.time = time += 1000, .thread = thread_id({"io", 1, 2}), .labels = labels_id({{"k", "v"}})});
  }
  std::int64_t time = 0;
};

struct Leaves : Filter {
  static About about() { return {.name = "leaves", .summary = "Keeps leaves", .options = {{"without", SP_TEXT, "none", "A leaf to drop."}}}; }
  using Filter::Filter;
  void take(const Sample& sample) override {
    if (sample.stack.empty()) return;
    frame(sample.stack.back()).name == text("without") ? drop() : restack(sample.stack.last(1));
  }
};

struct List : Writer {
  static About about() { return {.name = "list", .summary = "A line a sample", .endings = ".list"}; }
  using Writer::Writer;
  void survey(const Sample& sample) override { total += sample.values[shown_metric()]; }
  void take(const Sample& sample) override {
    for (const Id id : sample.stack) {
      const auto [name, module, file, line, flags] = frame(id);
      write(std::string(name) + ' ' + std::string(module) + ' ' + std::string(file) + ':' + std::to_string(line + flags) + ' ');
    }
    write(std::string(thread(sample.thread).name) + ' ' + std::to_string(labels(sample.labels).size()) + '\n');
  }
  void finish() override { write(total.to_string() + ' ' + std::string(metrics()[shown_metric()].name) + '\n'); }
  Amount total;
};

STACKPIPE_PLUGIN("wrapper1", "1.0", Words, Leaves, List)
