// The paths that a command line puts into a pipeline: its inputs, --baseline and -o.

#include <fmt/core.h>

#include <set>

#include "core/files/path_template.hpp"
#include "core/text/escape.hpp"
#include "pipeline/locks.hpp"
#include "pipeline/overrides.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

/// Sets the path of a section's first entry to `given`. The paths may use variables if `home` is not empty.
void replace_first_path(Tree& pipeline, const std::string& section, const std::vector<std::string>& given,
                        const std::string& place, const std::string& home, const Registry& registry,
                        Mistakes& mistakes) {
  Tree paths = make_node(Kind::list, place);
  for (const std::string& path : given) add_child(paths, "", make_node(Kind::scalar, place, path));
  set_home(paths, home);
  for_each_entry(pipeline, section, registry, mistakes, [&](const Entry& entry) {
    if (paths.empty()) return;
    // A template that the inputs replace still gives them their labels.
    const Tree* const replaced = find_child(entry.options, "path");
    if (replaced != nullptr && PathTemplate::is_one(replaced->data().text) &&
        find_child(entry.options, "path_labels") == nullptr)
      add_child(entry.options, "path_labels", Tree(*replaced));
    put_child(entry.options, "path", paths);
    paths.clear();
  });
}

/// Copies an opened item, without its `id` and `locked`.
Tree twin_of(Tree item) {
  if (item.data().is_faulty) return item;
  for (const char* key : {"id", "locked"}) item.front().second.erase(key);
  return item;
}

/// Keeps only the first baseline reader, as others would add to what --baseline names. If there is none, the
/// pipeline's first reader is copied.
void leave_one_baseline_reader(Tree& pipeline, const Registry& registry) {
  Tree& baseline = list_in(pipeline, "baseline", "--baseline");
  for (; baseline.size() > 1; baseline.pop_back()) {
    if (Tree& last = baseline.back().second; !last.data().is_faulty)
      refuse_dropping(open_entry(last, "baseline", registry), "--baseline", "replaces", registry);
  }
  const Tree* const readers = find_child(pipeline, "readers");
  if (baseline.empty() && readers != nullptr && !readers->empty())
    add_child(baseline, "", twin_of(readers->front().second));
}

class OutputPlacer {
 public:
  OutputPlacer(Tree& writers, const Registry& registry) : writers_(writers), registry_(registry) {}

  /// Gives `path` to the first writer for its ending, to a copy if that is locked or taken, or to a new one.
  void place(const std::string& path) {
    const std::string place = "-o " + printable(path);
    const WriterType* const type = registry_.writer_for(path);
    if (type == nullptr && writers_.size() != 1)
      reject_ending(place, "give one writer's path with --set ID.path=FILE", registry_);
    Tree* item = first_writer_of(type);
    if (item == nullptr && type == nullptr) return;
    if (item == nullptr) {
      item = &add_child(writers_, "", make_node(Kind::scalar, place, type->about.name));
      take_shared_options(open_entry(*item, "writers", registry_), writers_, registry_);
    } else if (taken_.contains(item) ||
               find_mark(open_entry(*item, "writers", registry_), "locked") != nullptr) {
      item = &add_child(writers_, "", twin_of(*item));
    }
    taken_.insert(item);
    set_home(put_child(open_entry(*item, "writers", registry_).options, "path",
                       make_node(Kind::scalar, place, path)),
             ".");
  }

  /// Drops a preset's writers that got no path, as they are only defaults.
  void drop_defaults() {
    for (auto item = writers_.begin(); item != writers_.end();) {
      const bool is_unused = item->second.data().is_from_preset && !taken_.contains(&item->second);
      item = is_unused && !taken_.empty() ? writers_.erase(item) : std::next(item);
    }
  }

 private:
  Tree* first_writer_of(const WriterType* type) {
    for (auto& [unused, item] : writers_) {
      if (item.data().is_faulty) continue;
      if (type == nullptr || &open_entry(item, "writers", registry_).about == &type->about) return &item;
    }
    return nullptr;
  }

  Tree& writers_;
  const Registry& registry_;
  std::set<const Tree*> taken_;
};

}  // namespace

void reject_ending(const std::string& place, const std::string& advice, const Registry& registry) {
  std::vector<std::string> endings;
  for (const WriterType& writer : registry.writers())
    endings.insert(endings.end(), writer.endings.begin(), writer.endings.end());
  reject_at(place,
            fmt::format("the ending names no format; use {}, or {}", list_in_words(endings, "or"), advice));
}

void apply_paths(Tree& pipeline, const Overrides& overrides, const Registry& registry, Mistakes& mistakes) {
  replace_first_path(pipeline, "readers", overrides.inputs, "INPUT", "", registry, mistakes);
  if (!overrides.baseline.empty()) mistakes.attempt([&] { leave_one_baseline_reader(pipeline, registry); });
  replace_first_path(pipeline, "baseline", overrides.baseline, "--baseline", ".", registry, mistakes);
  if (overrides.outputs.empty()) return;
  OutputPlacer placer(list_in(pipeline, "writers", "-o"), registry);
  for (const std::string& path : overrides.outputs) mistakes.attempt([&] { placer.place(path); });
  placer.drop_defaults();
}

}  // namespace stackpipe
