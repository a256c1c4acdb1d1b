#include <algorithm>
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
    {"rust_hashes", R"(::h[0-9a-f]{16}(?:\.llvm\.\d+)?$)", ""},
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
    for (const std::string name : {"match", "to", "field", "from"}) {
      if (options.is_given(name)) options.reject("a preset brings its own " + name, name);
    }
    return;
  }
  if (!options.is_given("match") || !options.is_given("to"))
    options.reject("rename needs match and to, or a preset: {preset: go_generics}");
  const std::string fault = Pattern(options.text("match")).fault_in(options.text("to"));
  if (!fault.empty()) options.reject("to is not valid: " + fault, "to");
  if (options.is_given("from") && options.text("field") == "thread")
    options.reject("from names a frame's fields, so it cannot rename a thread", "from");
}

bool is_frame_field(std::string_view field) {
  return field == "function" || field == "module" || field == "file" || field == "line";
}

std::string_view FrameText::*text_named(std::string_view field) {
  return field == "module" ? &FrameText::module : field == "file" ? &FrameText::file : &FrameText::name;
}

/// Joins the frame's `fields` with tabs. A field that the frame lacks is empty.
std::string joined_fields(const FrameText& frame, const std::vector<std::string>& fields) {
  std::string joined;
  for (const std::string& field : fields) {
    if (&field != &fields.front()) joined += '\t';
    if (field != "line") {
      joined += frame.*text_named(field);
    } else if (frame.line != 0) {
      joined += std::to_string(frame.line);
    }
  }
  return joined;
}

/// Empty where `field` itself is matched.
std::vector<std::string> fields_to_match(const Options& options) {
  return options.is_given("from") ? options.list("from") : std::vector<std::string>();
}

Needs needs_of(const Options& options) {
  const auto is_of_source = [](std::string_view field) { return field == "file" || field == "line"; };
  return {.lines = is_of_source(options.text("field")) ||
                   std::ranges::any_of(fields_to_match(options), is_of_source)};
}

class ThreadRenamer final : public Filter {
 public:
  ThreadRenamer(ProfileTables& profile, const Renaming& renaming)
      : symbols_(profile.symbols), pattern_(renaming.match), to_(renaming.to) {}

  void push(const Sample& sample, Outlet& out) override {
    std::optional<ThreadId>& renamed = threads_[sample.thread];
    if (!renamed)
      renamed =
          symbols_.rename(sample.thread, pattern_.replace_all(symbols_.thread(sample.thread).name, to_));
    has_matched_ = has_matched_ || *renamed != sample.thread;
    out.pass_as(sample, sample.stack, *renamed);
  }

  [[nodiscard]] bool has_matched() const override { return has_matched_; }

 private:
  Symbols& symbols_;
  Pattern pattern_;
  std::string to_;
  IdMap<ThreadId, std::optional<ThreadId>> threads_;
  bool has_matched_ = false;
};

std::unique_ptr<Filter> make(const Options& options, ProfileTables& profile) {
  const Renaming renaming = renaming_in(options);
  if (renaming.field == "thread") return std::make_unique<ThreadRenamer>(profile, renaming);
  const auto text = text_named(renaming.field);
  const auto rewrite = [pattern = Pattern(renaming.match), to = std::string(renaming.to),
                        from = fields_to_match(options), text](const FrameText& frame) {
    if (from.empty()) return pattern.replace_all(frame.*text, to);
    const std::string joined = joined_fields(frame, from);
    return pattern.matches(joined) ? pattern.replace_all(joined, to) : std::string(frame.*text);
  };
  return std::make_unique<FrameRenamer>(profile, text, rewrite);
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
                             .choices = preset_names},
                            {.name = "from",
                             .type = OptionType::texts,
                             .help = "The fields of a frame to match in place of field, joined by tabs. If "
                                     "they match, the result replaces field.",
                             .accepts = is_frame_field,
                             .form = "function, module, file or line"}},
                .check = check_renaming},
      .needs = needs_of,
      .make = make};
}

}  // namespace stackpipe
