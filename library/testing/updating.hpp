#pragma once

#include "library/testing/pipeline_tests.hpp"

namespace stackpipe {

struct Update {
  const PipelineTest* test;
  std::string stacks;
};

/// Makes each test expect its stacks: in its `expect_file`, or in the pipeline file, all the rest of which
/// stays as it is. Throws a RunError, and then changes nothing, where that cannot be done safely.
void update_expectations(const Layer& layer, const std::vector<PipelineTest>& all,
                         const std::vector<Update>& updates);

}  // namespace stackpipe
