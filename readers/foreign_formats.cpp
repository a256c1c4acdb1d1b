#include "readers/builtin.hpp"

namespace stackpipe {
namespace {

using namespace std::string_view_literals;

std::string_view start_of(const Head& head) {
  const std::string_view text = head.text().substr(0, 1 << 16);
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

auto starts_with(std::string_view magic) {
  return [magic](const Head& head) { return start_of(head).starts_with(magic); };
}

bool is_json(const Head& head) {
  std::string_view text = start_of(head);
  const auto take = [&](std::string_view token) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    return consume_prefix(text, token);
  };
  take("[");
  return take("{") && take("\"");
}

auto is_json_with(std::string_view key, std::string_view other_key) {
  return [=](const Head& head) {
    return is_json(head) && contains(head.text(), key) && contains(head.text(), other_key);
  };
}

auto has_early_line(bool (*matches)(std::string_view)) {
  return [matches](const Head& head) {
    for (std::size_t i = 0; i < std::min<std::size_t>(head.lines().size(), 8); ++i) {
      if (matches(head.lines()[i])) return true;
    }
    return false;
  };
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

bool is_binary_pprof(const Head& head) {
  const auto has = [&](std::string_view text) { return contains(head.text(), text); };
  // Entries of the string table, with their tag and length.
  return is_binary(head) && (has("\x32\x05"
                                 "count") ||
                             has("\x32\x0bnanoseconds"));
}

}  // namespace

void add_foreign_formats(Registry& registry) {
  const std::vector<ForeignFormat> formats{
      {"a perf.data recording", "run 'perf script -i FILE | stackpipe convert'", starts_with("PERFILE2")},
      {"a Java Flight Recorder file", "", starts_with("FLR\0"sv)},
      {"an xz archive", "unpack it first", starts_with("\xFD\x37zXZ")},
      {"a bzip2 archive", "unpack it first", starts_with("BZh91AY")},
      {"a zip archive", "unpack it first", starts_with("PK\x03\x04")},
      {"a binary pprof profile", "run 'go tool pprof -raw FILE | stackpipe convert'", is_binary_pprof},
      {"a binary file", "", is_binary},
      {"a V8 .cpuprofile", "", is_json_with("\"nodes\"", "\"callFrame\"")},
      {"a speedscope file", "", is_json_with("speedscope", "\"profiles\"")},

      {"XML or SVG", "", starts_with("<?xml")},
      {"an SVG picture", "", starts_with("<svg")},
      {"a web page", "",
       [](const Head& head) { return to_lower(start_of(head).substr(0, 14)) == "<!doctype html"; }},
      {"a Java thread dump", "",
       has_early_line([](auto line) { return line.starts_with("Full thread dump "); })},
      {"a Go goroutine dump", "fetch the profile with debug=1",
       has_early_line([](auto line) { return line.starts_with("goroutine ") && line.ends_with("]:"); })},
      {"bpftrace output", "", has_early_line([](auto line) {
         return line == "@[" || (line.starts_with("Attaching ") && line.ends_with("..."));
       })},
      {"the output of perf report", "use 'perf script'",
       [](const Head& head) { return contains(start_of(head), "\n# Total Lost Samples:"); }},
  };
  for (const ForeignFormat& format : formats) registry.add(format);
}

}  // namespace stackpipe
