#include "core/component/component.hpp"

namespace stackpipe {

void Needs::add(const Needs& more) {
  order = std::max(order, more.order);
  for (const auto flag :
       {&Needs::survey, &Needs::consecutive_samples, &Needs::timeline, &Needs::sample_counts, &Needs::labels,
        &Needs::compares, &Needs::baseline, &Needs::replaces, &Needs::inputs, &Needs::all_metrics,
        &Needs::squares, &Needs::addresses, &Needs::all_events, &Needs::lines, &Needs::symbolizes,
        &Needs::few_valued_labels, &Needs::runs, &Needs::compared_runs})
    this->*flag = this->*flag || more.*flag;
  label_keys.insert(label_keys.end(), more.label_keys.begin(), more.label_keys.end());
}

}  // namespace stackpipe
