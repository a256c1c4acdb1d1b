#include <map>

#include "filters/builtin.hpp"

namespace stackpipe {
namespace {

class GroupBy final : public Filter {
 public:
  GroupBy(const Options& options, ProfileTables& profile)
      : profile_(profile),
        key_(options.text("key")),
        label_(options.is_given("label") ? options.text("label") : key_) {}

  void push(const Sample& sample, Outlet& out) override {
    const auto [entry, is_new] = results_.try_emplace({group_of(sample), sample.stack});
    if (is_new) {
      profile_.stacks.path(sample.stack, frames_);
      entry->second =
          profile_.stacks.extend(profile_.stacks.child(StackId::empty, entry->first.first), frames_);
    }
    out.pass(sample, entry->second);
  }

  [[nodiscard]] bool has_matched() const override { return has_matched_; }

 private:
  FrameId group_of(const Sample& sample) {
    const bool by_module = key_ == "module";
    if (by_module && sample.stack == StackId::empty) return frame_for("", "[no module]");
    const std::uint32_t id = by_module         ? index_of(profile_.stacks.key(sample.stack))
                             : key_ == "input" ? index_of(sample.thread)
                                               : index_of(sample.labels);
    std::optional<FrameId>& group = groups_[id];
    if (group) return *group;
    if (by_module) {
      group = frame_for(base_name(profile_.symbols.frame(id_at<FrameId>(id)).module), "[no module]");
    } else if (key_ == "input") {
      group = frame_for(profile_.source_of(sample.thread).name, "");
    } else {
      group = frame_for(label_text(sample.labels), "[no " + label_ + ']');
    }
    return *group;
  }

  [[nodiscard]] std::string label_text(LabelsId labels) const {
    std::string text;
    for (const auto& [key, value] : profile_.symbols.labels(labels)) {
      if (key == label_) text += (text.empty() ? key + '=' : ",") + value;
    }
    return text;
  }

  FrameId frame_for(std::string_view name, std::string_view if_empty) {
    has_matched_ = has_matched_ || !name.empty();
    return profile_.symbols.intern(FrameText{name.empty() ? if_empty : name});
  }

  ProfileTables& profile_;
  std::string key_;
  std::string label_;
  IdMap<std::uint32_t, std::optional<FrameId>> groups_;
  std::map<std::pair<FrameId, StackId>, StackId> results_;
  std::vector<FrameId> frames_;
  bool has_matched_ = false;
};

Needs grouping_needs(const Options& options) {
  const std::string& key = options.text("key");
  if (key == "input" || key == "module") return {.inputs = key == "input"};
  return {.labels = {.keys = {options.is_given("label") ? options.text("label") : key}}};
}

void check_grouping(const Options& options) {
  if (options.is_given("key") == options.is_given("label"))
    options.reject("group_by needs one of key and label");
}

}  // namespace

FilterType group_by_filter() {
  return {.about = {.name = "group_by",
                    .summary = "Puts a label, the running module or the input file in front of each stack",
                    .example = "group_by: route",
                    .options = {{.name = "key", .help = "module, input, or else the key of a label."},
                                {.name = "label",
                                 .help = "The key of a label, even one called module or input."}},
                    .check = check_grouping},
          .needs = grouping_needs,
          .make = make_filter<GroupBy>};
}

}  // namespace stackpipe
