#include "core/limits.hpp"

#include <fmt/core.h>

namespace stackpipe {

std::string Limit::complaint() const {
  return fmt::format(
      "{} is past the limit of {} {}; raise it with --set limits.{}=N, or under 'limits:' in the pipeline",
      subject, most, unit, name);
}

void Limit::refuse() const { throw LimitError(*this); }

}  // namespace stackpipe
