#include "core/text/escape.hpp"
#include "writers/builtin.hpp"
#include "writers/comparison/runs.hpp"
#include "writers/folded/sorted_lines.hpp"

namespace stackpipe {
namespace {

std::string spell_for_folded(std::string_view name) {
  std::string text(name);
  for (char& c : text) {
    if (c == ';') c = ':';
    if (c == '\n' || c == '\r') c = ' ';
  }
  return text;
}

StackNames::Spelling spelling_for(const Output& out) {
  if (out.terminal_columns() == 0) return spell_for_folded;
  // A terminal would obey the escape codes in a name.
  return [](std::string_view name) { return printable(spell_for_folded(name)); };
}

class MergedWriter final : public Writer {
 public:
  explicit MergedWriter(const WriterContext& context)
      : context_(context),
        names_(context.profile, context.options, spelling_for(context.out)),
        merged_(context.profile, names_, {}) {
    require_equal_periods(context);
  }

  void write(const Sample& sample) override {
    const Value value = sample.value(context_.metric);
    merged_.add(sample, value);
    if (normalizes_)
      (context_.profile.source_of(sample.thread).is_baseline ? total_before_ : total_) += value;
  }

  void finish() override {
    merged_.finish();
    const auto append_counts = [&](PathId path, std::string& line) {
      if (compares_) (line += ' ') += before(path).to_string();
      ((line += ' ') += merged_.self(path).to_string()) += '\n';
    };
    folded_output::write_sorted_lines(merged_, names_, append_counts, context_.jobs, context_.out);
  }

 private:
  [[nodiscard]] Value before(PathId path) const {
    const Value value = merged_.self_before(path);
    return normalizes_ ? value.scaled(total_.share_of(total_before_)) : value;
  }

  WriterContext context_;
  StackNames names_;
  MergedStacks merged_;
  bool compares_ = context_.profile.has_baseline();
  bool normalizes_ = context_.options.flag("normalize");
  Value total_;
  Value total_before_;
};

class OrderedWriter final : public Writer {
 public:
  explicit OrderedWriter(const WriterContext& context)
      : context_(context), names_(context.profile, context.options, spelling_for(context.out)) {}

  void write(const Sample& sample) override {
    const Value value = sample.value(context_.metric);
    if (value.is_zero()) return;
    Output& out = context_.out;
    if (const NameId root = names_.root_of(sample.thread); root != NameId::none)
      out << names_.text(root) << ';';
    context_.profile.stacks.path(sample.stack, frames_);
    if (frames_.empty()) out << names_.text(names_.empty_stack());
    for (std::size_t i = 0; i < frames_.size(); ++i)
      out << (i == 0 ? "" : ";") << names_.text(names_.of(frames_[i]));
    out << ' ' << value.to_string() << '\n';
  }

  void finish() override {}

 private:
  WriterContext context_;
  StackNames names_;
  std::vector<FrameId> frames_;
};

}  // namespace

WriterType folded_writer() {
  return {.about = {.name = "folded",
                    .aliases = {"collapsed"},
                    .summary = "Folded stacks, one line for each distinct stack",
                    .example = "folded: {path: out/cpu.folded, root: none}",
                    .options = {root_option(),
                                granularity_option(),
                                {.name = "merge",
                                 .type = OptionType::flag,
                                 .default_value = "true",
                                 .help = "Add up equal stacks and sort them. With false, a line for each "
                                         "sample, in time order."},
                                {.name = "annotate",
                                 .type = OptionType::flag,
                                 .default_value = "false",
                                 .help = "Mark kernel, JIT and inlined frames with _[k], _[j] and _[i], as "
                                         "the FlameGraph scripts do."},
                                normalize_option()},
                    .check =
                        [](const Options& options) {
                          if (options.flag("normalize") && !options.flag("merge"))
                            options.reject("only merged stacks are compared", "normalize");
                        }},
          .endings = {".folded", ".collapsed", ".txt"},
          .needs =
              [](const Options& options) {
                const bool merges = options.flag("merge");
                return Needs{.order = merges ? Order::any : Order::global,
                             .baseline = options.flag("normalize") ? Needs::Baseline::required
                                         : merges                  ? Needs::Baseline::compared
                                                                   : Needs::Baseline::ignored,
                             .lines = granularity_in(options) != Granularity::function};
              },
          .make = [](const WriterContext& context) -> std::unique_ptr<Writer> {
            if (context.options.flag("merge")) return std::make_unique<MergedWriter>(context);
            return std::make_unique<OrderedWriter>(context);
          },
          .merges_threads =
              [](const Options& options) { return options.flag("merge") && !shows_thread_ids(options); }};
}

}  // namespace stackpipe
