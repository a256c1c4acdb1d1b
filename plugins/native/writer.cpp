#include "plugins/native/consumer.hpp"

namespace stackpipe::native {
namespace {

/// Apart from Writer, whose `write` has the name of a host function.
class WriterInstance final : public Consumer {
 public:
  WriterInstance(const Declaration& declaration, const WriterContext& context)
      : Consumer(declaration, context.options, context.profile), context_(context) {
    serve<&WriterInstance::on_shown_metric>(shown_metric);
    serve<&WriterInstance::on_write>(write);
    open_instance();
  }

  using Consumer::hold_for_survey;

  void take(const Sample& sample) {
    end_survey();
    if (!hold(sample)) return;
    show(component.take);
    held.clear();
  }

  void finish() {
    end_survey();
    show(component.take);
    call(component.finish, state);
    for (const std::string& warning : take_warnings()) context_.notes.warn(warning);
  }

 private:
  [[nodiscard]] std::size_t on_shown_metric() const { return context_.metric; }

  void on_write(sp_text bytes) const {
    required(bytes.data, bytes.size);
    context_.out << view(bytes);
  }

  WriterContext context_;
};

class PluginWriter final : public Writer {
 public:
  PluginWriter(const Declaration& declaration, const WriterContext& context)
      : instance_(declaration, context) {}

  void survey(const Sample& sample) override { instance_.hold_for_survey(sample); }
  void write(const Sample& sample) override { instance_.take(sample); }
  void finish() override { instance_.finish(); }

 private:
  WriterInstance instance_;
};

}  // namespace

WriterType writer_type(const SharedDeclaration& declaration) {
  WriterType type{.about = about_of(declaration),
                  .endings = {},
                  .needs =
                      [declaration](const Options&) {
                        Needs needs = declaration->needs();
                        needs.all_metrics = true;
                        return needs;
                      },
                  .make =
                      [declaration](const WriterContext& context) {
                        return std::make_unique<PluginWriter>(*declaration, context);
                      }};
  const std::string endings = to_lower(or_empty(declaration->component.endings));
  for (std::string_view rest = endings; !trim(rest).empty();) type.endings.emplace_back(take_word(rest));
  return type;
}

}  // namespace stackpipe::native
