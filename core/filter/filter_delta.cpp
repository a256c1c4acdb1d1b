#include "core/filter/filter_delta.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace stackpipe {

void FilterDelta::add_input(const Sample& sample) {
  Balance& balance = balances_[sample.stack];
  balance.samples -= sample.count();
  balance.value -= sample.value(metric_);
}

void FilterDelta::add_output(const Sample& sample) {
  for (std::size_t metric = 0; metric < totals_.size(); ++metric) {
    if ((totals_[metric] += sample.value(metric)) > Value::largest()) {
      throw RunError(fmt::format("after a filter, the total of {} overflows 64 bits",
                                 describe(profile_.metrics[metric])));
    }
  }
  Balance& balance = balances_[sample.stack];
  balance.samples += sample.count();
  balance.value += sample.value(metric_);
}

void FilterDelta::finish(Report::FilterEffect& effect, Notes& notes) {
  const auto finish_part = [&](Value Balance::*part, std::size_t metric, Value& moved, Value& dropped) {
    Value lost;
    Value gained;
    for (std::size_t stack = 0; stack < profile_.stacks.size(); ++stack) {
      const Value change = balances_[id_at<StackId>(stack)].*part;
      change < Value{} ? lost -= change : gained += change;
    }
    moved = std::min(lost, gained);
    dropped = lost - moved;
    if (gained > lost) {
      notes.warn(fmt::format("the filter {} added {}", effect.name,
                             format_amount(gained - lost, profile_.unit_of(metric))));
    }
  };
  finish_part(&Balance::samples, 0, effect.samples_changed, effect.samples_dropped);
  finish_part(&Balance::value, metric_, effect.value_moved, effect.value_dropped);
}

}  // namespace stackpipe
