#include <array>

#include "core/text/pattern.hpp"
#include "filters/builtin.hpp"
#include "filters/shared/frame_renamer.hpp"

namespace stackpipe {
namespace {

struct Renaming {
  std::string_view preset;
  std::string_view match;
  std::string_view to;
  std::string_view field = "function";
};

constexpr std::array<Renaming, 5> presets{{
    {"java_lambdas", R"((\$\$Lambda)(\$\d+)?([/.+](0x)?[0-9a-f]+\b)?)", "$1"},
    {"go_generics", R"(\[go\.shape\.(?:[^][]|\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*\])*\])", "[...]"},
    {"v8_tiers", R"(^(JS|LazyCompile|Function|InterpretedFunction):[*~^+]?'?)", "JS:"},
    {"rust_hashes", R"(::h[0-9a-f]{16}(?:\.llvm\.\d+)?(_\[\w\])?$)", "$1"},
    {"pool_threads", R"(([^-_ #/:\d])[-_ #/:]+\d[-_:\d]*( \(.*\))?$)", "$1$2", "thread"},
}};

Renaming renaming_in(const Options& options) {
  for (const Renaming& preset : presets) {
    if (preset.preset == options.text("preset")) return preset;
  }
  return {"", options.text("match"), options.text("to"), options.text("field")};
}

void check_renaming(const Options& options) {
  if (options.is_given("preset")) {
    for (const std::string name : {"match", "to", "field"}) {
      if (options.is_given(name)) options.reject("a preset brings its own " + name, name);
    }
    return;
  }
  if (!options.is_given("match") || !options.is_given("to"))
    options.reject("rename needs match and to, or a preset: {preset: go_generics}");
  const std::string fault = Pattern(options.text("match")).fault_in(options.text("to"));
  if (!fault.empty()) options.reject("to is not valid: " + fault, "to");
}

class ThreadRenamer final : public Filter {
 public:
  ThreadRenamer(Profile& profile, FrameRenamer::Rewrite rewrite)
      : symbols_(profile.symbols), rewrite_(std::move(rewrite)) {}

  void push(const Sample& sample, Outlet& out) override {
    std::optional<ThreadId>& renamed = threads_[sample.thread];
    if (!renamed) renamed = symbols_.rename(sample.thread, rewrite_(symbols_.thread(sample.thread).name));
    has_matched_ = has_matched_ || *renamed != sample.thread;
    out.pass_as(sample, sample.stack, *renamed);
  }

  [[nodiscard]] bool has_matched() const override { return has_matched_; }

 private:
  Symbols& symbols_;
  FrameRenamer::Rewrite rewrite_;
  IdMap<ThreadId, std::optional<ThreadId>> threads_;
  bool has_matched_ = false;
};

std::unique_ptr<Filter> make(const Options& options, Profile& profile) {
  const Renaming renaming = renaming_in(options);
  const auto rewrite = [pattern = Pattern(renaming.match), to = std::string(renaming.to)](
                           std::string_view text) { return pattern.replace_all(text, to); };
  if (renaming.field == "thread") return std::make_unique<ThreadRenamer>(profile, rewrite);
  return std::make_unique<FrameRenamer>(profile,
                                        renaming.field == "module" ? &FrameText::module
                                        : renaming.field == "file" ? &FrameText::file
                                                                   : &FrameText::name,
                                        rewrite);
}

}  // namespace

FilterType rename_filter() {
  std::vector<std::string> preset_names;
  for (const Renaming& preset : presets) preset_names.emplace_back(preset.preset);
  return {
      .about = {.name = "rename",
                .summary = "Rewrites the names of functions, modules or threads, so that equal ones merge",
                .example = R"(rename: {match: '^(worker)-\d+$', to: $1, field: thread})",
                .options = {{.name = "match",
                             .type = OptionType::pattern,
                             .help = "An RE2 pattern. Each match is replaced."},
                            {.name = "to",
                             .help = "What replaces it; $1 is its first group, and $$ a dollar sign."},
                            {.name = "field",
                             .type = OptionType::choice,
                             .default_value = "function",
                             .help = "What is renamed.",
                             .choices = {"function", "module", "file", "thread"}},
                            {.name = "preset",
                             .type = OptionType::choice,
                             .help = "A ready-made match and to.",
                             .choices = preset_names}},
                .check = check_renaming},
      .needs = [](const Options& options) { return Needs{.lines = options.text("field") == "file"}; },
      .make = make};
}

}  // namespace stackpipe
