#pragma once

#include <deque>

#include "core/text/json.hpp"
#include "writers/top/functions.hpp"

namespace stackpipe::html {

/// For a comparison: how far each function may change by noise alone, so that the page can leave that grey.
class NoiseBands {
 public:
  explicit NoiseBands(const WriterContext& context);

  void add(const Sample& sample);

  /// For each metric, the bands of the total and of the self cost of each of `names`, as `script/noise.js`
  /// reads them. A name that a metric lacks has null.
  [[nodiscard]] Json to_json(const std::vector<std::string_view>& names) const;

 private:
  const ProfileTables& profile_;
  std::deque<top::FunctionTotals> metrics_;
};

}  // namespace stackpipe::html
