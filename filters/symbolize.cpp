
#include "core/text/strings.hpp"
#include "filters/builtin.hpp"
#include "filters/shared/stack_map.hpp"
#include "symbolizer/symbolizer.hpp"

namespace stackpipe {
namespace {

class Symbolize final : public Filter {
 public:
  Symbolize(const Options& options, ProfileTables& profile)
      : profile_(profile),
        symbolizer_(options, {.inlined_calls = options.flag("inline"), .lines = true}, profile.symbols),
        stacks_(profile, StackId::empty) {}

  void push(const Sample& sample, Outlet& out) override {
    out.pass(sample, stacks_.get(sample.stack, [&](StackId caller, StackId stack) {
      return profile_.stacks.extend(caller, frames_for(profile_.stacks.key(stack)));
    }));
  }

  [[nodiscard]] bool has_matched() const override { return symbolizer_.has_counted(); }
  [[nodiscard]] std::vector<std::string> warnings() const override {
    return symbolizer_.account("distinct addresses");
  }

 private:
  const std::vector<FrameId>& frames_for(FrameId id) {
    std::vector<FrameId>& frames = frames_[id];
    if (!frames.empty()) return frames;
    const FrameText frame = profile_.symbols.frame(id);
    if (frame.unsymbolized && frame.location != LocationId::none) {
      const Location place = profile_.symbols.location(frame.location);
      frames = symbolizer_.frames_at({std::string(frame.module), to_lower(place.build_id)}, place,
                                     {.name = {}, .kind = frame.kind, .location = frame.location});
    }
    if (frames.empty()) frames = {id};
    return frames;
  }

  ProfileTables& profile_;
  Symbolizer symbolizer_;
  IdMap<FrameId, std::vector<FrameId>> frames_;
  StackMap<StackId> stacks_;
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
      .needs = always({.addresses = Needs::Addresses::unnamed}),
      .make = make_filter<Symbolize>};
}

}  // namespace stackpipe
