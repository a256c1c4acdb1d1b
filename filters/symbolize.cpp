#include <map>

#include "core/text/strings.hpp"
#include "filters/builtin.hpp"
#include "filters/shared/stack_map.hpp"
#include "symbolizer/missing_names.hpp"
#include "symbolizer/module_symbols.hpp"

namespace stackpipe {
namespace {

class Symbolize final : public Filter {
 public:
  Symbolize(const Options& options, Profile& profile)
      : profile_(profile),
        search_(options),
        detail_{.inlined_calls = options.flag("inline"), .lines = true},
        stacks_(profile, StackId::empty) {}

  void push(const Sample& sample, Outlet& out) override {
    out.pass(sample, stacks_.get(sample.stack, [&](StackId caller, StackId stack) {
      return profile_.stacks.extend(caller, frames_for(profile_.stacks.key(stack)));
    }));
  }

  [[nodiscard]] bool has_matched() const override { return addresses_ > 0; }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<MissingNames> missing;
    for (const auto& [key, module] : modules_) {
      missing.push_back(
          {key.first, module.unnamed,
           key.first.empty() ? "the profile does not say which file they are in" : module.symbols->advice()});
    }
    const std::string text = describe_missing_names(std::move(missing), addresses_, "distinct addresses");
    return text.empty() ? std::vector<std::string>{} : std::vector{text};
  }

 private:
  struct OpenModule {
    std::unique_ptr<ModuleSymbols> symbols;
    std::uint64_t unnamed = 0;
  };

  const std::vector<FrameId>& frames_for(FrameId id) {
    std::vector<FrameId>& frames = frames_[id];
    if (!frames.empty()) return frames;
    const FrameText frame = profile_.symbols.frame(id);
    if (frame.unsymbolized && frame.location != LocationId::none) frames = look_up(frame);
    if (frames.empty()) frames = {id};
    return frames;
  }

  std::vector<FrameId> look_up(FrameText frame) {
    ++addresses_;
    const Location at = profile_.symbols.location(frame.location);
    // Interning may move the texts that a frame refers to.
    const auto entry = modules_.try_emplace({std::string(frame.module), to_lower(at.build_id)}).first;
    const auto& [path, build_id] = entry->first;
    OpenModule& module = entry->second;
    if (!module.symbols)
      module.symbols = std::make_unique<ModuleSymbols>(search_.find(path, build_id), detail_);
    // A mapping without a range says that the addresses are the file's own.
    const std::optional<std::uint64_t> address =
        at.mapping_limit == 0 ? at.address
                              : module.symbols->files().address_of(
                                    at.address - at.mapping_start + at.file_offset, at.file_offset);
    std::vector<FrameId> frames;
    for (const SourceFrame& found :
         address ? module.symbols->frames_at(*address) : std::vector<SourceFrame>{}) {
      frames.push_back(profile_.symbols.intern(FrameText{.name = found.name,
                                                         .module = path,
                                                         .file = found.file,
                                                         .line = found.line,
                                                         .kind = frame.kind,
                                                         .inlined = !frames.empty(),
                                                         .start_line = found.start_line,
                                                         .location = frame.location}));
    }
    if (frames.empty()) ++module.unnamed;
    return frames;
  }

  Profile& profile_;
  FileSearch search_;
  SymbolDetail detail_;
  std::map<std::pair<std::string, std::string>, OpenModule> modules_;  ///< By path and build id.
  IdMap<FrameId, std::vector<FrameId>> frames_;
  StackMap<StackId> stacks_;
  std::uint64_t addresses_ = 0;
};

}  // namespace

FilterType symbolize_filter() {
  return {
      .about = {.name = "symbolize",
                .summary = "Names the frames that have only an address, from their binaries and debug files",
                .example = "symbolize: {inline: false}",
                .options = {symbol_path_option(),
                            {.name = "inline",
                             .type = OptionType::flag,
                             .default_value = "true",
                             .help = "Whether inlined functions become frames."}}},
      .needs = always({.addresses = true, .symbolizes = true}),
      .make = [](const Options& options, Profile& profile) {
        return std::make_unique<Symbolize>(options, profile);
      }};
}

}  // namespace stackpipe
