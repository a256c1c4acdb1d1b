#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/component/filter.hpp"
#include "core/component/reader.hpp"
#include "core/component/writer.hpp"

namespace stackpipe {

/// A kind of file that no reader supports. It is detected so that the error can name it.
struct ForeignFormat {
  std::string name;    ///< Such as "a zip archive".
  std::string advice;  ///< What the user can do with such a file, or empty.
  std::function<bool(const Head&)> matches;
  bool is_profile = false;  ///< A reader with a custom format may still read such a file.
};

struct LoadedPlugin {
  std::string name;
  std::string version;
  std::string path;
};

/// A pipeline that others can extend by its name.
struct Preset {
  std::string name;
  std::string summary;
  std::string detect_pattern;  ///< `init` suggests the preset for profiles that match this pattern.
  std::string_view yaml;
};

/// How a format is declared in YAML. Its keys are checked as a component's options are.
struct FormatLanguage {
  About about;
  std::function<ReaderType(const Options&)> make_reader;
};

/// The same for a format that is written. A declaration is of this kind if it has the key `row`.
struct WriterLanguage {
  About about;
  std::function<WriterType(const Options&)> make_writer;
};

/// The components of one kind. Pointers to them stay valid.
template <typename Type>
class Catalog {
 public:
  [[nodiscard]] const Type* find(std::string_view name) const {
    for (const Type& type : types_) {
      if (type.about.name == name || std::ranges::count(type.about.aliases, name) > 0) return &type;
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const Type& type : types_) names.push_back(type.about.name);
    return names;
  }

  [[nodiscard]] auto begin() const { return types_.begin(); }
  [[nodiscard]] auto end() const { return types_.end(); }

 private:
  friend class Registry;

  std::deque<Type> types_;
};

/// Every component that a pipeline can name. Built-in ones are added as any other is.
class Registry {
 public:
  Registry();

  /// Each throws a UsageError if the name is taken by a component of the same kind.
  void add(ReaderType type);
  void add(FilterType type);
  void add(WriterType type);
  void add(ForeignFormat format) { foreign_formats_.push_back(std::move(format)); }

  /// The counters must last as long as the registry.
  void add(std::span<const Counter> counters);
  void add(LoadedPlugin plugin) { plugins_.push_back(std::move(plugin)); }

  void set(FormatLanguage language) { format_language_ = std::move(language); }
  [[nodiscard]] const FormatLanguage& format_language() const { return format_language_; }

  void set(WriterLanguage language) { writer_language_ = std::move(language); }
  [[nodiscard]] const WriterLanguage& writer_language() const { return writer_language_; }

  /// Adds a user's declared format, which counts as a plugin of its name. It replaces an earlier format of
  /// that name. Throws a UsageError if anything else has the name.
  template <typename Type>
  void add_format(Type type, LoadedPlugin origin);
  void add(Preset preset) { presets_.push_back(std::move(preset)); }

  [[nodiscard]] const std::vector<LoadedPlugin>& plugins() const { return plugins_; }
  [[nodiscard]] const std::vector<const Counter*>& counters() const { return counters_; }
  [[nodiscard]] const std::vector<Preset>& presets() const { return presets_; }
  [[nodiscard]] const LoadedPlugin* plugin(std::string_view name) const;
  [[nodiscard]] const Preset* preset(std::string_view name) const;
  [[nodiscard]] const Catalog<ReaderType>& readers() const { return readers_; }
  [[nodiscard]] const Catalog<FilterType>& filters() const { return filters_; }
  [[nodiscard]] const Catalog<WriterType>& writers() const { return writers_; }

  /// Calls `visit(kind, about)` for each reader, filter and writer.
  template <typename Visit>
  void for_each_component(Visit visit) const {
    for (const ReaderType& type : readers_) visit("reader", type.about);
    for (const FilterType& type : filters_) visit("filter", type.about);
    for (const WriterType& type : writers_) visit("writer", type.about);
  }

  /// Returns the reader that matches a head best; on a tie, the one added first. A user's declared format
  /// that is certain wins over all.
  [[nodiscard]] Match best_reader_for(const Head& head) const;
  [[nodiscard]] const ForeignFormat* foreign_format_of(const Head& head, bool includes_profiles) const;

  /// The writer with the longest ending that `path` has, before any `.gz` or `.zst`.
  [[nodiscard]] const WriterType* writer_for(std::string_view path) const;

 private:
  template <typename Type>
  void enter(Catalog<Type>& catalog, Type type);

  std::vector<const Counter*> counters_;
  Catalog<ReaderType> readers_;
  Catalog<FilterType> filters_;
  Catalog<WriterType> writers_;
  std::vector<ForeignFormat> foreign_formats_;
  std::vector<LoadedPlugin> plugins_;
  std::vector<Preset> presets_;
  FormatLanguage format_language_;
  WriterLanguage writer_language_;
};

}  // namespace stackpipe
