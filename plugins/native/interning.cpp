// The host functions with which readers and filters make frames, threads, labels and values.
#include <fmt/core.h>

#include "plugins/native/instance.hpp"

namespace stackpipe::native {
namespace {

FrameText frame_text_from(const sp_frame& given) {
  const auto has = [&](std::uint32_t flag) { return (given.flags & flag) != 0; };
  const CodeKind kind = has(SP_FRAME_KERNEL) ? CodeKind::kernel
                        : has(SP_FRAME_JIT)  ? CodeKind::jit
                                             : CodeKind::native;
  return {view(given.name),      view(given.module),      view(given.file), given.line, kind,
          has(SP_FRAME_INLINED), has(SP_FRAME_UNFINISHED)};
}

}  // namespace

void Instance::serve_interning(Symbols& symbols) {
  symbols_ = &symbols;
  serve<&Instance::on_intern_frame>(intern_frame);
  serve<&Instance::on_intern_detailed_frame>(intern_detailed_frame);
  serve<&Instance::on_intern_thread>(intern_thread);
  serve<&Instance::on_intern_source_thread>(intern_source_thread);
  serve<&Instance::on_intern_labels>(intern_labels);
}

sp_id Instance::on_intern_frame(const sp_frame* given) {
  for (const sp_text& text : {required(given).name, given->module, given->file})
    required(text.data, text.size);
  const auto look_up = [&] { return frame_ids.issue(symbols_->intern(frame_text_from(*given))); };
  const bool is_plain =
      given->module.size == 0 && given->file.size == 0 && given->line == 0 && given->flags == 0;
  return is_plain ? plain_frames_.get(Fingerprint::of(view(given->name)), look_up) : look_up();
}

sp_id Instance::on_intern_detailed_frame(const sp_frame* given, const sp_frame_details* given_details) {
  const sp_frame_details details = sized_item(
      given_details, 0, offsetof(sp_frame_details, build_id) + sizeof(sp_text), "sp_frame_details");
  for (const sp_text& text : {required(given).name, given->module, given->file, details.build_id})
    required(text.data, text.size);
  FrameText text = frame_text_from(*given);
  text.start_line = details.start_line;
  text.unsymbolized = (details.flags & SP_UNSYMBOLIZED) != 0;
  const std::string placeholder =
      text.unsymbolized && text.name.empty() ? placeholder_name(text.module, details.address) : "";
  if (!placeholder.empty()) text.name = placeholder;
  if ((details.flags & SP_HAS_ADDRESS) != 0)
    text.location = symbols_->intern(Location{details.address, details.mapping_start, details.mapping_limit,
                                              details.file_offset, view(details.build_id)});
  return frame_ids.issue(symbols_->intern(text));
}

sp_id Instance::on_intern_source_thread(std::size_t index, const sp_thread* given) {
  required(required(given).name.data, given->name.size);
  if (index >= source_count())
    throw Fault(fmt::format("it used source {}, and there are {}", index, source_count()));
  return thread_ids.issue(
      symbols_->intern(ThreadText{id_at<SourceId>(index), given->pid, given->tid, view(given->name)}));
}

sp_id Instance::on_intern_labels(const sp_label* given, std::size_t count) {
  Labels labels;
  for (const sp_label& pair : required(given, count)) {
    for (const sp_text& text : {pair.key, pair.value}) required(text.data, text.size);
    labels.emplace_back(view(pair.key), view(pair.value));
  }
  return labels.empty() ? 0 : labels_ids.issue(symbols_->intern(std::move(labels)));
}

ThreadId Instance::thread_from(sp_id id) {
  if (id != 0) return thread_ids.redeem(id);
  if (!nameless_) nameless_ = symbols_->intern(ThreadText{});
  return *nameless_;
}

void Instance::values_from(const sp_sample& sample, std::uint32_t kind, std::size_t metrics,
                           std::vector<Value>& values) {
  if (kind > SP_GAP) throw Fault("a sample is of no known kind");
  if (sample.period < 0) throw Fault("a sample has a negative period");
  if (sample.value_count > metrics)
    throw Fault(fmt::format("a sample has {} values, and with samples there are {}", sample.value_count,
                            count_of(metrics, "metric")));
  values.clear();
  if (kind == SP_GAP) return;
  for (const sp_amount& amount : required(sample.values, sample.value_count)) {
    if (amount.billionths >= billion) throw Fault("an amount has a billion billionths or more");
    values.push_back(Value::whole(amount.whole) + Value::from_billionths(amount.billionths));
  }
  if (values.empty()) values.push_back(Value::whole(1));
}

}  // namespace stackpipe::native
