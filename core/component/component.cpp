#include "core/component/component.hpp"

namespace stackpipe {

void Needs::add(const Needs& more) {
  order = std::max(order, more.order);
  time = std::max(time, more.time);
  baseline = std::max(baseline, more.baseline);
  runs = std::max(runs, more.runs);
  addresses = std::max(addresses, more.addresses);
  labels.others = std::max(labels.others, more.labels.others);
  labels.keys.insert(labels.keys.end(), more.labels.keys.begin(), more.labels.keys.end());
  for (const auto flag :
       {&Needs::survey, &Needs::counts, &Needs::inputs, &Needs::metrics, &Needs::squares, &Needs::lines})
    this->*flag = this->*flag || more.*flag;
}

}  // namespace stackpipe
