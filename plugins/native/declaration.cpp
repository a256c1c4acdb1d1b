#include "plugins/native/declaration.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe::native {
namespace {

OptionSpec option_from(const sp_option& option) {
  constexpr std::array types{OptionType::text,   OptionType::texts,  OptionType::flag, OptionType::integer,
                             OptionType::number, OptionType::choice, OptionType::path, OptionType::paths,
                             OptionType::share,  OptionType::pattern};
  OptionSpec spec{.name = checked_name(option.name, "an option"),
                  .default_value = or_empty(option.fallback),
                  .help = printable(or_empty(option.help)),
                  .least = option.least,
                  .is_required = option.is_required != 0};
  if (option.type >= types.size()) throw UsageError("the option " + spec.name + " has no known type");
  spec.type = types[option.type];
  if (option.most != 0 || option.least < 0) spec.most = option.most;
  const std::string choices = or_empty(option.choices);
  for (std::string_view rest = choices; !trim(rest).empty();) spec.choices.emplace_back(take_word(rest));
  if (spec.type == OptionType::choice && spec.choices.empty())
    throw UsageError("the option " + spec.name + " has no choices");
  if (spec.type == OptionType::integer && spec.least < 0)
    throw UsageError("the option " + spec.name + " may be negative, and so must be an SP_NUMBER");
  if (!spec.default_value.empty() && !spec.normalize(spec.default_value))
    throw UsageError(fmt::format("the default of the option {} must be {}", spec.name, spec.expectation()));
  return spec;
}

}  // namespace

std::string checked_name(const char* name, std::string_view of_what) {
  std::string text = or_empty(name);
  if (text.empty() || !is_letter(text[0]) ||
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != npos) {
    throw UsageError(
        fmt::format("the name of {} is a lower-case letter and then letters, digits or _, not {}", of_what,
                    in_quotes(text)));
  }
  return text;
}

Declaration::Declaration(const sp_component& component, std::string plugin)
    : component(component),
      about{.name = checked_name(component.name, "a component"),
            .summary = printable(or_empty(component.summary)),
            .example = printable(component.example != nullptr ? component.example : component.name),
            .plugin = std::move(plugin)} {
  if (component.kind < SP_READER || component.kind > SP_WRITER)
    throw UsageError(about.name + " is of no known kind");
  constexpr std::array kinds{"reader", "filter", "writer"};
  title = fmt::format("the {} {}{}", kinds[component.kind - SP_READER], about.name,
                      about.plugin.empty() ? "" : " of the plugin " + about.plugin);
  about.has_no_file = has(SP_NO_FILE) && component.kind != SP_FILTER;
  if (component.kind == SP_READER && component.read == nullptr && !has(SP_SEEKS | SP_NO_FILE))
    throw UsageError(about.name + " lacks the callback read");
  const bool has_other =
      component.kind == SP_FILTER ? component.map_frame != nullptr : component.span != nullptr;
  if (component.kind != SP_READER && has_other == (component.take != nullptr))
    throw UsageError(about.name + (has_other ? " has both take and the callback that replaces it"
                                             : " lacks the callback take"));
  for (std::size_t i = 0; i < component.option_count; ++i)
    about.options.push_back(option_from(sized_item(component.options, i, "sp_option")));
}

Needs Declaration::needs() const {
  const bool is_writer = component.kind == SP_WRITER;
  const bool has_spans = is_writer && component.span != nullptr;
  const bool gets_samples = component.take != nullptr || component.survey != nullptr;
  Needs needs{.order = is_writer ? Order::calls : Order::any,
              .survey = component.survey != nullptr,
              .counts = has(SP_NEEDS_COUNTS),
              .inputs = has(SP_BY_INPUT),
              .metrics = has(SP_ALL_EVENTS)};
  if (has_spans) needs.add({.order = Order::per_thread, .time = Needs::Time::shown});
  if (gets_samples && !has(SP_ANY_ORDER)) needs.order = Order::global;
  if (gets_samples && !has(SP_NO_LABELS)) needs.labels = WantedLabels::all();
  if (has(SP_NEEDS_ORDER)) needs.add({.order = Order::per_thread, .time = Needs::Time::relied_on});
  if (has(SP_COMPARES)) needs.baseline = Needs::Baseline::compared;
  if (has(SP_NEEDS_BASELINE)) needs.baseline = Needs::Baseline::required;
  if (has(SP_ADDRESSES)) needs.add({.addresses = Needs::Addresses::kept, .lines = true});
  return needs;
}

}  // namespace stackpipe::native
