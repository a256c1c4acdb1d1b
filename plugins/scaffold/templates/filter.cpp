#include <stackpipe/plugin.hpp>

namespace sp = stackpipe::plugin;

class NewFilter : public sp::Filter {
 public:
  static sp::About about() {
    return {.name = "new_plugin",
            .summary = "Takes out the frames whose names have a prefix",
            .example = "new_plugin: {prefix: std}",
            // Without these, samples come one by one in time order, and with their labels.
            .flags = SP_ANY_ORDER | SP_NO_LABELS,
            .options = {{.name = "prefix", .fallback = "__", .help = "What those names start with."}}};
  }

  explicit NewFilter(const sp::Host& host) : Filter(host), prefix_(text("prefix")) {}

  void take(const sp::Sample& sample) override {
    std::vector<sp::Id> kept;
    for (const sp::Id id : sample.stack) {
      if (!frame(id).name.starts_with(prefix_)) kept.push_back(id);
    }
    restack(kept);  // Or drop(), to take the sample out of all totals.
  }

 private:
  std::string prefix_;
};

STACKPIPE_PLUGIN("new_plugin", "0.1", NewFilter)
