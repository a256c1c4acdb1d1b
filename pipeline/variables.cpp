#include "pipeline/variables.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "core/io/compression.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

constexpr std::size_t most_bytes_made = 1 << 24;
constexpr std::size_t deepest_reference = 32;

}  // namespace

std::string Variables::environment_value(std::string_view reference, const Setting& user) {
  if (contains(reference, "{")) reject_at(user.place, "a default cannot hold braces or another variable");
  const std::size_t mark = reference.find(":-");
  const std::string name(reference.substr(0, mark));
  if (!permissions_.allows_variable(name))
    reject_at(user.place,
              fmt::format(
                  "a pipeline may not use the environment variable {0}; if you trust it, add --allow-env {0}",
                  printable(name)));
  environment_.insert(name);
  const char* const value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): we set none.
  if (mark != npos && (prefers_defaults_ || value == nullptr || *value == '\0'))
    return std::string(reference.substr(mark + 2));
  if (value == nullptr)
    reject_at(user.place,
              fmt::format("the environment variable {0} is not set; ${{env.{0}:-X}} gives it a default",
                          printable(name)));
  return value;
}

std::string input_value(std::string_view reference, const std::string& path) {
  if (reference == "input.name") return std::string(base_name(path));
  if (reference == "input.folder")
    return std::filesystem::absolute(path).lexically_normal().parent_path().filename();
  const std::string_view name = without_compression_ending(base_name(path));
  const std::size_t dot = name.rfind('.');
  return std::string(dot == 0 ? name : name.substr(0, dot));
}

Variables::Variables(const std::vector<std::string>& assignments, Permissions permissions)
    : permissions_(std::move(permissions)) {
  for (const std::string& assignment : assignments) {
    std::string_view value = assignment;
    const std::string name(take_until(value, '='));
    if (!contains(assignment, "=") || !is_identifier(name) || name == "here")
      throw UsageError("--var " + printable(assignment) +
                       ": write it as NAME=VALUE, with the name of one of the pipeline's vars");
    assigned_[name] = value;
  }
}

void Variables::declare(const Tree& holder, Mistakes& mistakes) {
  const Tree* const vars = find_child(holder, "vars");
  if (vars == nullptr || is(*vars, Kind::nothing)) return;
  if (!is(*vars, Kind::map))
    return mistakes.add(vars->data().place, "vars is a map of names and their defaults");
  expanded_.clear();
  for (const auto& [name, value] : *vars) {
    Setting& setting = declared_[name] = value.data();
    if (!is_identifier(name) || name == "here") {
      mistakes.add(setting.key_place, "a variable's name is of letters, digits, _ and -, and is not 'here'");
    } else if (is(value, Kind::list) || is(value, Kind::map)) {
      mistakes.add(setting.place,
                   "a variable holds one text or number; to share a list or a map, use an anchor");
    }
  }
}

void Variables::restore_defaults(const Tree& holder) {
  prefers_defaults_ = true;
  const Tree* const vars = find_child(holder, "vars");
  if (vars == nullptr) return;
  expanded_.clear();
  for (const auto& [name, value] : *vars) {
    if (!is(value, Kind::scalar)) continue;
    declared_[name] = value.data();
    assigned_.erase(name);
  }
}

std::string Variables::expand(const Setting& scalar) {
  if (scalar.home.empty()) return scalar.text;
  std::string text;
  for (std::string_view rest = scalar.text; !rest.empty();) {
    if (consume_prefix(rest, "$${")) {
      text += "${";
    } else if (consume_prefix(rest, "${")) {
      if (!contains(rest, "}"))
        reject_at(scalar.place, "${ is not closed; write $${ for those two characters");
      const std::string value = value_of(take_until(rest, '}'), scalar);
      if ((bytes_made_ += value.size()) > most_bytes_made)
        reject_at(scalar.place, "with its variables, the pipeline is past the limit of 16 MiB");
      text += value;
    } else {
      text += rest.front();
      rest.remove_prefix(1);
    }
  }
  return text;
}

