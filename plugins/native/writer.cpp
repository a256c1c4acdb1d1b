#include "core/text/escape.hpp"
#include "plugins/native/consumer.hpp"
#include "writers/shared/timeline.hpp"

namespace stackpipe::native {
namespace {

class WriterInstance final : public Writer, public Consumer, private SpanSink {
 public:
  WriterInstance(const Declaration& declaration, const WriterContext& context)
      : Consumer(declaration, context.options, context.profile), context_(context) {
    serve<&WriterInstance::on_shown_metric>(shown_metric);
    serve<&WriterInstance::on_write>(sp_host::write);
    serve<&WriterInstance::on_quote_json>(quote_json);
    serve<&WriterInstance::on_over_budget>(over_budget);
    if (component.span != nullptr)
      timeline_.emplace(context.profile, context.metric, static_cast<SpanSink&>(*this), context.notes);
    open_instance();
  }

  void survey(const Sample& sample) override { hold_for_survey(sample); }

  void write(const Sample& sample) override {
    end_survey();
    if (timeline_) return timeline_->add(sample);
    if (!hold(sample)) return;
    show(component.take);
    held.clear();
  }

  void finish() override {
    end_survey();
    timeline_ ? timeline_->finish() : show(component.take);
    call(component.finish, state);
    for (const std::string& warning : take_warnings()) context_.notes.warn(warning);
  }

 private:
  [[nodiscard]] std::size_t on_shown_metric() const { return context_.metric; }

  void on_write(sp_text bytes) const { context_.out << checked_view(bytes); }

  sp_text on_quote_json(sp_text text) { return text_of(quoted_ = lossless_json_string(checked_view(text))); }

  void on_over_budget(const char* text) const {
    context_.notes.breaches.push_back(declaration.about.name + ": " + printable(or_empty(text)));
  }

  /// A thread keeps this first id when it is renamed, so that the plugin can pair its spans.
  void open_track(std::size_t /*track*/, ThreadId id) override { tracks_.push_back(thread_ids.issue(id)); }
  void begin(std::size_t track, FrameId id, std::size_t depth, Time time) override {
    end(track, id, depth, time, SP_UNKNOWN);
  }
  void end(std::size_t track, FrameId id, std::size_t depth, Time start, Time time) override {
    const sp_span span{frame_ids.issue(id), tracks_[track], depth, start, time};
    call(component.span, state, &span);
  }

  WriterContext context_;
  std::optional<Timeline> timeline_;
  std::vector<sp_id> tracks_;
  std::string quoted_;
};

}  // namespace

WriterType writer_type(const SharedDeclaration& declaration) {
  WriterType type{.about = about_of(declaration),
                  .endings = {},
                  .needs = always(declaration->needs()),
                  .make = [declaration](const WriterContext& context) {
                    return std::make_unique<WriterInstance>(*declaration, context);
                  }};
  const std::string endings = to_lower(or_empty(declaration->component.endings));
  for (std::string_view rest = endings; !trim(rest).empty();) type.endings.emplace_back(take_word(rest));
  return type;
}

}  // namespace stackpipe::native
