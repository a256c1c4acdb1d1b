#include <cmath>
#include <map>

#include "writers/top/breakdown.hpp"

namespace stackpipe::top {
namespace {

constexpr double least_rise = 0.01;
/// In standard errors. It is high because every function is tried in every group.
constexpr double least_certainty = 5;

/// Sums over some groups, for one function's shares of them.
struct Moments {
  double count = 0;
  double shares = 0;
  double squares = 0;
  double per_sample = 0;  ///< The sum of 1 over each group's samples.

  Moments operator+(const Moments& other) const {
    return {count + other.count, shares + other.shares, squares + other.squares,
            per_sample + other.per_sample};
  }
  Moments operator-(const Moments& other) const {
    return {count - other.count, shares - other.shares, squares - other.squares,
            per_sample - other.per_sample};
  }
  [[nodiscard]] double mean() const { return shares / count; }
  [[nodiscard]] double deviations() const { return std::max(0.0, squares - shares * mean()); }
};

/// Returns how much of the shares' variance it explains to set `some` groups apart, or 0 if their rise may be
/// noise.
double explained_by(const Moments& some, const Moments& all) {
  const Moments rest = all - some;
  const double rise = some.mean() - rest.mean();
  const double scale = 1 / some.count + 1 / rest.count;
  const double between_groups =
      all.count > 2 ? (some.deviations() + rest.deviations()) / (all.count - 2) * scale : 0;
  const auto sampling = [&](const Moments& of) {
    const double share = std::max(of.mean() * (1 - of.mean()), all.mean() * (1 - all.mean()));
    return share * of.per_sample / (of.count * of.count);
  };
  const double error = std::sqrt(std::max(between_groups, sampling(some) + sampling(rest)));
  return rise >= std::max(least_rise, least_certainty * error) ? rise * rise / scale : 0;
}

}  // namespace

std::optional<Standout> find_standout(const Breakdown& breakdown, const FunctionNames& names,
                                      bool is_sampled) {
  const std::vector<std::size_t> groups = breakdown.grouping().in_order();
  // In the order of their names, so that a tie ends the same in every run.
  std::map<FunctionName, FunctionId> candidates;
  breakdown.for_each([&](FunctionId function, std::size_t group, const Breakdown::Costs& costs) {
    if (costs.self.share_of(breakdown.whole(group).value) >= least_rise)
      candidates.emplace(names[function], function);
  });
  std::optional<Standout> best;
  double most_explained = 0;
  for (const auto& [name, function] : candidates) {
    std::vector<Moments> each;
    Moments all;
    for (const std::size_t group : groups) {
      const Amount& whole = breakdown.whole(group);
      const double share = breakdown.of(function, group).self.share_of(whole.value);
      all = all + each.emplace_back(Moments{1, share, share * share,
                                            is_sampled ? 1 / std::max(1.0, whole.effective_samples()) : 0});
    }
    const auto consider = [&, id = function](const Moments& some, std::size_t place, bool is_step) {
      const double explained = some.count < all.count ? explained_by(some, all) : 0;
      if (explained <= most_explained) return;
      most_explained = explained;
      best = {id, place, is_step, some.mean(), (all - some).mean()};
    };
    Moments later;
    for (std::size_t place = groups.size(); place-- > 0;) {
      later = later + each[place];
      consider(each[place], place, false);
      consider(later, place, later.count > 1);
    }
  }
  return best;
}

}  // namespace stackpipe::top
