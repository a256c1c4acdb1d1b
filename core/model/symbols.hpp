#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/limits.hpp"
#include "core/model/ids.hpp"
#include "core/model/labels.hpp"

namespace stackpipe {

class Decoder;
class Encoder;
template <typename Id>
class InternedTexts;

enum class CodeKind : std::uint16_t { native, kernel, jit };

/// An address in the profiled process, with the mapping that holds it. The mapping's path is the frame's
/// module.
struct Location {
  std::uint64_t address = 0;
  std::uint64_t mapping_start = 0;
  std::uint64_t mapping_limit = 0;
  std::uint64_t file_offset = 0;  ///< The file offset of the mapping's start.
  std::string_view build_id{};

  friend auto operator<=>(const Location&, const Location&) = default;
};

/// What an unsymbolized frame is called: `[libc.so.6]`, or its address if it has no module.
std::string placeholder_name(std::string_view module, std::uint64_t address);

/// The outermost frame of a stack that is known to lack its outer frames.
inline constexpr std::string_view truncated_name = "[truncated]";

/// A frame as a reader describes it. Its function is identified by `name`, `file` and `start_line`.
struct FrameText {
  std::string_view name;
  std::string_view module{};
  std::string_view file{};
  std::uint32_t line = 0;
  CodeKind kind = CodeKind::native;
  bool inlined = false;
  bool unfinished = false;       ///< A call that had not ended when its log did.
  bool unsymbolized = false;     ///< Ignored unless the name is the `placeholder_name`.
  std::uint32_t start_line = 0;  ///< The function's first line.
  LocationId location = LocationId::none;
  /// A suffix such as `_[k]` that the input had after the name. It gives the kind of code, and is not part of
  /// the name.
  std::string_view mark{};
};

/// Returns a frame for `name`, with the kind that a final mark such as `_[k]` indicates.
FrameText frame_by_mark(std::string_view name);

/// Stands for a pid or tid that the input does not give.
inline constexpr std::int64_t unknown_id = INT64_MIN;

/// A thread under one of its names. Without a tid, the name tells threads apart.
struct ThreadText {
  SourceId source{};
  std::int64_t pid = unknown_id;
  std::int64_t tid = unknown_id;
  std::string_view name{};
};

/// The names, frames, threads and label sets of a profile, each held once.
///
/// Interning splits a mark such as `_[k]` off a frame's name if the frame's kind allows that mark. Stored
/// frames therefore carry the mark in their names.
///
/// Interning drops the secrets from URLs, so that no writer can pass them on. It also drops invisible
/// characters from names, so that names which look the same are equal.
///
/// Any number of threads may intern at once. Lookups take no lock, and are safe only once reading is over.
class Symbols {
 public:
  explicit Symbols(const Limits& limits = {});
  ~Symbols();

  FrameId intern(const FrameText& frame);
  LocationId intern(const Location& location);
  ThreadId intern(const ThreadText& thread);
  LabelsId intern(Labels labels);

  /// Makes `intern` drop unwanted labels. With `few_valued`, a label is dropped once it has had too many
  /// values. This must not be called while other threads intern.
  void keep_only_labels(WantedLabels wanted) { wanted_labels_ = std::move(wanted); }

  /// If false, `intern` gives no location an id, so frames that differ only by address merge.
  void keep_locations(bool keeps) { keeps_locations_ = keeps; }

  /// Turn cleaning off while loading a checkpoint: if it merged two entries, all later ids would shift.
  void clean_texts(bool cleans);

  /// Returns `frame` at a place in the source code. Safe while others intern.
  FrameId locate(FrameId frame, std::string_view file, std::uint32_t line, bool inlined);
  /// Returns `frame` at another line of its function. Safe while others intern.
  FrameId at_line(FrameId frame, std::uint32_t line);

  /// Returns the same thread under another name.
  ThreadId rename(ThreadId thread, std::string_view name);

  struct Placed {
    ThreadId thread;
    SourceId source;
    TextId name;
    std::uint64_t key;  ///< A hash that is equal for all names of one thread of one input, in any run.
  };

  /// Moves a reader's thread to its merged source, which `sources` gives. Safe while others intern.
  Placed place(ThreadId thread, std::span<const SourceId> sources);

  /// As `labels` and `frame`, but safe while others intern.
  [[nodiscard]] Labels labels_while_reading(LabelsId id) const;
  [[nodiscard]] std::string name_while_reading(FrameId id) const;

  /// For checkpoints. Saving is safe while others intern. Loading, into new symbols, gives the same ids.
  void save(Encoder& out) const;
  void load(Decoder& in);

  [[nodiscard]] std::size_t frame_count() const { return frame_names_.size(); }
  [[nodiscard]] bool has(ThreadId id) const;
  [[nodiscard]] bool has(LabelsId id) const;
  [[nodiscard]] FrameText frame(FrameId id) const;
  [[nodiscard]] std::string_view name_with_mark(FrameId id) const;
  [[nodiscard]] Location location(LocationId id) const;  ///< All zero for none.
  [[nodiscard]] ThreadText thread(ThreadId id) const;
  [[nodiscard]] Labels labels(LabelsId id) const;

  [[nodiscard]] const InternedTexts<TextId>& texts() const;
  [[nodiscard]] std::optional<TextId> find(std::string_view text) const;

  /// Frees the memory that only `intern` and `find` need. They rebuild it.
  void drop_index();

  /// Returns an id that is equal for frames of equal name.
  [[nodiscard]] TextId name_id(FrameId id) const { return frame_names_[index_of(id)]; }

  /// Returns an id that is equal for all names of one thread. Safe while others intern.
  [[nodiscard]] TrackId track(ThreadId id) const;

 private:
  struct Tables;

  LargeVector<TextId> frame_names_;
  std::unique_ptr<Tables> tables_;
  bool keeps_locations_ = true;

  std::map<std::string, std::set<std::string>> label_values_;
  WantedLabels wanted_labels_ = WantedLabels::all();
};

}  // namespace stackpipe
