#include "plugins/native/instance.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe::native {

template <typename Result, typename... Parameters>
void Instance::forbid(Result (*&slot)(sp_host*, Parameters...)) {
  slot = [](sp_host* host, Parameters...) {
    host->fail(host,
               "it called a host function that is not for its kind of component, or not for this callback");
    return Result();
  };
}

Instance::Instance(const Declaration& declaration, const Options* options)
    : sp_host{.size = sizeof(sp_host), .context = declaration.component.context},
      declaration(declaration),
      component(declaration.component),
      options_(options) {
  serve<&Instance::on_fail>(fail);
  serve<&Instance::on_reject>(reject);
  serve<&Instance::on_warn>(warn);
  serve<&Instance::on_option>(option);
  serve<&Instance::on_parse_amount>(parse_amount);
  serve<&Instance::on_parse_time>(parse_time);
  serve<&Instance::on_matches>(matches);
  [](auto&... slots) { (forbid(slots), ...); }(
      head, add_metric, set_period, allow_splitting, intern_frame, intern_thread, intern_labels, add_samples,
      skip, leave_out, frame, thread, label, metric, restack, drop, shown_metric, write, add_source,
      expect_calls, add_calls, input_size, read_at, source, rename_thread, quote_json, over_budget);
}

Instance::~Instance() {
  // Disable the host functions: the derived class is destroyed, and `close` may not call them anyway.
  failure_ = std::make_exception_ptr(Fault("closed"));
  if (is_open_ && component.close != nullptr) attempt([&] { component.close(state); });
}

void Instance::open_instance() {
  if (component.open != nullptr) state = attempt([&] { return component.open(this); });
  is_open_ = state != nullptr || !failure_;
  throw_failure();
}

void Instance::throw_failure() {
  if (!failure_) return;
  const auto blame = [&](std::string_view cause) {
    return RunError(fmt::format("{}{}{} failed: {}", printable(place), place.empty() ? "" : ": ",
                                declaration.title, printable(cause)));
  };
  try {
    std::rethrow_exception(failure_);
  } catch (const RunError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    throw blame(error.what());
  } catch (...) {
    throw blame("it threw something that is no std::exception");
  }
}

void Instance::on_fail(const char* cause) { throw Fault(or_empty(cause)); }

void Instance::on_reject(const char* name, const char* cause) {
  if (options_ == nullptr) throw Fault(or_empty(cause));
  options_->reject(printable(or_empty(cause)), options_->is_declared(or_empty(name)) ? name : "");
}

void Instance::on_warn(const char* text) {
  constexpr std::size_t most_warnings = 20;
  std::string warning = declaration.about.name + ": " + printable(or_empty(text));
  if (warnings_.size() >= most_warnings) warning = declaration.about.name + " has still other warnings";
  if (std::find(warnings_.begin(), warnings_.end(), warning) == warnings_.end()) warnings_.push_back(warning);
}

const char* Instance::on_option(const char* name, std::size_t index) {
  if (options_ == nullptr || !options_->is_declared(or_empty(name)))
    throw Fault("it asked for the option " + in_quotes(or_empty(name)) + ", which it does not have");
  const std::vector<std::string>& values = options_->list(name);
  const bool has_value = index < values.size() && (options_->is_given(name) || !values[index].empty());
  return has_value ? values[index].c_str() : nullptr;
}

int Instance::on_matches(const char* name, sp_text text) {
  required(text.data, text.size);
  const char* const pattern = on_option(name, 0);
  return static_cast<int>(pattern != nullptr &&
                          patterns_.try_emplace(pattern, pattern).first->second.matches(view(text)));
}

int Instance::on_parse_amount(sp_text text, sp_amount* amount) {
  const auto number = parse_decimal(checked_view(text));
  if (!number || number->billionths < 0 || number->billionths > Value::largest().billionths()) return 0;
  if (number->rounded) on_warn("values were rounded to nine decimals");
  required(amount) = public_amount(number->billionths);
  return 1;
}

int Instance::on_parse_time(sp_text text, std::int64_t unit, std::int64_t* nanoseconds) {
  required(text.data, text.size);
  if (unit <= 0) throw Fault("a unit of time must be above 0");
  const auto number = parse_decimal(view(text));
  if (!number) return 0;
  const auto time = scale_to_whole(*number, unit);
  if (time) required(nanoseconds) = *time;
  return time ? 1 : -1;
}

About about_of(const SharedDeclaration& declaration) {
  About about = declaration->about;
  about.check = [declaration](const Options& options) {
    Instance(*declaration, &options).call(declaration->component.check);
  };
  return about;
}

}  // namespace stackpipe::native
