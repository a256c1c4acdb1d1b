#include "writers/template/escaping.hpp"

#include <array>

#include "core/text/escape.hpp"
#include "writers/shared/csv.hpp"
#include "writers/shared/markup.hpp"

namespace stackpipe::templates {
namespace {

std::string inside_json(std::string_view text) {
  const std::string quoted = json_string(text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string with_backslashes(std::string_view text) {
  return replaced(replaced(printable(text), "\\", "\\\\"), "\"", "\\\"");
}

/// Graphviz reads entities in a quoted label too.
std::string inside_dot(std::string_view text) { return replaced(with_backslashes(text), "&", "&amp;"); }

/// Slack reads `<!channel>` and `<url|text>`.
std::string inside_slack(std::string_view text) {
  return inside_json(replaced(replaced(replaced(printable(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;"));
}

constexpr std::array<std::pair<std::string_view, Escape>, 11> escapes{{
    {"text", printable},
    {"html", xml_text},
    {"xml", xml_text},
    {"markdown", [](std::string_view text) { return markdown_text(printable(text)); }},
    {"json", inside_json},
    {"slack", inside_slack},
    {"prometheus", with_backslashes},
    {"dot", inside_dot},
    {"sql", [](std::string_view text) { return replaced(printable(text), "'", "''"); }},
    {"csv", csv_text},
    {"shell", [](std::string_view text) { return '\'' + replaced(printable(text), "'", R"('\'')") + '\''; }},
}};

}  // namespace

std::vector<std::string> output_kinds() {
  std::vector<std::string> kinds;
  kinds.reserve(escapes.size());
  for (const auto& [kind, escape] : escapes) kinds.emplace_back(kind);
  return kinds;
}

Escape escape_for(std::string_view kind) {
  return std::ranges::find(escapes, kind, &std::pair<std::string_view, Escape>::first)->second;
}

}  // namespace stackpipe::templates
