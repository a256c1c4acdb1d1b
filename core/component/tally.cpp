#include "core/component/tally.hpp"

#include <fmt/core.h>

#include <tuple>

#include "core/text/numbers.hpp"

namespace stackpipe {

std::string Tally::noun() const { return fmt::format(fmt::runtime(counter->noun), detail, second_detail); }

std::string Tally::in_words(std::uint64_t count) const {
  const std::string rest = fmt::format(fmt::runtime(counter->wording), detail, second_detail);
  const std::string counted = noun();
  return counted.empty() ? rest : count_of(count, counted) + ' ' + rest;
}

bool operator<(const Tally& a, const Tally& b) {
  const auto key = [](const Tally& of) {
    return std::tie(of.counter->kind, of.counter->noun, of.counter->wording, of.counter->code, of.detail,
                    of.second_detail);
  };
  return key(a) < key(b);
}

}  // namespace stackpipe
