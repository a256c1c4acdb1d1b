#pragma once

#include <map>

#include "plugins/native/instance.hpp"

namespace stackpipe::native {

/// The base of filter and writer instances. It hands samples to the plugin in batches, and serves lookups of
/// their ids. The plugin sees gaps only with SP_GAPS.
class Consumer : public Instance {
 protected:
  using Callback = decltype(sp_component::take);

  Consumer(const Declaration& declaration, const Options& options, const ProfileTables& profile);

  /// Adds a sample to `held`. Returns true if the batch is full.
  bool hold(const Sample& sample);
  /// Passes the held samples to the callback, without clearing them.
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
