#pragma once

#include <deque>

#include "core/text/json.hpp"
#include "writers/top/functions.hpp"

namespace stackpipe::html {

/// Computes how far each function in a comparison may change by noise alone. The page draws such changes
/// grey.
class NoiseBands {
 public:
  explicit NoiseBands(const WriterContext& context);

  void add(const Sample& sample);

  /// Returns, for each metric and each of `names`, the bands of the total and the self cost, in the form that
  /// `script/noise.js` reads. The entry is null if the metric lacks the name.
  [[nodiscard]] Json to_json(const std::vector<FunctionName>& names);

 private:
  const ProfileTables& profile_;
  std::deque<top::FunctionTotals> metrics_;
};

}  // namespace stackpipe::html
