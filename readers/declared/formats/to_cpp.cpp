// A build step that turns the shipped formats into C++. Parsing their YAML would take a quarter of a short
// run. Usage: to_cpp OUTPUT FORMAT...

#include <yaml-cpp/yaml.h>

#include <fstream>
#include <iostream>
#include <span>

namespace {

void write_value(const YAML::Node& value, std::ostream& out) {
  out << "R\"value(" << value.as<std::string>() << ")value\",";
}

void write_format(const YAML::Node& format, std::ostream& out) {
  out << "{\n";
  for (const auto& key : format) {
    out << "{\"" << key.first.as<std::string>() << "\", {";
    if (!key.second.IsSequence()) write_value(key.second, out);
    for (const auto& item : key.second) write_value(item, out);
    out << "}},\n";
  }
  out << "},\n";
}

}  // namespace

int main(int argc, char** argv) {
  std::ofstream out(argv[1]);
  for (const char* path : std::span(argv, argc).subspan(2)) {
    try {
      write_format(YAML::LoadFile(path), out);
    } catch (const std::exception& error) {
      std::cerr << path << ": " << error.what() << '\n';
      return 1;
    }
  }
  return out.flush() ? 0 : 1;
}
