#include <fmt/core.h>

#include <utility>

#include "core/report/report.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

std::string row(std::string_view label, std::string_view text) {
  return fmt::format("{:9}{}\n", label, text);
}

std::string path_in_words(const std::string& path) {
  return path == "-" ? "standard output" : printable(path);
}

std::string describe_inputs(const Report& report, bool of_baseline) {
  std::vector<std::string> formats;
  std::vector<std::string> names;
  for (const Report::Input& input : report.inputs) {
    if (input.is_baseline != of_baseline) continue;
    names.push_back(printable(input.name));
    if (std::ranges::count(formats, input.format) == 0) formats.push_back(input.format);
  }
  std::ranges::sort(formats);
  const auto value = of_baseline ? &Report::Total::in_baseline : &Report::Total::value;
  std::string text = fmt::format(
      "{} ({}): {}", names.size() == 1 ? names[0] : count_of(names.size(), "input"),
      list_in_words(formats, "and"), format_amount(report.totals[0].*value, report.totals[0].unit));
  if (!of_baseline) text += " in " + count_of(report.threads(), "thread");
  if (report.default_metric != 0) {
    const Report::Total& total = report.totals[report.default_metric];
    const std::string amount = format_amount(total.*value, total.unit);
    text += total.metric.unit.empty() ? fmt::format("; {} in all", amount)
                                      : fmt::format("; {} totals {}", describe(total.metric), amount);
  }
  return text;
}

std::string describe_effect(const Report& report, const Report::FilterEffect& effect) {
  const std::string scope =
      effect.writer.empty() ? "" : fmt::format(" (for {})", path_in_words(effect.writer));
  std::vector<std::string> deeds;
  const auto add = [&](std::string_view words, Value samples, Value value) {
    if (samples.is_zero() && value.is_zero()) return;
    deeds.push_back(fmt::format(fmt::runtime(words), format_amount(samples, report.totals[0].unit),
                                format_share(value.share_of(effect.value_in)),
                                printable(report.totals[effect.metric].metric.name)));
  };
  add("dropped {}, {} of {}", effect.samples_dropped, effect.value_dropped);
  add("rewrote the stacks of {}, moving {} of {}", effect.samples_changed, effect.value_moved);
  return effect.name + (effect.id.empty() ? "" : " '" + effect.id + '\'') + scope + ' ' +
         (deeds.empty() ? "changed nothing" : list_in_words(deeds, "and")) +
         (effect.includes_baseline && !deeds.empty() ? ", in the baseline and the profile together" : "");
}

}  // namespace

std::string list_unreadable(const Report& report, std::string_view indent) {
  constexpr std::size_t most_shown = 10;
  std::string text;
  for (const Report::Unreadable& input :
       std::span(report.unreadable).first(std::min(most_shown, report.unreadable.size())))
    text += fmt::format("\n{}{}", indent, input.cause);
  return report.unreadable.size() <= most_shown
             ? text
             : text + fmt::format("\n{}and {}; --report lists all", indent,
                                  count_of(report.unreadable.size() - most_shown, "other"));
}

std::string list_skipped(const Report& report, std::string_view indent) {
  std::string text;
  for (const Report::Skip& skip : report.first_skipped) {
    text += fmt::format("\n{}{}", indent, skip.in_words());
  }
  if (report.skipped() > report.first_skipped.size()) {
    text += fmt::format("\n{}and {} more", indent,
                        group_thousands(std::to_string(report.skipped() - report.first_skipped.size())));
  }
  return text;
}

Account account_for(Report full, const std::string& path, const Notes& own) {
  full.notes.add_all(own);
  const Report report = shareable(std::move(full));
  Account account{{"Read " + describe_inputs(report, false) + '.'}, {}};
  if (report.inputs.back().is_baseline)
    account.steps.push_back("The baseline is " + describe_inputs(report, true) + '.');
  for (Report::FilterEffect effect : report.filters) {
    const std::string writer = std::exchange(effect.writer, "");
    if (writer.empty() || writer == path)
      account.steps.push_back("The filter " + describe_effect(report, effect) + '.');
  }
  if (report.skipped() > 0)
    account.losses.push_back("Skipped " + count_of(report.skipped(), "malformed line") + ':');
  const std::string unreadable = report.unreadable.empty()
                                     ? ""
                                     : "\nLeft out " + count_of(report.unreadable.size(), "unreadable file") +
                                           ':' + list_unreadable(report, "");
  const std::string skipped = list_skipped(report, "") + unreadable;
  for (std::string_view rest = skipped; !rest.empty();) {
    if (const std::string_view line = take_until(rest, '\n'); !line.empty())
      account.losses.emplace_back(line);
  }
  for (const auto& [tally, count] : report.tallies)
    account.losses.push_back((tally.kind() == Counter::Kind::left_out ? "Left out " : "Warning: ") +
                             tally.in_words(count) + '.');
  for (const std::string& warning : report.notes.warnings) account.losses.push_back("Warning: " + warning);
  return account;
}

std::string summarize(const Report& report, bool quiet) {
  const auto has = [&](bool is_baseline) {
    return std::ranges::count(report.inputs, is_baseline, &Report::Input::is_baseline) > 0;
  };
  std::string text = !quiet && has(false) ? row("read", describe_inputs(report, false)) : "";
  if (!quiet && has(true)) text += row("baseline", describe_inputs(report, true));
  if (!report.unreadable.empty())
    text += row("left out",
                count_of(report.unreadable.size(), "unreadable file") + list_unreadable(report, "         "));
  if (!quiet && report.resumed_at > 0) {
    text += row("resumed", fmt::format("from the checkpoint, after {} of input",
                                       format_size(static_cast<double>(report.resumed_at))));
  }
  if (report.skipped() > 0)
    text +=
        row("skipped",
            count_of(report.skipped(),
                     !report.first_skipped.empty() && report.first_skipped[0].is_offset ? "record" : "line") +
                list_skipped(report, "         "));
  for (const auto& [tally, count] : report.tallies) {
    text += row(tally.kind() == Counter::Kind::left_out ? "left out" : "warning", tally.in_words(count));
  }
  for (const std::string& warning : report.notes.warnings) text += row("warning", warning);
  std::string breaches;
  for (const std::string& breach : report.notes.breaches) breaches += row("OVER", breach);
  if (quiet) return text + breaches;
  for (const std::string& remark : report.notes.remarks) text += row("note", remark);
  for (const Report::FilterEffect& effect : report.filters)
    text += row("filter", describe_effect(report, effect));
  for (const Report::Output& output : report.outputs) {
    text += row("wrote", fmt::format("{} ({}, {})", path_in_words(output.path), output.writer,
                                     format_size(static_cast<double>(output.bytes))));
  }
  return text + breaches;
}

}  // namespace stackpipe
