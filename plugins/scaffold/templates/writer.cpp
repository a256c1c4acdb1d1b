#include <map>
#include <stackpipe/plugin.hpp>

namespace sp = stackpipe::plugin;

class NewWriter : public sp::Writer {
 public:
  static sp::About about() {
    return {.name = "new_plugin",
            .summary = "Each running function with its total",
            .example = "new_plugin: out/leaves.new_plugin",
            .endings = ".new_plugin",
            // Without these, samples come one by one in time order, and with their labels.
            .flags = SP_ANY_ORDER | SP_NO_LABELS,
            .options = {{.name = "heading", .help = "A first line."}}};
  }

  explicit NewWriter(const sp::Host& host) : Writer(host), metric_(shown_metric()) {}

  void take(const sp::Sample& sample) override {
    const std::string name(sample.stack.empty() ? "[empty]" : frame(sample.stack.back()).name);
    totals_[name] += sample.values[metric_];
  }

  void finish() override {
    for (const std::string& heading : texts("heading")) write(heading + '\n');
    for (const auto& [name, total] : totals_) write(name + '\t' + total.to_string() + '\n');
  }

 private:
  std::size_t metric_;
  // By name and not by id: ids differ from run to run, and the output must not.
  std::map<std::string, sp::Amount> totals_;
};

STACKPIPE_PLUGIN("new_plugin", "0.1", NewWriter)
