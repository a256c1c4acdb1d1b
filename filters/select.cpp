#include "core/text/pattern.hpp"
#include "filters/builtin.hpp"
#include "filters/shared/side.hpp"

namespace stackpipe {
namespace {

class Select final : public Filter {
 public:
  Select(const Options& options, const ProfileTables& profile)
      : options_(options),
        profile_(profile),
        input_(options.text("input")),
        thread_(options.text("thread")),
        value_(options.text("value")),
        inverts_(options.flag("invert")),
        side_(options) {}

  void push(const Sample& sample, Outlet& out) override {
    const Source& source = profile_.source_of(sample.thread);
    if (!side_.has(source)) return out.pass(sample, sample.stack);
    std::optional<bool>& by_thread = threads_[sample.thread];
    if (!by_thread)
      by_thread = input_.matches(source.name) && matches(profile_.symbols.thread(sample.thread));
    std::optional<bool>& by_labels = labels_[sample.labels];
    if (!by_labels) by_labels = matches(profile_.symbols.labels(sample.labels));
    const bool is_match = *by_thread && *by_labels;
    has_matched_ = has_matched_ || is_match;
    if (is_match == inverts_) return out.drop(sample);
    out.pass(sample, sample.stack);
  }

  [[nodiscard]] bool has_matched() const override { return has_matched_; }

 private:
  [[nodiscard]] bool matches(const ThreadText& thread) const {
    const auto has_id = [&](std::string_view option, std::int64_t id) {
      return !options_.is_given(option) || options_.text(option) == std::to_string(id);
    };
    // Users also copy names from a flame graph, where spaces are underscores.
    std::string as_root(thread.name);
    std::replace(as_root.begin(), as_root.end(), ' ', '_');
    return (thread_.matches(thread.name) || thread_.matches(as_root)) && has_id("pid", thread.pid) &&
           has_id("tid", thread.tid);
  }

  [[nodiscard]] bool matches(const Labels& labels) const {
    return !options_.is_given("label") || std::ranges::any_of(labels, [&](const auto& label) {
      return label.first == options_.text("label") && value_.matches(label.second);
    });
  }

  const Options& options_;
  const ProfileTables& profile_;
  Pattern input_;
  Pattern thread_;
  Pattern value_;
  bool inverts_;
  Side side_;
  IdMap<ThreadId, std::optional<bool>> threads_;
  IdMap<LabelsId, std::optional<bool>> labels_;
  bool has_matched_ = false;
};

void check_selection(const Options& options) {
  if (options.is_given("value") && !options.is_given("label")) options.reject("value needs label", "value");
  for (const std::string_view name : {"thread", "pid", "tid", "input", "label"}) {
    if (options.is_given(name)) return;
  }
  options.reject("select needs thread, pid, tid, input or label");
}

}  // namespace

FilterType select_filter() {
  return {.about = {.name = "select",
                    .summary = "Keeps only the samples of some threads, or with some label",
                    .example = "select: {label: route, value: ^/pay}",
                    .options = {{.name = "thread",
                                 .type = OptionType::pattern,
                                 .help = "An RE2 pattern for the thread's name."},
                                {.name = "pid", .type = OptionType::integer, .help = "The process."},
                                {.name = "tid", .type = OptionType::integer, .help = "The thread."},
                                {.name = "input",
                                 .type = OptionType::pattern,
                                 .help = "An RE2 pattern for the input's file name."},
                                {.name = "label", .help = "The key of a label that a sample must have."},
                                {.name = "value",
                                 .type = OptionType::pattern,
                                 .help = "An RE2 pattern for that label's value."},
                                {.name = "invert",
                                 .type = OptionType::flag,
                                 .default_value = "false",
                                 .help = "Keep all the others."},
                                Side::option()},
                    .check = check_selection},
          .needs =
              [](const Options& options) {
                Needs needs{.inputs = options.is_given("input")};
                if (options.is_given("label")) needs.labels.keys = {options.text("label")};
                return needs;
              },
          .make = make_filter<Select>};
}

}  // namespace stackpipe
