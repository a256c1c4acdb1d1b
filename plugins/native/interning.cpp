// The host functions with which readers and filters make frames, threads, labels and values.
#include <fmt/core.h>

#include "plugins/native/instance.hpp"

namespace stackpipe::native {
namespace {

FrameId intern_plugin_frame(const sp_frame& given, Symbols& symbols) {
  const auto has = [&](std::uint32_t flag) { return (given.flags & flag) != 0; };
  const CodeKind kind = has(SP_FRAME_KERNEL) ? CodeKind::kernel
                        : has(SP_FRAME_JIT)  ? CodeKind::jit
                                             : CodeKind::native;
  const bool needs_name = has(SP_UNSYMBOLIZED) && given.name.size == 0;
  const std::string placeholder = needs_name ? placeholder_name(view(given.module), given.address) : "";
  return symbols.intern(
      FrameText{needs_name ? placeholder : view(given.name), view(given.module), view(given.file), given.line,
                kind, has(SP_FRAME_INLINED), has(SP_FRAME_UNFINISHED), has(SP_UNSYMBOLIZED), given.start_line,
                has(SP_HAS_ADDRESS) ? symbols.intern(location_of(given)) : LocationId::none});
}

}  // namespace

void Instance::serve_interning(Symbols& symbols) {
  symbols_ = &symbols;
  serve<&Instance::on_intern_frame>(intern_frame);

  serve<&Instance::on_intern_thread>(intern_thread);

  serve<&Instance::on_intern_labels>(intern_labels);
}

sp_id Instance::on_intern_frame(const sp_frame* given) {
  for (const sp_text& text : {required(given).name, given->module, given->file, given->build_id})
    required(text.data, text.size);
  const auto look_up = [&] { return frame_ids.issue(intern_plugin_frame(*given, *symbols_)); };
  const bool is_plain = given->module.size == 0 && given->file.size == 0 && given->line == 0 &&
                        given->flags == 0 && given->start_line == 0;
  return is_plain ? plain_frames_.get(Fingerprint::of(view(given->name)), look_up) : look_up();
}

sp_id Instance::on_intern_thread(const sp_thread* given) {
  const std::string_view name = checked_view(required(given).name);
  const std::size_t index = given->source;
  if (index >= source_count())
    throw Fault(fmt::format("it used source {}, and there are {}", index, source_count()));
  return thread_ids.issue(symbols_->intern(ThreadText{id_at<SourceId>(index), given->pid, given->tid, name}));
}

sp_id Instance::on_intern_labels(const sp_label* given, std::size_t count) {
  Labels labels;
  for (const sp_label& pair : required(given, count))
    labels.emplace_back(checked_view(pair.key), checked_view(pair.value));
  return labels.empty() ? 0 : labels_ids.issue(symbols_->intern(std::move(labels)));
}

ThreadId Instance::thread_from(sp_id id) {
  if (id != 0) return thread_ids.redeem(id);
  if (!nameless_) nameless_ = symbols_->intern(ThreadText{});
  return *nameless_;
}

void Instance::values_from(const sp_sample& sample, std::size_t metrics, std::vector<Value>& values) {
  if (sample.kind > SP_GAP) throw Fault("a sample is of no known kind");
  if (sample.period < 0) throw Fault("a sample has a negative period");
  if (sample.value_count > metrics)
    throw Fault(fmt::format("a sample has {} values, and with samples there are {}", sample.value_count,
                            count_of(metrics, "metric")));
  values.clear();
  if (sample.kind == SP_GAP) return;
  for (const sp_amount& amount : required(sample.values, sample.value_count)) {
    if (amount.billionths >= billion) throw Fault("an amount has a billion billionths or more");
    values.push_back(Value::whole(amount.whole) + Value::from_billionths(amount.billionths));
  }
  if (values.empty()) values.push_back(Value::whole(1));
}

}  // namespace stackpipe::native
