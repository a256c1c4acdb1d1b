#pragma once

#include <exception>

#include "core/load/input_reading.hpp"

namespace stackpipe {

/// A small input, parsed and waiting for its turn.
struct ReadInput {
  std::string name;
  Contents contents{};
  Notes notes{};
  std::vector<std::pair<Batch, std::uint64_t>> batches{};  ///< Each batch with the index of its first line.
  std::exception_ptr failure{};
};

bool is_worth_reading_ahead(const LoadPlan& plan, std::size_t input);

/// Reads small inputs side by side, from `first` on, with one file open for each job. `commit` gets them in
/// order and one at a time. It stops before an input that turns out not to be small, or is a log of calls.
void read_ahead(const LoadPlan& plan, std::size_t first, Symbols& symbols,
                const std::function<void(const ReadInput&)>& commit);

}  // namespace stackpipe
