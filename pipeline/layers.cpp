#include "pipeline/layers.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/component/version.hpp"
#include "core/files/paths.hpp"
#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "pipeline/variables.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;
using Kind = Setting::Kind;

constexpr std::size_t largest_file = 1 << 20;
constexpr std::size_t most_text = 1 << 22;
constexpr std::size_t most_files = 1000;

struct Document {
  std::string path;
  std::string origin;
  std::string identity;
  std::string folder;
  std::string text;
  bool is_preset = false;
};

Document read_document(const std::string& path) {
  Input input(path);
  const std::string real_path = path == "-" ? "" : resolve_path(path);
  // What a shell's <(...) gives is in no folder.
  const bool has_folder = path != "-" && !is_special_file(path);
  Document document{path, printable(input.name()), real_path,
                    has_folder ? fs::path(real_path).parent_path() : fs::current_path(),
                    std::string(input.text().peek(largest_file + 1))};
  if (document.text.size() > largest_file)
    reject_at(document.origin, "a pipeline is at most 1 MiB; to convert a profile, use 'stackpipe convert'");
  if (input.text().is_cut()) reject_at(document.origin, "this pipeline is cut off");
  return document;
}

/// Reads a file that the user named, so that a failure is a UsageError.
Document read_given_document(const std::string& path) {
  try {
    return read_document(path);
  } catch (const RunError& error) {
    throw UsageError(error.what());
  }
}

Document document_of(const Preset& preset) {
  return {"",  "preset " + preset.name, "preset " + preset.name, fs::current_path(), std::string(preset.yaml),
          true};
}

/// Versions are checked first, because a newer pipeline may have keys that this stackpipe does not know.
void check_versions(const Tree& tree) {
  if (const Tree* wanted = find_child(tree, "requires")) {
    std::string_view text = wanted->data().text;
    consume_prefix(text, ">=");
    const auto least = parse_version(trim(text));
    if (!least)
      reject_at(wanted->data().place,
                "requires is the least version of stackpipe that will do, such as 0.1 or 1.2.3");
    if (least > parse_version(program_version()))
      reject_at(wanted->data().place,
                fmt::format("this pipeline requires stackpipe {} or later, and this is {}", trim(text),
                            program_version()));
  }
  if (const Tree* version = find_child(tree, "version")) {
    const auto number = parse_decimal(version->data().text);
    if (!number || number->billionths != billion)
      reject_at(version->data().place,
                "this stackpipe reads pipelines of version 1, not " + in_quotes(version->data().text));
  }
}

bool is_pipeline_key(const std::string& key) {
  return std::ranges::count(top_level_keys(), key, [](const auto& entry) { return entry.first; }) > 0 ||
         key.starts_with("x-") || key == "$schema";
}

void check_keys(const Tree& tree, Mistakes& mistakes) {
  std::vector<std::string> keys;
  for (const auto& [key, meaning] : top_level_keys()) keys.push_back(key);
  for (const auto& [key, value] : tree) {
    if (!is_pipeline_key(key))
      mistakes.add(value.data().key_place,
                   fmt::format("unknown key {}; {}", in_quotes(key), suggest(key, keys)));
  }
}

/// Whether a document has only a pipeline's keys. Error messages about any other file would leak its text.
bool is_pipeline(const Document& document) {
  Tree tree;
  Mistakes ignored;
  ignored.attempt([&] { tree = parse_yaml(document.text, document.origin, true); });
  return is(tree, Kind::map) && std::all_of(tree.begin(), tree.end(),
                                            [](const auto& entry) { return is_pipeline_key(entry.first); });
}

class LayerLoader {
 public:
  LayerLoader(const Overrides& overrides, const Registry& registry)
      : overrides_(overrides), registry_(registry) {}

  Layers load(const std::function<Document()>& top) {
    attempt([&] { add(top()); });
    if (is_broken_) layers_.mistakes.throw_if_any(layers_.texts);
    return std::move(layers_);
  }

 private:
  struct Open {
    const Document& document;
    const Tree& tree;
  };

  void attempt(const std::function<void()>& action) {
    const std::size_t depth = open_.size();
    is_broken_ = !layers_.mistakes.attempt(action) || is_broken_;
    while (open_.size() > depth) open_.pop_back();
  }

  void add(const Document& document) {
    seen_.insert(document.identity);
    layers_.texts[document.origin] = document.text;
    text_size_ += document.text.size();
    Tree tree = parse_yaml(document.text, document.origin, true, &weight_);
    if (!is(tree, Kind::map))
      reject_at(tree.data().place, "a pipeline is a map with the keys readers and writers");
    check_versions(tree);
    check_keys(tree, layers_.mistakes);
    set_home(tree, document.folder);
    for_each_setting(tree, [&](Setting& setting) { setting.file_folder = document.folder; });

    open_.push_back({document, tree});
    if (const Tree* parents = find_child(tree, "extends")) {
      for (const Tree* parent : items_of(*parents)) attempt([&] { extend(parent->data()); });
    }
    open_.pop_back();
    layers_.all.push_back({document.path, tree, document.is_preset});
  }

