// A plugin whose filter multiplies every value, as for a profile of one request in a hundred:
//   stackpipe convert --plugin scale.so --filter scale=100 app.folded
#include <stackpipe/plugin.hpp>

namespace sp = stackpipe::plugin;

class Scale : public sp::EmittingFilter {
 public:
  static sp::About about() {
    return {.name = "scale",
            .summary = "Multiplies every value",
            .example = "scale: 100",
            .options = {
                {.name = "factor", .type = SP_NUMBER, .help = "What to multiply by.", .is_required = true}}};
  }

  explicit Scale(const Host& host) : EmittingFilter(host), factor_(number("factor")) {}

  void take(const sp::Sample& sample) override {
    std::vector<sp::Amount> values;
    for (const sp::Amount value : sample.values) values.emplace_back(value.to_double() * factor_);
    emit_sample(sample.stack, values, sample, sample_kind());
  }

 private:
  double factor_;
};

STACKPIPE_PLUGIN("scale", "1.0", Scale)
