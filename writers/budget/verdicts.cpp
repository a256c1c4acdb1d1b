#include "writers/budget/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text/escape.hpp"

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

void write_as_markdown(const std::vector<Verdict>& verdicts, Output& out) {
  const auto unsure = std::ranges::count(verdicts, Outcome::unsure, &Verdict::outcome);
  out << fmt::format("### Performance budget: {} of {} over{}\n\n",
                     std::ranges::count(verdicts, Outcome::over, &Verdict::outcome), verdicts.size(),
                     unsure > 0 ? fmt::format(", {} unsure", unsure) : "");
  for (const Verdict& verdict : verdicts) {
    out << fmt::format("- **{}** {}\n", word_for(verdict.outcome), markdown_text(verdict.sentence));
    for (const std::string& path : verdict.paths) out << "  - " << markdown_text(path) << '\n';
  }
}

void write_as_junit(const std::vector<Verdict>& verdicts, Output& out) {
  out << fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "<testsuite name=\"budget\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      verdicts.size(), std::ranges::count(verdicts, Outcome::over, &Verdict::outcome),
      std::ranges::count(verdicts, Outcome::unsure, &Verdict::outcome));
  for (const Verdict& verdict : verdicts) {
    out << fmt::format(R"(<testcase classname="budget" name="{}: {}">)", xml_text(verdict.rule),
                       xml_text(verdict.kind));
    if (verdict.outcome == Outcome::over) {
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

void write_verdicts(const std::vector<Verdict>& verdicts, std::string_view format, Output& out) {
  if (format == "markdown") return write_as_markdown(verdicts, out);
  if (format == "junit") return write_as_junit(verdicts, out);
  write_as_text(verdicts, out);
}

}  // namespace stackpipe::budget
