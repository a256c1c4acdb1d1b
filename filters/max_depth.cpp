#include <stackpipe/plugin.hpp>

#include "filters/builtin.hpp"

namespace stackpipe {
namespace {

class MaxDepth final : public plugin::FrameFilter {
 public:
  static plugin::About about() {
    return {.name = "max_depth",
            .summary = "Keeps only the outermost frames of each stack",
            .example = "max_depth: 20",
            .options = {{.name = "depth",
                         .type = SP_INTEGER,
                         .help = "How many to keep.",
                         .least = 1,
                         .most = 1e9,
                         .is_required = true}}};
  }

  explicit MaxDepth(const Host& host) : FrameFilter(host), most_(integer("depth")) {}

  plugin::Id map_frame(plugin::Id frame, plugin::Id /*caller*/, std::size_t depth) override {
    return depth < most_ ? frame : 0;
  }

 private:
  std::uint64_t most_;
};

}  // namespace

void add_max_depth(plugin::LinkedPlugin& components) { components.add<MaxDepth>(); }

}  // namespace stackpipe
