#pragma once

#include "core/component/options.hpp"
#include "core/model/source.hpp"

namespace stackpipe {

/// The option `side`. With it, a comparison of a recording with itself can choose different samples for each
/// side.
class Side {
 public:
  static OptionSpec option() {
    return {.name = "side",
            .type = OptionType::choice,
            .default_value = "both",
            .help = "In a comparison, the side that is filtered. The other side stays whole.",
            .choices = {"both", "profile", "baseline"}};
  }

  explicit Side(const Options& options)
      : has_profile_(options.text("side") != "baseline"), has_baseline_(options.text("side") != "profile") {}

  [[nodiscard]] bool has(const Source& source) const {
    return source.is_baseline ? has_baseline_ : has_profile_;
  }

 private:
  bool has_profile_;
  bool has_baseline_;
};

}  // namespace stackpipe
