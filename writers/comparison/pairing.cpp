#include "writers/comparison/pairing.hpp"

#include <array>

namespace stackpipe {
namespace {

/// How many equal items would be as certain as some with unequal weights (Kish's effective sample size).
struct EffectiveCount {
  double sum = 0;
  double squares = 0;

  void add(double weight) {
    sum += weight;
    squares += weight * weight;
  }
  [[nodiscard]] double get() const { return squares == 0 ? 0 : sum * sum / squares; }
};

}  // namespace

void level_pairs(Series& before, Series& after, const std::vector<std::size_t>& pairs_before,
                 const std::vector<std::size_t>& pairs_after, std::size_t count) {
  const std::array series{&before, &after};
  const std::array pairs{&pairs_before, &pairs_after};
  std::vector<std::array<Series, 2>> by_pair(count);
  for (const std::size_t side : {0, 1}) {
    for (std::size_t run = 0; run < series.at(side)->runs.size(); ++run)
      by_pair[pairs.at(side)->at(run)].at(side).runs.push_back(series.at(side)->runs[run]);
  }
  std::vector<double> sizes;
  EffectiveCount all;

  for (const auto& [own_before, own_after] : by_pair) {
    const bool is_whole = !own_before.runs.empty() && !own_after.runs.empty();

    all.add(sizes.emplace_back(is_whole ? own_before.mean() + own_after.mean() : 0));
  }
  for (const std::size_t side : {0, 1}) {
    EffectiveCount runs;
    for (std::size_t index = 0; Series::Run & run : series.at(side)->runs) {
      const std::size_t pair = pairs.at(side)->at(index++);
      const double size = sizes[pair] > 0 ? sizes[pair] / all.sum : 0;
      run = {size > 0 ? run.cost / size : 0, all.sum > 0 ? size / by_pair[pair].at(side).inputs() : 1};
      runs.add(run.inputs);
    }
    for (Series::Run& run : series.at(side)->runs) run.inputs *= runs.get() / runs.sum;
    // The pairs' sizes and the growth were estimated from these runs, half from each side.
    series.at(side)->degrees_of_freedom = runs.get() - (all.get() + 1) / 2;
  }
}

}  // namespace stackpipe
