#include "plugins/scaffold/scaffold.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/io/output.hpp"
#include "plugins/native/declaration.hpp"

namespace stackpipe::scaffold {
namespace {

struct Kind {
  std::string_view source;
  std::string_view input;
  std::string_view flag;
  std::string_view expected;
};

const std::map<std::string, Kind> kinds{
    {"reader",
     {
#include "plugins/scaffold/templates/reader.cpp.inc"
         , "12 main > parse\n30 main > render\n3 main > parse\n", "--from",
         "main;parse 15\nmain;render 30\n"}},
    {"filter",
     {
#include "plugins/scaffold/templates/filter.cpp.inc"
         , "main;__retry;parse 12\nmain;parse 3\n", "--filter", "main;parse 15\n"}},
    {"writer",
     {
#include "plugins/scaffold/templates/writer.cpp.inc"
         , "main;parse 12\nmain;load;parse 3\nmain;render 30\n", "--to", "parse\t15\nrender\t30\n"}}};

constexpr std::string_view build_file =
#include "plugins/scaffold/templates/project.cmake.inc"
    ;

constexpr std::string_view format_file =
#include "plugins/scaffold/templates/format.yaml.inc"
    ;

std::string write_format(const std::string& name) {
  const std::string path = name + ".format.yaml";
  if (std::error_code ignored; std::filesystem::exists(path, ignored))
    throw UsageError(path + " is there already");
  write_whole_file(path, replaced(format_file, "new_plugin", name));
  return fmt::format(
      "wrote {0}. Fit its patterns and its sample to your format, and then:\n"
      "  stackpipe plugin trace {0} INPUT    # how each line is taken\n"
      "  stackpipe plugin check {0}\n"
      "  stackpipe convert INPUT --plugin {0}\n",
      path);
}

std::string cmake_text(const std::string& text) {
  return replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "$", "\\$");
}

}  // namespace

std::string write_project(const Project& project, const Registry& built_in) {
  const std::string name = native::checked_name(project.name.c_str(), "a plugin");
  const bool is_taken = project.kind == "reader" || project.kind == "format"
                            ? built_in.readers().find(name) != nullptr
                        : project.kind == "filter" ? built_in.filters().find(name) != nullptr
                                                   : built_in.writers().find(name) != nullptr;
  if (is_taken) throw UsageError(fmt::format("the name {} is taken by a built-in {}", name, project.kind));
  if (project.kind == "format") return write_format(name);
  if (std::error_code ignored;
      std::filesystem::exists(name, ignored) && !std::filesystem::is_empty(name, ignored))
    throw UsageError(name + " is there already; choose another name, or another working directory");

  const Kind& kind = kinds.at(project.kind);
  const auto write = [&](const std::string& file, std::string_view text) {
    const std::string filled = replaced(replaced(text, "new_plugin", name), "@FLAG@", kind.flag);
    write_whole_file(name + '/' + file, replaced(filled, "@HOME@", cmake_text(project.program_folder)));
  };
  write("CMakeLists.txt", build_file);
  write(name + ".cpp", kind.source);
  write("test/input.txt", kind.input);
  write("test/expected.txt", kind.expected);
  write(".gitignore", "/build/\n");
  return fmt::format(
      "wrote {0}/{0}.cpp, its build file and a test. Next:\n"
      "  cd {0}\n"
      "  cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure\n"
      "  stackpipe convert test/input.txt --plugin build/{0}.so {1} {0}\n",
      name, kind.flag);
}

}  // namespace stackpipe::scaffold
