#pragma once

#include <map>

#include "plugins/native/instance.hpp"

namespace stackpipe::native {

/// What the instances of filters and writers share: they get samples in batches, and look up what is in them.
/// They see the gaps between samples only with SP_GAPS.
class Consumer : public Instance {
 protected:
  using Callback = decltype(sp_component::take);

  Consumer(const Declaration& declaration, const Options& options, const ProfileTables& profile);

  /// Says whether a batch is full.
  bool hold(const Sample& sample);
  /// Gives the plugin the samples that are held, which stay so.
  void show(Callback callback);
  void hold_for_survey(const Sample& sample);
  void end_survey();

  [[nodiscard]] bool is_shown(const Sample& sample) const {
    return !sample.is_gap || declaration.has(SP_GAPS);
  }
  [[nodiscard]] std::size_t source_count() const override { return profile_.sources.size(); }

  std::vector<Sample> held;

 private:
  void on_frame(sp_id id, sp_frame* out);
  void on_thread(sp_id id, sp_thread* out);
  int on_label(sp_id id, std::size_t index, sp_label* out);
  int on_metric(std::size_t index, sp_text* name, sp_text* unit);

  int on_source(std::size_t index, sp_source* out);

  const ProfileTables& profile_;
  std::map<std::size_t, std::string> max_gaps_;
  bool is_surveying_ = false;
  std::size_t frames_held_ = 0;
  std::vector<sp_sample> shown_;
  std::vector<sp_id> frames_;
  std::vector<sp_amount> values_;
  std::vector<FrameId> path_;
  std::map<sp_id, Labels> labels_looked_up_;
};

}  // namespace stackpipe::native
