#include <fmt/core.h>

#include "core/write/parts.hpp"

namespace stackpipe {
namespace {

/// Frames that have only an address merge in an output that shows only names.
void warn_of_unsymbolized_frames(const ProfileTables& profile, Notes& notes) {
  std::vector<bool> is_unsymbolized(profile.symbols.frame_count());
  for (std::size_t i = 0; i < is_unsymbolized.size(); ++i)
    is_unsymbolized[i] = profile.symbols.frame(id_at<FrameId>(i)).unsymbolized;
  if (std::find(is_unsymbolized.begin(), is_unsymbolized.end(), true) == is_unsymbolized.end()) return;
  std::optional<std::string_view> first_name;
  for (std::size_t i = 1; i < profile.stacks.size(); ++i) {
    const FrameId frame = profile.stacks.key(id_at<StackId>(i));
    if (!is_unsymbolized[index_of(frame)]) continue;
    const std::string_view name = profile.symbols.frame(frame).name;
    first_name = std::min(first_name.value_or(name), name);
  }
  if (!first_name) return;
  notes.warn(
      fmt::format("frames such as {} have only an address, so their functions cannot be told apart; "
                  "the filter symbolize names them from their binaries",
                  in_quotes(*first_name)));
}

/// Negative values mislead only where a writer shows their metric.
void report_negative_values(const WritePlan& plan, const ProfileTables& profile, Report& report) {
  std::erase_if(report.tallies, [&](const auto& entry) {
    const Tally& tally = entry.first;
    if (tally.kind() != Counter::Kind::negative_values) return false;
    const bool is_shown = std::ranges::any_of(plan.writers, [&](const WriterStep& writer) {
      return writer.needs().metrics ||
             printable(profile.metrics[metric_for(writer, profile)].name) == tally.detail;
    });
    const std::string text = tally.in_words(entry.second);
    is_shown ? report.notes.warn(text) : report.notes.remark(text);
    return true;
  });
}

void name_other_metrics(Report& report) {
  std::vector<std::string> others;
  for (std::size_t i = 1; i < report.totals.size(); ++i) {
    const Report::Total& total = report.totals[i];
    if (i != report.default_metric && !(total.value + total.in_baseline).is_zero())
      others.push_back(printable(total.metric.name));
  }
  if (!others.empty())
    report.notes.remark("other metrics, for --metric or a writer's metric: " + list_in_words(others, "and"));
}

}  // namespace

void advise_on_profile(const WritePlan& plan, const ProfileTables& profile, Report& report) {
  const auto keeps_addresses = [](const WriterStep& writer) { return writer.needs().keeps_addresses(); };
  if (plan.needs.addresses != Needs::Addresses::unnamed &&
      !std::ranges::all_of(plan.writers, keeps_addresses))
    warn_of_unsymbolized_frames(profile, report.notes);
  report_negative_values(plan, profile, report);
  name_other_metrics(report);
  if (profile.has_estimated_stacks()) report.notes.warn(std::string(estimated_stacks_note));
}

}  // namespace stackpipe
