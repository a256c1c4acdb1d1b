#include "readers/shared/exec_options.hpp"
#include "writers/builtin.hpp"

namespace stackpipe::exec {
namespace {

class ExecWriter final : public Writer {
 public:
  ExecWriter(const WriterType& samples, const WriterContext& context)
      : notes_(context.notes),
        child_(child_for(context.options)),
        keep_([&out = context.out](std::string_view bytes) { out << bytes; }),
        to_child_([this](std::string_view bytes) { child_.feed(bytes, keep_); }),
        options_(defaults_of(samples.about)),
        encoder_(samples.make({options_, context.profile, context.metric, to_child_, notes_})) {}

  void write(const Sample& sample) override { encoder_->write(sample); }

  void finish() override {
    encoder_->finish();
    to_child_.finish();
    child_.finish(keep_);
    if (!child_.warning().empty()) notes_.warn(child_.warning());
  }

 private:
  Notes& notes_;
  Child child_;
  ByteSink keep_;
  Output to_child_;
  Options options_;
  std::unique_ptr<Writer> encoder_;
};

}  // namespace

}  // namespace stackpipe::exec

stackpipe::WriterType stackpipe::exec_writer(const WriterType& samples) {
  About about = exec::about("Runs a program that gets samples as JSON Lines and writes the output",
                            "exec: {path: out/callers.dot, command: [python3, examples/exec/write_dot.py]}");
  about.options.push_back(
      {.name = "compares",
       .type = OptionType::flag,
       .default_value = "false",
       .help = "The program gets the baseline's samples too. The header marks their inputs."});
  return {.about = about,
          .endings = {},
          .needs =
              [samples](const Options& options) {
                Needs needs = samples.needs(options);
                if (options.flag("compares")) needs.baseline = Needs::Baseline::compared;
                return needs;
              },
          .make =
              [samples](const WriterContext& context) {
                return std::make_unique<exec::ExecWriter>(samples, context);
              }};
}
