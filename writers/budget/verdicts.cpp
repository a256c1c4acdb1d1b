#include "writers/budget/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "writers/shared/markup.hpp"

namespace stackpipe::budget {
namespace {

std::string_view word_for(Outcome outcome) {
  return outcome == Outcome::over ? "OVER" : outcome == Outcome::unsure ? "unsure" : "ok";
}

void write_as_text(const std::vector<Verdict>& verdicts, Output& out) {
  for (const Verdict& verdict : verdicts) {
    out << fmt::format("{:<5} {}\n", word_for(verdict.outcome), verdict.sentence);
    for (const std::string& path : verdict.paths) out << "        " << path << '\n';
  }
}

/// `cart.js:12`, or as much of that as is known.
std::string place_in_words(const FrameText& frame) {
  const std::uint32_t line = frame.line != 0 ? frame.line : frame.start_line;
  return printable(frame.file) + (frame.file.empty() || line == 0 ? "" : fmt::format(":{}", line));
}

constexpr std::size_t changes_listed = 5;

void write_largest_growth(const Tally& tally, const WriterContext& context) {
  const std::vector<FunctionChange> changes = tally.largest_growth(changes_listed);
  if (changes.empty()) return;
  const bool compares = context.profile.has_baseline();
  const AmountFormat spell(context.profile.unit_of(context.metric));
  const auto amount = [](double mean) { return Value::whole(1).scaled(mean); };
  context.out << (compares
                      ? "\nThe functions that grew most by themselves, whether beyond noise or not:\n\n| "
                        "function | hottest line | before | after | change |\n|---|---|--:|--:|--:|\n"
                      : "\nThe functions that cost most by themselves:\n\n| function | hottest line | self "
                        "|\n|---|---|--:|\n");
  for (const auto& [name, place, now, before] : changes) {
    std::vector<std::string> cells{printable(name), place_in_words(place), spell(amount(now))};
    if (compares)
      cells = {cells[0], cells[1], spell(amount(before)), cells[2],
               describe_change(amount(before), amount(now))};
    for (const std::string& cell : cells) context.out << "| " << markdown_text(cell) << ' ';
    context.out << "|\n";
  }
}

void write_as_markdown(std::vector<Verdict> verdicts, bool fails, const Tally& tally,
                       const WriterContext& context) {
  const auto unsure = std::ranges::count(verdicts, Outcome::unsure, &Verdict::outcome);
  context.out << fmt::format("### Performance budget: {} of {} over{}\n\n**The check {}.**\n\n",
                             std::ranges::count(verdicts, Outcome::over, &Verdict::outcome), verdicts.size(),
                             unsure > 0 ? fmt::format(", {} unsure", unsure) : "",
                             fails ? "failed" : "passed");
  std::ranges::stable_sort(verdicts, std::greater(), &Verdict::outcome);
  for (const Verdict& verdict : verdicts) {
    const std::string place = place_in_words(verdict.place);
    context.out << fmt::format("- **{}** {}\n", word_for(verdict.outcome),
                               markdown_text(verdict.sentence + (place.empty() ? "" : ", at " + place)));
    for (const std::string& path : verdict.paths) context.out << "  - " << markdown_text(path) << '\n';
  }
  write_largest_growth(tally, context);
}

void write_as_json(const std::vector<Verdict>& verdicts, bool fails, const Tally& tally,
                   const WriterContext& context) {
  const auto with_place = [](Json::Members members, const FrameText& frame) {
    const std::uint32_t line = frame.line != 0 ? frame.line : frame.start_line;
    members.insert(members.end(), {{"file", Json(frame.file).only_if(!frame.file.empty())},
                                   {"line", Json(line).only_if(line != 0)}});
    return Json::object(members, Json::spaced);
  };
  const auto verdict_json = [&](const Verdict& verdict) {
    Json::Members members{{"rule", verdict.rule},
                          {"function", Json(verdict.function).only_if(!verdict.function.empty())},
                          {"kind", verdict.kind},
                          {"limit", Json(verdict.limit).only_if(!verdict.limit.empty())},
                          {"outcome", to_lower(word_for(verdict.outcome))}};
    std::ranges::copy(verdict.figures, std::back_inserter(members));
    members.insert(members.end(), {{"message", verdict.sentence},
                                   {"paths", Json::array_of(verdict.paths, std::identity(), Json::spaced)}});
    return with_place(members, verdict.place);
  };
  const auto change_json = [&](const FunctionChange& change) {
    const auto exact = [](double mean) { return Json::verbatim(Value::whole(1).scaled(mean).to_string()); };
    return with_place({{"function", change.name},
                       {"self_before", exact(change.before).only_if(context.profile.has_baseline())},
                       {"self", exact(change.now)}},
                      change.place);
  };
  constexpr Json::Spacing one_a_line{"\n  ", "\n  ", "\n", " "};
  context.out
      << Json::object(
             {{"passed", !fails},
              {"outcome", to_lower(word_for(std::ranges::max(verdicts, {}, &Verdict::outcome).outcome))},
              {"metric", context.profile.metrics[context.metric].name},
              {"unit", context.profile.unit_of(context.metric)},
              {"verdicts", Json::array_of(verdicts, verdict_json, one_a_line)},
              {"largest", Json::array_of(tally.largest_growth(changes_listed), change_json, one_a_line)}},
             Json::spaced)
             .text()
      << '\n';
}

void write_as_junit(const std::vector<Verdict>& verdicts, bool fails_if_unsure, Output& out) {
  const auto fails = [&](const Verdict& verdict) {
    return verdict.outcome >= (fails_if_unsure ? Outcome::unsure : Outcome::over);
  };
  out << fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "<testsuite name=\"budget\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      verdicts.size(), std::ranges::count_if(verdicts, fails),
      fails_if_unsure ? 0 : std::ranges::count(verdicts, Outcome::unsure, &Verdict::outcome));
  for (const Verdict& verdict : verdicts) {
    out << fmt::format(R"(<testcase classname="budget" name="{}: {}">)",
                       xml_text(verdict.function.empty() ? verdict.rule : verdict.function),
                       xml_text(trim(verdict.kind + ' ' + verdict.limit)));
    if (fails(verdict)) {
      out << "<failure message=\"" << xml_text(verdict.sentence) << "\">";
      for (const std::string& path : verdict.paths) out << xml_text(path) << '\n';
      out << "</failure>";
    } else if (verdict.outcome == Outcome::unsure) {
      out << "<skipped message=\"" << xml_text(verdict.sentence) << "\"/>";
    } else {
      out << "<system-out>" << xml_text(verdict.sentence) << "</system-out>";
    }
    out << "</testcase>\n";
  }
  out << "</testsuite>\n</testsuites>\n";
}

}  // namespace

void write_verdicts(const std::vector<Verdict>& verdicts, bool fails, const Tally& tally,
                    const WriterContext& context) {
  const std::string& format = context.options.text("format");
  if (format == "markdown") return write_as_markdown(verdicts, fails, tally, context);
  if (format == "json") return write_as_json(verdicts, fails, tally, context);
  if (format == "junit")
    return write_as_junit(verdicts, context.options.text("unsure") == "fail", context.out);
  write_as_text(verdicts, context.out);
}

}  // namespace stackpipe::budget
