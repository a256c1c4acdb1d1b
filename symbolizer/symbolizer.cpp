#include "symbolizer/symbolizer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe {

ModuleSymbols& Symbolizer::module_of(const Binary& binary) {
  std::unique_ptr<ModuleSymbols>& module = modules_[binary];
  if (!module) module = std::make_unique<ModuleSymbols>(search_.find(binary), detail_);
  return *module;
}

std::vector<FrameId> Symbolizer::frames_at(const Binary& binary, const Location& place, FrameText like,
                                           std::uint64_t uses) {
  std::vector<FrameId> frames;
  if (binary.path.empty() && binary.build_id.empty()) {
    count_without_module(uses);
    return frames;
  }
  ModuleSymbols& module = module_of(binary);
  const std::optional<std::uint64_t> address =
      place.mapping_limit == 0
          ? place.address
          : module.files().address_of(place.address - place.mapping_start + place.file_offset,
                                      place.file_offset);
  like.module = binary.path;
  if (address) intern(module.frames_at(*address), like, frames);
  frames.empty() ? count_unnamed(binary.path, module.advice(), uses, module.files().is_refused())
                 : count_named(uses);
  if (module.lacks_split_dwarf()) note_missing_split_dwarf(binary.path);
  return frames;
}

void Symbolizer::intern(std::span<const SourceFrame> functions, FrameText like,
                        std::vector<FrameId>& frames) {
  for (const SourceFrame& function : functions) {
    like.name = function.name;
    like.file = function.file;
    like.line = function.line;
    like.start_line = function.start_line;
    like.inlined = &function != functions.data();
    frames.push_back(symbols_.intern(like));
  }
}

void Symbolizer::count_unnamed(const std::string& module, const std::string& advice, std::uint64_t uses,
                               bool is_refused) {
  if (uses == 0) return;
  unnamed_[{module, advice}] += uses;
  all_uses_ += uses;
  unnamed_uses_ += uses;
  has_refused_file_ = has_refused_file_ || is_refused;
}

std::vector<std::string> Symbolizer::account(std::string_view noun) const {
  std::vector<std::string> texts;
  for (const std::string& module : lack_split_dwarf_)
    texts.push_back(
        fmt::format("{} lacks inlined functions, as its split DWARF data was not found; give its .dwp file "
                    "with --symbol-path",
                    printable(module)));
  if (unnamed_.empty()) return texts;

  std::vector<std::pair<std::pair<std::string, std::string>, std::uint64_t>> modules(unnamed_.begin(),
                                                                                     unnamed_.end());
  std::ranges::stable_sort(modules, std::greater{}, [](const auto& entry) { return entry.second; });
  const auto share_of = [&](std::uint64_t uses) {
    return format_share(static_cast<double>(uses) / static_cast<double>(all_uses_));
  };
  std::string& text = texts.emplace_back(fmt::format("{} of {} have no name", share_of(unnamed_uses_), noun));
  const std::size_t shown = std::min<std::size_t>(modules.size(), 4);
  std::uint64_t rest = unnamed_uses_;
  for (const auto& [key, uses] : std::span(modules).first(shown)) {
    text += fmt::format("\n         {} in {}: {}", share_of(uses),
                        key.first.empty() ? "no module" : printable(key.first), key.second);
    rest -= uses;
  }
  if (rest > 0)
    text +=
        fmt::format("\n         {} in {}", share_of(rest), count_of(modules.size() - shown, "other module"));
  return texts;
}

void Symbolizer::report(Notes& notes, std::string_view noun) const {
  const bool is_warning = unnamed_uses_ > all_uses_ / 4 || has_refused_file_ || !lack_split_dwarf_.empty();
  for (const std::string& text : account(noun)) is_warning ? notes.warn(text) : notes.remark(text);
}

}  // namespace stackpipe
