#include "writers/shared/function_names.hpp"

#include <fmt/core.h>

#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

FunctionName function_of(const FrameText& frame, Granularity granularity) {
  const std::string_view name = frame.name.empty() ? "[unknown]" : frame.name;
  switch (granularity) {
    case Granularity::function:
      return {name, frame.file, frame.start_line};
    case Granularity::file:
      return {frame.file.empty() ? name : frame.file, frame.file};
    case Granularity::line:
      return {name, frame.file, frame.line};
    default:
      return {name};
  }
}

}  // namespace

OptionSpec granularity_option() {
  return {.name = "granularity",
          .type = OptionType::choice,
          .default_value = "function",
          .help =
              "What frames are added up by: their function, its name alone, their file, or their function "
              "and line.",
          .choices = {"function", "name", "file", "line"}};
}

Granularity granularity_in(const Options& options) {
  if (options.text("granularity") == "name") return Granularity::name;
  const std::string& text = options.text("granularity");
  return text == "file" ? Granularity::file : text == "line" ? Granularity::line : Granularity::function;
}

std::string FunctionName::place() const {
  if (line == 0) return std::string(file);
  return file.empty() ? fmt::format("line {}", line) : fmt::format("{}:{}", file, line);
}

FunctionId FunctionNames::learn(FrameId frame) {
  const FunctionName function = function_of(symbols_.frame(frame), granularity_);
  // `[empty]` and `[unknown]` also stand for what has no name.
  if (function.has_place() || function.name.starts_with('[')) {
    by_frame_[frame] = index_of(intern(function)) + 1;
  } else {
    std::uint32_t& known = by_name_[symbols_.name_id(frame)];
    if (known == 0) {
      functions_.push_back(function);
      known = static_cast<std::uint32_t>(functions_.size());
    }
    by_frame_[frame] = known;
  }
  return id_at<FunctionId>(by_frame_[frame] - 1);
}

FunctionId FunctionNames::intern(const FunctionName& function) {
  const std::uint64_t hash = hash_text(function.name) + mix_ids(hash_text(function.file), function.line);
  return ids_.find_or_add(
      hash, [&](FunctionId id) { return (*this)[id] == function; },
      [&] {
        functions_.push_back(function);
        return id_at<FunctionId>(functions_.size() - 1);
      });
}

[[gnu::noinline]] bool is_preferred(const Symbols& symbols, FrameId frame, FrameId other) {
  const auto rank = [&](FrameId id) {
    const FrameText text = symbols.frame(id);
    return std::tuple(text.module, text.kind, text.inlined, !text.unfinished);
  };
  return rank(frame) < rank(other);
}

std::string frame_label(const FrameText& frame, Granularity granularity) {
  const FunctionName function = function_of(frame, granularity);
  const std::string place = granularity == Granularity::line ? function.place() : "";
  return place.empty() ? std::string(function.name) : fmt::format("{} ({})", function.name, place);
}

}  // namespace stackpipe
