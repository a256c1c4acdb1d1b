#include "readers/builtin.hpp"

namespace stackpipe {
namespace {

std::string_view start_of(const Head& head) {
  const std::string_view text = head.text().substr(0, 1 << 16);
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

auto starts_with(std::string_view magic) {
  return [magic](const Head& head) { return start_of(head).starts_with(magic); };
}

bool is_binary(const Head& head) {
  // A crash can leave zeros after any file.
  const std::string_view start =
      head.text().substr(0, std::min<std::size_t>(4096, head.text().find_last_not_of('\0') + 1));
  const auto controls = static_cast<std::size_t>(std::count_if(start.begin(), start.end(), [](char c) {
    return c >= 0 && c < ' ' && !is_blank(c) && c != '\n' && c != '\x1b';
  }));
  return controls >= 8 && controls * 20 >= start.size();
}

}  // namespace

void add_foreign_formats(Registry& registry) {
  const std::vector<ForeignFormat> formats{
      {"a perf.data recording", "use the reader perf, or auto", starts_with("PERFILE2")},
      {"an xz archive", "unpack it first", starts_with("\xFD\x37zXZ")},
      {"a bzip2 archive", "unpack it first", starts_with("BZh91AY")},
      {"a zip archive", "unpack it first", starts_with("PK\x03\x04")},
      {"a binary file", "", is_binary},
      {"a V8 heap profile, or a .cpuprofile from before 2016", "",
       [](const Head& head) { return start_of(head).starts_with(R"({"head":{)"); }},
      {"XML or SVG", "", starts_with("<?xml")},
      {"an SVG picture", "", starts_with("<svg")},
      {"a web page", "",
       [](const Head& head) { return to_lower(start_of(head).substr(0, 14)) == "<!doctype html"; }},
      {"the output of perf report", "use 'perf script'",
       [](const Head& head) { return contains(start_of(head), "\n# Total Lost Samples:"); }},
  };
  for (const ForeignFormat& format : formats) registry.add(format);
}

}  // namespace stackpipe