  void extend(const Setting& parent) {
    if (parent.kind != Kind::scalar)
      reject_at(parent.place, "extends is a file or a preset, or a list of them");
    const Document document = find(expanded(parent), parent.place);
    std::string chain;
    for (const Open& open : open_) {
      if (!chain.empty() || open.document.identity == document.identity)
        chain += open.document.origin + " -> ";
    }
    if (!chain.empty()) reject_at(parent.place, "extends goes in a cycle: " + chain + document.origin);
    if (seen_.contains(document.identity)) return;
    if (seen_.size() == most_files || text_size_ + document.text.size() > most_text)
      reject_at(
          parent.place,
          fmt::format("with all that it extends, a pipeline is at most {} files and 4 MiB", most_files));
    add(document);
  }

  /// Expands the variables in an `extends`. Only those of the files that lead here are known yet.
  std::string expanded(const Setting& parent) {
    if (!contains(parent.text, "${")) return parent.text;
    Variables variables(overrides_.vars, overrides_.permissions);
    Mistakes told_later;
    for (auto open = open_.rbegin(); open != open_.rend(); ++open) variables.declare(open->tree, told_later);
    std::string name = variables.expand(parent);
    layers_.environment.insert(variables.environment().begin(), variables.environment().end());
    return name;
  }

  [[nodiscard]] Document find(const std::string& name, const std::string& place) const {
    if (const Preset* preset = registry_.preset(name)) return document_of(*preset);
    const Document& child = open_.back().document;
    const std::string given = OptionSpec{.type = OptionType::path}.normalize(name).value_or("");
    std::error_code ignored;
    fs::path path = fs::path(child.folder) / given;
    if (!contains(name, "://") && (!is_identifier(name) || fs::exists(path, ignored)))
      overrides_.permissions.require(path, place);
    if (!fs::is_regular_file(path, ignored)) {
      const std::vector<std::string> presets = names_of(registry_.presets());
      reject_at(place, contains(name, "://") ? "extends takes no URL; check the file out, and give its path"
                       : is_identifier(name)
                           ? fmt::format("there is no preset or file {}; {}", in_quotes(name),
                                         suggest(name, presets))
                           : "there is no file " + printable(path.lexically_normal().string()));
    }
    // Messages are shorter with the path that the user would give.
    const fs::path as_given = (fs::path(child.path).parent_path() / given).lexically_normal();
    if (as_given != "-" && fs::equivalent(as_given, path, ignored)) path = as_given;
    try {
      Document parent = read_document(path);
      if (!overrides_.permissions.lets_pipeline_read(path, child.folder) && !is_pipeline(parent))
        reject_at(place, fmt::format("{} is not a valid pipeline; 'stackpipe check' on that file says why",
                                     parent.origin));
      return parent;
    } catch (const RunError& error) {
      reject_at(place, error.what());
    }
  }

  const Overrides& overrides_;
  const Registry& registry_;
  Layers layers_;
  std::vector<Open> open_;
  std::set<std::string> seen_;
  std::size_t text_size_ = 0;
  std::size_t weight_ = 0;
  bool is_broken_ = false;
};

}  // namespace

const std::vector<std::pair<std::string, std::string>>& top_level_keys() {
  static const std::vector<std::pair<std::string, std::string>> keys{
      {"version", "Of the file's format. It is 1."},
      {"requires", "The least version of stackpipe that will do."},
      {"plugins", "The names of plugins that must be loaded."},
      {"extends", "Files, relative to this one, or presets to build on."},
      {"vars", "Variables with their defaults, used as ${name} and set with --var."},
      {"formats",
       "Readers and writers that are declared by patterns and templates, beside those that are inherited."},
      {"readers", "What to read. They replace those that are inherited."},
      {"baseline", "What to compare with, as a list of readers."},
      {"filters", "Applied in order, for every writer, after those that are inherited."},
      {"writers", "What to write. They replace those that are inherited."},
      {"add",
       "More readers, baseline or writers beside the inherited ones, or by an entry's id more of its rules."},
      {"change", "New options for inherited entries, by their ids; off switches one off."},
      {"limits", "Bounds on what input can make a run hold, for the rare profile that needs more."},
      {"tests", "Small inputs with the stacks that they must give, for 'stackpipe test'."}};
  return keys;
}

std::string read_pipeline_text(const std::string& path) { return read_given_document(path).text; }

Layers load_layers(const std::string& path, const Overrides& overrides, const Registry& registry) {
  return LayerLoader(overrides, registry).load([&] {
    const Preset* const preset = registry.preset(path);
    return preset != nullptr ? document_of(*preset) : read_given_document(path);
  });
}

Layers parse_layers(std::string_view yaml, const std::string& origin, const Overrides& overrides,
                    const Registry& registry) {
  return LayerLoader(overrides, registry).load([&] {
    return Document{"", origin, "", fs::current_path(), std::string(yaml)};
  });
}

}  // namespace stackpipe
