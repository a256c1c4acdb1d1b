#pragma once

#include <memory>

#include "core/component/writer.hpp"
#include "writers/flamegraph/palette.hpp"

namespace stackpipe::flamegraph {

/// Draws merged stacks.
std::unique_ptr<Writer> make_graph(const WriterContext& context);

/// Draws each thread along one time axis. Every source must have a time order.
std::unique_ptr<Writer> make_chart(const WriterContext& context);

/// The share of the whole width that a frame needs to be drawn.
double least_share_in(const Options& options);

const Palette& palette_in(const Options& options);

/// An amount of the writer's metric for a caption: "326.7 ms of cpu-clock".
std::string total_in_words(Value total, const WriterContext& context);

}  // namespace stackpipe::flamegraph
