#include "core/component/registry.hpp"

#include <fmt/core.h>

#include <set>

#include "core/io/compression.hpp"
#include "core/io/path_template.hpp"
#include "core/text/escape.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {

Registry::Registry(std::set<std::string> reserved_names) : reserved_names_(std::move(reserved_names)) {
  add(core_counters);
}

void Registry::add(std::span<const Counter> counters) {
  for (const Counter& counter : counters) counters_.push_back(&counter);
}

template <typename Type>
void Registry::enter(Catalog<Type>& catalog, Type type) {
  std::vector<std::string> names = type.about.aliases;
  names.push_back(type.about.name);
  const Type* replaced = nullptr;
  for (const std::string& name : names) {
    const Type* const other = catalog.find(name);
    if (other == nullptr) continue;
    const bool is_built_in = other->about.plugin.empty();
    bool are_formats = false;
    if constexpr (std::is_same_v<Type, ReaderType>) are_formats = type.definition && other->definition;
    if (are_formats || (is_built_in && !type.about.plugin.empty() && !reserved_names_.contains(name))) {
      replaced = other;
      continue;
    }
    throw UsageError(fmt::format("the name {} is taken by {}", in_quotes(name),
                                 is_built_in ? "a built-in component" : "the plugin " + other->about.plugin));
  }
  std::set<std::string> options{"filters", "id", "enabled", "before"};
  for (const OptionSpec& option : type.about.options) {
    if (!options.insert(option.name).second) {
      throw UsageError(fmt::format("{} declares the option {}, and that name is taken", type.about.name,
                                   in_quotes(option.name)));
    }
  }
  const auto place =
      std::ranges::find_if(catalog.types_, [&](const Type& other) { return &other == replaced; });
  (place != catalog.types_.end() ? *place : catalog.types_.emplace_back()) = std::move(type);
}

void Registry::add(ReaderType type) {
  auto& options = type.about.options;
  options.insert(
      options.begin(),
      {.name = "path",
       .type = OptionType::paths,
       .default_value = "-",
       .help = "What to read and merge: files, folders, globs or templates such as "
               "'profiles/{service}/{host}.pb.gz', whose parts become labels. - is standard input."});
  if (std::ranges::count(options, "labels", &OptionSpec::name) == 0 || !type.about.plugin.empty()) {
    options.push_back({.name = "labels",
                       .type = OptionType::texts,
                       .help = "Labels for every sample that lacks them.",
                       .accepts = [](std::string_view text) { return contains(text, "="); },
                       .form = "a map such as {version: 2}",
                       .shapes_result = false,
                       .takes_pairs = true});
  }
  options.push_back({.name = "path_labels",
                     .help = "Gives labels to inputs whose paths end so. A template in path does that too.",
                     .accepts = PathTemplate::is_one,
                     .form = "a template such as '{service}/{host}.pb.gz'",
                     .shapes_result = false});
  options.push_back(
      {.name = "max_unreadable",
       .type = OptionType::share,
       .default_value = "0",
       .help = "The share of files that may be unreadable. Those are left out whole, counted and listed.",
       .shapes_result = false});
  options.push_back({.name = "max_skipped",
                     .type = OptionType::share,
                     .default_value = "5%",
                     .help = "The run fails if more than five lines and more than this share are malformed.",
                     .shapes_result = false});
  enter(readers_, std::move(type));
}

void Registry::add(FilterType type) { enter(filters_, std::move(type)); }

void Registry::add(WriterType type) {
  auto& options = type.about.options;
  options.insert(options.begin(),
                 {{.name = "path",
                   .type = OptionType::path,
                   .default_value = "-",
                   .help = "Where to write; - is standard output. An ending of .gz or .zst compresses."},
                  {.name = "metric", .help = "The metric to show, in place of the input's default."}});
  enter(writers_, std::move(type));
}

void Registry::add_format(const Options& definition, const std::string& path) {
  ReaderType type = format_language_.make_reader(definition);
  const std::string name = type.about.plugin = type.about.name;
  const ReaderType* const earlier = readers_.find(name);
  if (const LoadedPlugin* other = plugin(name);
      other != nullptr && (earlier == nullptr || !earlier->definition))
    throw UsageError(fmt::format("the name {} is taken by {}", in_quotes(name), printable(other->path)));
  add(std::move(type));
  std::string rules;
  for (const OptionSpec& spec : format_language_.about.options) {
    for (const std::string& value : definition.list(spec.name))
      rules +=
          spec.shapes_result && definition.is_given(spec.name) ? spec.name + lossless_json_string(value) : "";
  }
  std::erase_if(plugins_, [&](const LoadedPlugin& other) { return other.name == name; });
  plugins_.push_back({name, fmt::format("{:016x}", hash_text(rules)), path});
}

const LoadedPlugin* Registry::plugin(std::string_view name) const {
  const auto found =
      std::find_if(plugins_.begin(), plugins_.end(), [&](const auto& other) { return other.name == name; });
  return found != plugins_.end() ? &*found : nullptr;
}

const Preset* Registry::preset(std::string_view name) const {
  const auto found =
      std::find_if(presets_.begin(), presets_.end(), [&](const auto& other) { return other.name == name; });
  return found != presets_.end() ? &*found : nullptr;
}

Match Registry::best_reader_for(const Head& head) const {
  for (const ReaderType& reader : readers_) {
    if (reader.definition && !reader.about.plugin.empty() && reader.sniff &&
        reader.sniff(head) == Likeness::certain)
      return {&reader, Likeness::certain};
  }
  Match best;
  for (const ReaderType& reader : readers_) {
    const Likeness likeness = reader.sniff ? reader.sniff(head) : Likeness::none;
    // The readers that take the most come last, and are the best guess for a bare file.
    if (likeness > best.likeness || (likeness == best.likeness && likeness == Likeness::ambiguous))
      best = {&reader, likeness};
    if (best.likeness == Likeness::certain) break;
  }
  if (best.reader == nullptr || !best.reader->about.plugin.empty() ||
      reserved_names_.contains(best.reader->about.name))
    return best;
  // A plugin may have read this format before stackpipe did, and keeps it as it would keep its name.
  for (const ReaderType& reader : readers_) {
    const bool is_native = !reader.about.plugin.empty() && !reader.definition && reader.sniff;
    if (const Likeness likeness = is_native ? reader.sniff(head) : Likeness::none;
        likeness >= Likeness::possible)
      return {&reader, likeness};
  }
  return best;
}

const ForeignFormat* Registry::foreign_format_of(const Head& head, bool includes_profiles) const {
  for (const ForeignFormat& format : foreign_formats_) {
    if ((includes_profiles || !format.is_profile) && format.matches(head)) return &format;
  }
  return nullptr;
}

const WriterType* Registry::writer_for(std::string_view path) const {
  const std::string name = to_lower(without_compression_ending(path));
  const WriterType* best = nullptr;
  std::size_t longest = 0;
  for (const WriterType& writer : writers_) {
    for (const std::string& ending : writer.endings) {
      if (ending.size() <= longest || !name.ends_with(ending)) continue;
      best = &writer;
      longest = ending.size();
    }
  }
  return best;
}

}  // namespace stackpipe
