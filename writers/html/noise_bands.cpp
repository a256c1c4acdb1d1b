#include "writers/html/noise_bands.hpp"

#include <fmt/core.h>

#include <map>

namespace stackpipe::html {
namespace {

Json band_json(const top::FunctionTotals& totals, const Noise& noise, const top::Function& function,
               bool of_self, bool is_sampled) {
  const NoiseBand band = noise.band_of(totals.by_run(function, of_self), function.name.name);
  const auto part = of_self ? &top::Figures::self : &top::Figures::total;
  const Runs::Weights weights = totals.runs().weights();
  Amount both = (function.now.*part)();
  both += (function.before().*part)();
  const double weight_of_a_sample =
      is_sampled && !both.value.is_zero() ? both.sum_of_squares() / both.value.to_double() : 0;
  const double shown = (function.now.*part)().value.to_double() * weights.now +
                       (function.before().*part)().value.to_double() * weights.before;
  return Json::verbatim(fmt::format("[{:.10g},{:.10g},{:.4g},{:.10g}]", band.low, std::min(band.high, 1e300),
                                    weight_of_a_sample, shown));
}

}  // namespace

NoiseBands::NoiseBands(const WriterContext& context) : profile_(context.profile) {
  for (WriterContext own = context; profile_.has_baseline() && metrics_.size() < profile_.metrics.size();) {
    own.metric = metrics_.size();
    metrics_.emplace_back(own, top::FunctionTotals::Settings{});
  }
}

void NoiseBands::add(const Sample& sample) {
  for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
    if (profile_.measures(profile_.source_of(sample.thread), metric)) metrics_[metric].add(sample);
  }
}

Json NoiseBands::to_json(const std::vector<FunctionName>& names) {
  Json::Items metrics;
  for (top::FunctionTotals& totals : metrics_) {
    totals.finish();
    const bool is_sampled = profile_.counting_of(metrics.size()) == Counting::samples;
    std::map<FunctionName, const top::Function*> functions;
    if (totals.runs().count(true) > 0 && totals.runs().count(false) > 0) {
      for (const top::Function& function : totals.functions()) functions[function.name] = &function;
    }
    const Noise noise = totals.noise();
    metrics.push_back(Json::array_of(names, [&](const FunctionName& name) {
      const auto found = functions.find(name);
      if (found == functions.end()) return Json::null();
      return Json::array({band_json(totals, noise, *found->second, false, is_sampled),
                          band_json(totals, noise, *found->second, true, is_sampled)});
    }));
  }
  return Json::array(metrics);
}

}  // namespace stackpipe::html
