// Feeds a pipeline samples from memory, and receives them back once they are filtered.
// It prints "main 1" and "parse 3": the one sample in gc is too brief for min_count.
#include <iostream>
#include <map>
#include <stackpipe/plugin.hpp>
#include <stackpipe/run.hpp>

namespace sp = stackpipe::plugin;

using Stacks = std::vector<std::vector<std::string>>;
using Counts = std::map<std::string, std::uint64_t>;

class Feed : public sp::SampleFeeder {
 public:
  static sp::About about() { return {.name = "feed", .summary = "Our stacks", .flags = SP_IN_ORDER}; }

  Feed(const Host& host, const Stacks& stacks) : SampleFeeder(host), stacks_(stacks) {}

  void finish() override {
    for (const auto& names : stacks_) {
      std::vector<sp::Id> stack;
      for (const std::string& name : names) stack.push_back(frame_id(name));
      add(stack);
    }
  }

 private:
  const Stacks& stacks_;
};

class Receive : public sp::Writer {
 public:
  static sp::About about() {
    return {.name = "receive", .summary = "Counts running functions", .flags = SP_NO_FILE};
  }

  Receive(const Host& host, Counts& counts) : Writer(host), counts_(counts) {}

  void take(const sp::Sample& sample) override {
    if (!sample.stack.empty())
      counts_[std::string(frame(sample.stack.back()).name)] += sample.values[0].whole;
  }

 private:
  Counts& counts_;
};

int main() try {
  const Stacks stacks{{"main", "parse"}, {"main", "parse"}, {"main", "parse"}, {"main", "gc"}};
  Counts counts;
  sp::LinkedPlugin own("example");
  own.add<Feed>(stacks).add<Receive>(counts);
  stackpipe::run_yaml("{readers: [feed], filters: [min_count: 2], writers: [receive]}", {},
                      {.plugins = {own.get()}});
  for (const auto& [name, count] : counts) std::cout << name << ' ' << count << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
