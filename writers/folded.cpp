#include "core/text/escape.hpp"
#include "writers/builtin.hpp"
#include "writers/shared/merged_stacks.hpp"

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
        merged_(context.profile, names_, {}) {}

  void write(const Sample& sample) override {
    const Value value = sample.value(context_.metric);
    merged_.add(sample, value);
    if (normalizes_)
      (context_.profile.source_of(sample.thread).is_baseline ? total_before_ : total_) += value;
  }

  void finish() override {
    merged_.finish();
    schedule_children(PathId::root, 0);
    while (!pending_.empty()) {
      const Visit visit = pending_.back();
      pending_.pop_back();
      const std::string_view name = name_of(visit.path);
      if (visit.is_for_callees) {
        if (prefix_.size() <= visit.prefix_size + name.size())
          prefix_.resize(2 * (visit.prefix_size + name.size() + 1));
        name.copy(prefix_.data() + visit.prefix_size, name.size());
        prefix_[visit.prefix_size + name.size()] = ';';
        schedule_children(visit.path, visit.prefix_size + name.size() + 1);
      } else {
        context_.out << std::string_view(prefix_.data(), visit.prefix_size) << name << ' ';
        if (compares_) context_.out << before(visit.path).to_string() << ' ';
        context_.out << merged_.self(visit.path).to_string() << '\n';
      }
    }
  }

 private:
  /// A path's own line and its callees' lines are sorted apart: `a`, then `a b`, and only then `a;c`.
  struct Visit {
    PathId path;
    bool is_for_callees;
    std::size_t prefix_size;
  };

  [[nodiscard]] Value before(PathId path) const {
    const Value value = merged_.self_before(path);
    return normalizes_ ? value.scaled(total_.share_of(total_before_)) : value;
  }

  [[nodiscard]] std::string_view name_of(PathId path) const { return names_.text(merged_.paths().key(path)); }

  [[nodiscard]] bool comes_before(const Visit& a, const Visit& b) const {
    const std::string_view first = name_of(a.path);
    const std::string_view second = name_of(b.path);
    const std::size_t shared = std::min(first.size(), second.size());
    if (const int order = first.substr(0, shared).compare(second.substr(0, shared)); order != 0)
      return order < 0;
    const auto next_byte = [shared](std::string_view name, const Visit& visit) -> int {
      if (name.size() > shared) return static_cast<unsigned char>(name[shared]);
      return visit.is_for_callees ? ';' : -1;
    };
    return next_byte(first, a) < next_byte(second, b);
  }

  void schedule_children(PathId path, std::size_t prefix_size) {
    const auto first = std::ssize(pending_);
    const std::span<PathId> children = merged_.children(path);
    for (const PathId child : children) {
      if (!merged_.children(child).empty()) pending_.push_back({child, true, prefix_size});
      if (!merged_.self(child).is_zero() || !merged_.self_before(child).is_zero())
        pending_.push_back({child, false, prefix_size});
    }
    if (children.size() < 2) return;
    std::sort(pending_.begin() + first, pending_.end(),
              [&](const Visit& a, const Visit& b) { return comes_before(b, a); });
  }

  WriterContext context_;
  StackNames names_;
  MergedStacks merged_;
  bool compares_ = context_.profile.has_baseline();
  bool normalizes_ = context_.options.flag("normalize");
  Value total_;
  Value total_before_;
  std::vector<Visit> pending_;
  std::string prefix_;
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
                return Needs{.order = options.flag("merge") ? Order::any : Order::global,
                             .compares = options.flag("merge"),
                             .baseline = options.flag("normalize"),
                             .lines = granularity_in(options) != Granularity::function};
              },
          .make = [](const WriterContext& context) -> std::unique_ptr<Writer> {
            if (context.options.flag("merge")) return std::make_unique<MergedWriter>(context);
            return std::make_unique<OrderedWriter>(context);
          }};
}

}  // namespace stackpipe