void Variables::expand_all(Tree& tree, Mistakes& mistakes) {
  for (auto& [key, child] : tree) expand_all(child, mistakes);
  Setting& setting = tree.data();
  if (setting.kind != Kind::scalar || setting.home.empty()) return;
  std::string_view name = setting.text;
  const std::string lone(consume_prefix(name, "${") && consume_suffix(name, "}") ? name : "");
  declaring_folder_.clear();
  setting.is_faulty = !mistakes.attempt([&] { setting.text = expand(setting); });
  // A value counts as given by the user only if no pipeline file contributed to it.
  if (setting.file_folder.empty() || assigned_.contains(lone)) setting.file_folder = declaring_folder_;
  // If the value is wrong, the mistake is where it was given.
  if (const auto found = declared_.find(lone); found != declared_.end()) setting.place = found->second.place;
  if (assigned_.contains(lone)) setting.place = "--var " + lone;
  setting.home.clear();
}

void Variables::check_assignments(const SourceTexts& texts, const std::vector<std::string>& settings,
                                  Mistakes& mistakes) const {
  for (const auto& [name, value] : assigned_) {
    const auto uses = [reference = "${" + name + '}'](const std::string& text) {
      return contains(text, reference);
    };
    if (declared_.contains(name) || std::ranges::any_of(settings, uses) ||
        std::ranges::any_of(texts, [&](const auto& text) { return uses(text.second); }))
      continue;
    mistakes.add("--var " + name, "the pipeline has no such variable" +
                                      (declared_.empty() ? "" : "; " + suggest(name, declared_names())));
  }
}

std::vector<std::string> Variables::likely_slips(const SourceTexts& texts) const {
  constexpr std::size_t most_compared = 200;
  std::vector<std::string> used;
  std::vector<std::string> warnings;
  if (declared_.size() > most_compared) return warnings;
  for (const auto& [name, value] : declared_) {
    if (std::ranges::any_of(texts, [reference = "${" + name + '}'](const auto& text) {
          return contains(text.second, reference);
        }))
      used.push_back(name);
  }
  for (const auto& [name, value] : declared_) {
    const std::string advice = suggest(name, used);
    if (std::ranges::find(used, name) == used.end() && advice.ends_with('?'))
      warnings.push_back(
          fmt::format("{}: nothing uses the variable {}; {}", value.key_place, in_quotes(name), advice));
  }
  return warnings;
}

std::string Variables::value_of(std::string_view reference, const Setting& user) {
  if (reference == "here") return user.home;
  if (consume_prefix(reference, "env.")) return environment_value(reference, user);
  if (std::ranges::find(input_references, reference) != input_references.end()) {
    if (!input_) reject_at(user.place, fmt::format("${{{}}} is not known yet at this place", reference));
    return input_(reference, user.place);
  }
  if (is_digits(reference))
    reject_at(user.place, fmt::format("a pattern's group is written as ${}, without braces", reference));
  const std::string name(reference);
  if (const auto found = assigned_.find(name); found != assigned_.end()) return found->second;
  return declared_value(name, user);
}

std::string Variables::declared_value(const std::string& name, const Setting& user) {
  const auto found = declared_.find(name);
  if (found != declared_.end()) declaring_folder_ = found->second.file_folder;
  if (const auto known = expanded_.find(name); known != expanded_.end()) return known->second;
  if (found == declared_.end()) {
    std::vector<std::string> names = declared_names();
    names.insert(names.end(), {"here", "input.stem", "input.name", "input.folder", "env." + printable(name)});
    reject_at(user.place,
              fmt::format("the variable {} is not set; {}", in_quotes(name), suggest(name, names)));
  }
  if (found->second.kind == Kind::nothing)
    reject_at(
        user.place,
        fmt::format(
            "the variable '{0}' is not set, and has no default; give --var {0}=VALUE, or set it under vars",
            name));
  if (std::find(expanding_.begin(), expanding_.end(), name) != expanding_.end())
    reject_at(user.place,
              fmt::format("variables go in a cycle: {} -> {}", fmt::join(expanding_, " -> "), name));
  if (expanding_.size() == deepest_reference)
    reject_at(user.place,
              fmt::format("variables refer to each other past the limit of {} levels", deepest_reference));
  expanding_.push_back(name);
  try {
    std::string value = expand(found->second);
    expanding_.pop_back();
    return expanded_[name] = std::move(value);
  } catch (const PlacedError&) {
    expanding_.pop_back();
    throw;
  }
}

std::vector<std::string> Variables::declared_names() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : declared_) names.push_back(printable(name));
  return names;
}

}  // namespace stackpipe
