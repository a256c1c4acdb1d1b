#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/support.hpp"

namespace stackpipe::test {

namespace fs = std::filesystem;

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string data(const std::string& name) { return read_file(SOURCE_DIR "/tests/data/" + name); }

Folder::Folder() : path_(fs::temp_directory_path() / "stackpipe-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Folder::write(const std::string& name, const std::string& content) const {
  std::ofstream(path(name), std::ios::binary) << content;
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_)) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

Folder::Exit Folder::shell(const std::string& script, const std::string& input) const {
  const Folder streams;
  streams.write("script", "PATH='" BUILD_DIR "':$PATH; cd '" + path_ + "' || exit 99\n" + script);
  streams.write("in", input);
  const std::string command = "cd '" + streams.path() + "' && cat in | sh script >out 2>err";
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

}  // namespace stackpipe::test
