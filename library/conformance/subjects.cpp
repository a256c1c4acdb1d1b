#include <filesystem>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "library/conformance/check.hpp"

namespace stackpipe::check {
namespace {

std::vector<Subject> all_subjects(const Registry& registry) {
  std::vector<Subject> all;
  registry.for_each_component([&](const char* kind, const About& about) {
    // The tests need an input to vary and an output to compare.
    if (!about.has_no_file) all.push_back({kind, &about, about.example});
  });
  return all;
}

bool is_of_plugin(const About& about, const std::string& target, const Registry& registry) {
  const LoadedPlugin* const plugin = registry.plugin(about.plugin);
  if (plugin == nullptr) return false;
  const auto is_target = [&](const std::filesystem::path& path) {
    std::error_code ignored;
    return names_file(target) && std::filesystem::equivalent(path, target, ignored);
  };
  return plugin->name == target || is_target(plugin->path) ||
         is_target(std::filesystem::path(plugin->path).parent_path());
}

}  // namespace

bool names_file(std::string_view target) {
  const std::string_view name = take_until(target, '=');
  return contains(name, "/") || contains(name, ".");
}

std::vector<Subject> subjects_named(const std::vector<std::string>& targets, const Setup& setup,
                                    const Registry& registry) {
  std::vector<Subject> all = all_subjects(registry);
  if (targets.empty()) {
    if (!setup.input.empty()) throw UsageError("with --input, name what to check");
    std::erase_if(
        all, [](const Subject& subject) { return subject.about->program || subject.about->name == "auto"; });
    return all;
  }
  std::vector<Subject> chosen;
  for (const std::string& target : targets) {
    std::string_view options = target;
    std::string_view name = take_until(options, '=');
    const std::string_view kind = contains(name, ":") ? take_until(name, ':') : "";
    const std::size_t before = chosen.size();
    std::vector<std::string> names;
    for (Subject subject : all) {
      names.push_back(subject.about->name);
      const bool is_named = subject.about->name == name && (kind.empty() || kind == subject.kind);
      if (is_named && !options.empty()) subject.entry = std::string(name) + ": " + std::string(options);
      if (is_named || is_of_plugin(*subject.about, target, registry)) chosen.push_back(subject);
    }
    if (chosen.size() == before)
      throw UsageError("there is no component or plugin " + in_quotes(target) + "; " + suggest(name, names));
  }
  return chosen;
}

}  // namespace stackpipe::check
