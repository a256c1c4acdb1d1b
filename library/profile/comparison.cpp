// A comparison is loaded as any profile is. Its two inputs are profiles that have been loaded already.
#include "filters/shared/stack_map.hpp"
#include "library/profile/loaded_profile.hpp"

namespace stackpipe {
namespace {

/// Gives a profile's samples to a batch, with ids of other symbols.
class SampleCopier final : public Writer {
 public:
  SampleCopier(const ProfileTables& from, Symbols& to, Batch& out)
      : from_(from.symbols), stacks_(from.stacks), to_(to), out_(out), nodes_(from, NodeId::root) {}

  void write(const Sample& sample) override {
    const NodeId node = nodes_.get(sample.stack, [&](NodeId caller, StackId stack) {
      return tree_->child(caller, copy_of(stacks_.key(stack)));
    });
    std::optional<ThreadId>& thread = threads_[sample.thread];
    if (!thread) thread = to_.intern(from_.thread(sample.thread));
    std::optional<LabelsId>& labels = labels_[sample.labels];
    if (!labels) labels = to_.intern(from_.labels(sample.labels));
    out_.add({0, sample.time, sample.period, *thread, *labels, sample.is_gap, sample.is_wait, sample.squares},
             tree_, node, {sample.values.data(), sample.values.size()});
  }
  void finish() override {}

 private:
  FrameId copy_of(FrameId id) {
    FrameText frame = from_.frame(id);
    if (frame.location != LocationId::none) frame.location = to_.intern(from_.location(frame.location));
    return to_.intern(frame);
  }

  const Symbols& from_;
  const PrefixTree<StackId, FrameId>& stacks_;
  Symbols& to_;
  Batch& out_;
  std::shared_ptr<CallTree> tree_ = std::make_shared<CallTree>();
  StackMap<NodeId> nodes_;
  IdMap<ThreadId, std::optional<ThreadId>> threads_;
  IdMap<LabelsId, std::optional<LabelsId>> labels_;
};

class SideReader final : public StreamReader {
 public:
  SideReader(LoadedProfile& side, std::vector<std::string> filters, const OpenRequest& request,
             const Control& control)
      : side_(side),
        filters_(std::move(filters)),
        symbols_(request.symbols),
        notes_(request.notes),
        control_(control) {}

  void read(ByteSource& /*input*/, Batch& out) override {
    const auto make = [&](const WriterContext& context) {
      return std::make_unique<SampleCopier>(context.profile, symbols_, out);
    };
    for (const std::string& warning :
         side_.query({.filters = filters_}, side_.everything(), make, control_).notes.warnings)
      notes_.warn(warning);
  }

 private:
  LoadedProfile& side_;
  std::vector<std::string> filters_;
  Symbols& symbols_;
  Notes& notes_;
  const Control& control_;
};

}  // namespace

std::shared_ptr<LoadedProfile> LoadedProfile::compare(std::array<std::shared_ptr<LoadedProfile>, 2> sides,
                                                      const std::array<std::vector<std::string>, 2>& filters,
                                                      const Control& control) {
  const auto types = std::make_shared<std::array<ReaderType, 2>>();
  Pipeline pipeline{.limits = sides[0]->readers_.limits};
  for (const std::size_t i : {0, 1}) {
    LoadedProfile& side = *sides.at(i);
    const std::scoped_lock lock(side.mutex_);
    const ProfileTables& tables = side.collection_.profile;
    if (tables.has_baseline()) throw UsageError("a comparison can be no side of another");
    const Contents contents{.format = "profile",
                            .sources = tables.sources,
                            .metrics = tables.metrics,
                            .default_metric = tables.default_metric,
                            .history = std::make_shared<History>(History{side.report()})};
    ReaderType& type = types->at(i);
    type.about = {.name = i == 0 ? "the profile" : "the baseline", .has_no_file = true};
    add_common_reader_options(type.about);
    type.open = [&, i, contents](const OpenRequest& request) {
      return OpenedInput{contents, std::make_unique<SideReader>(side, filters.at(i), request, control)};
    };
    pipeline.readers.push_back({{&type, Options(type.about.options, type.about.name)}, i == 1});
  }
  auto both = std::make_shared<LoadedProfile>(sides[0]->session_, pipeline,
                                              sides[0]->keeps_times_ && sides[1]->keeps_times_, control);
  for (ReaderType& type : *types) type.open = nullptr;
  both->side_readers_ = types;
  // Each write checks the sides' own files, as a run would.
  both->opened_.clear();
  both->inputs_.clear();
  for (const std::size_t i : {0, 1}) {
    std::ranges::copy(sides.at(i)->opened_, std::back_inserter(both->opened_));
    for (const PlannedInput& input : sides.at(i)->inputs_) both->inputs_.emplace_back(input).reader = i;
  }
  return both;
}

}  // namespace stackpipe
