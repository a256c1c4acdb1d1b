#include "core/model/symbols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <thread>

#include "core/io/binary.hpp"
#include "core/model/stored_frames.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// A Location's four numbers, and the id of its build id.
using StoredLocation = std::array<std::uint64_t, 5>;

struct Track {
  std::int64_t pid;
  std::int64_t tid;
  SourceId source;
  TextId name_in_place_of_tid;

  friend bool operator==(const Track&, const Track&) = default;
};

struct Thread {
  TrackId track;
  TextId name;

  friend bool operator==(const Thread&, const Thread&) = default;
};

/// A mutex that spins before it sleeps. Workers that meet many new names take the lock briefly millions of
/// times, and sleeping would cost more than the work.
class PatientMutex {
 public:
  void lock() {
    for (int tries = 0; tries < 100; ++tries) {
      if (mutex_.try_lock()) return;
      std::this_thread::yield();
    }
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

/// A quick test that rules out nearly all names.
bool may_need_cleaning(std::string_view text) {
  unsigned found = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    found |= static_cast<unsigned>(byte >= 0xC2) | static_cast<unsigned>(byte == '?') |
             static_cast<unsigned>(byte == '#') | static_cast<unsigned>(byte == '@');
  }
  return found != 0;
}

constexpr std::size_t mark_size = 4;

/// The letter of a name's mark, or 0. async-profiler adds 0 and 1, for interpreted code and that of C1.
char mark_in(std::string_view name) {
  if (name.size() <= mark_size || name.back() != ']' || name.substr(name.size() - mark_size, 2) != "_[")
    return 0;
  const char letter = name[name.size() - 2];
  return contains("kjiw01", {&letter, 1}) ? letter : '\0';
}

using Label = std::array<TextId, 2>;

}  // namespace

struct Symbols::Tables {
  Tables(const Limit& limit, LargeVector<TextId>& frame_names)
      : texts(limit),
        frames(limit, frame_names),
        locations(limit),
        tracks(limit),
        threads(limit),
        label_sets(limit) {
    locations.intern({});
  }

  PatientMutex mutex;
  InternedTexts<TextId> texts;
  StoredFrames frames;
  Interned<LocationId, StoredLocation> locations;
  Interned<TrackId, Track> tracks;
  Interned<ThreadId, Thread> threads;
  InternedTexts<LabelsId> label_sets;  ///< Each set is the bytes of an array of `Label`.
  bool cleans = true;

  TextId intern(std::string_view text) { return text.empty() ? TextId::empty : texts.intern(text); }

  TextId intern_name(std::string_view name) {
    return cleans && may_need_cleaning(name) ? intern(without_url_secrets(as_it_looks(name))) : intern(name);
  }

  TextId intern_file(std::string_view file) {
    return cleans && may_need_cleaning(file) ? intern(file_without_url_secrets(file)) : intern(file);
  }

  /// Splits the mark off a frame's name. Native frames have only `_[w]`, so `items_[i]` keeps its name.
  StoredFrame with_mark_apart(StoredFrame frame) {
    const std::string_view name = texts[frame.name];
    const char mark = mark_in(name);
    if (mark == 0 || (mark != 'w' && id_at<CodeKind>(frame.kind) == CodeKind::native)) return frame;
    frame.name_with_mark = frame.name;
    frame.name = intern(name.substr(0, name.size() - mark_size));
    return frame;
  }
};

std::string placeholder_name(std::string_view module, std::uint64_t address) {
  return module.empty() ? fmt::format("{:#x}", address) : fmt::format("[{}]", base_name(module));
}

FrameText frame_by_mark(std::string_view name) {
  const char mark = mark_in(name);
  const CodeKind kind = mark == 0 || mark == 'w' ? CodeKind::native
                        : mark == 'k'            ? CodeKind::kernel
                                                 : CodeKind::jit;
  return {.name = name, .kind = kind, .inlined = mark == 'i'};
}

Symbols::Symbols(const Limits& limits) : tables_(std::make_unique<Tables>(limits.names, frame_names_)) {}

Symbols::~Symbols() = default;

FrameId Symbols::intern(const FrameText& frame) {
  // A frame that a filter has renamed no longer counts as unsymbolized.
  const bool unsymbolized =
      frame.unsymbolized &&
      (frame.module.empty() ? frame.name.starts_with("0x") : frame.name == placeholder_name(frame.module, 0));
  const std::scoped_lock lock(tables_->mutex);
  const TextId name =
      tables_->intern_name(frame.mark.empty() ? frame.name : std::string(frame.name).append(frame.mark));
  const StoredFrame stored{name,
                           tables_->intern_file(frame.module),
                           tables_->intern_file(frame.file),
                           frame.line,
                           frame.start_line,
                           frame.location,
                           static_cast<std::uint8_t>(frame.kind),
                           frame.inlined,
                           frame.unfinished,
                           unsymbolized};
  return tables_->frames.intern(tables_->with_mark_apart(stored));
}

LocationId Symbols::intern(const Location& location) {
  if (!keeps_locations_) return LocationId::none;
  const std::scoped_lock lock(tables_->mutex);
  return tables_->locations.intern({location.address, location.mapping_start, location.mapping_limit,
                                    location.file_offset, index_of(tables_->intern(location.build_id))});
}

ThreadId Symbols::intern(const ThreadText& thread) {
  const std::scoped_lock lock(tables_->mutex);
  const TextId name = tables_->intern_name(thread.name);
  const Track track{thread.pid, thread.tid, thread.source, thread.tid == unknown_id ? name : TextId::empty};
  return tables_->threads.intern({tables_->tracks.intern(track), name});
}

LabelsId Symbols::intern(Labels labels) {
  const auto is_unwanted = [&](const auto& label) {
    if (std::ranges::count(wanted_labels_.keys, label.first) > 0) return false;
    if (wanted_labels_.others == WantedLabels::Others::none) return true;
    const std::scoped_lock lock(tables_->mutex);
    std::set<std::string>& values = label_values_[label.first];
    if (values.size() > WantedLabels::few_values) return true;
    values.insert(label.second);
    return false;
  };
  if (!wanted_labels_.has_all()) std::erase_if(labels, is_unwanted);
  if (labels.empty()) return LabelsId::none;
  std::ranges::stable_sort(labels, {}, &Labels::value_type::first);
  const std::scoped_lock lock(tables_->mutex);
  std::vector<Label> ids;
  for (const auto& [key, value] : labels) ids.push_back({tables_->intern(key), tables_->intern_name(value)});
  return tables_->label_sets.intern(bytes_of<Label>(ids));
}

FrameId Symbols::locate(FrameId frame, std::string_view file, std::uint32_t line, bool inlined) {
  const std::scoped_lock lock(tables_->mutex);
  StoredFrame located = tables_->frames[frame];
  located.file = tables_->intern_file(file);
  located.line = line;
  if (inlined) located.inlined = 1;
  return tables_->frames.intern(located);
}

FrameId Symbols::at_line(FrameId frame, std::uint32_t line) {
  const std::scoped_lock lock(tables_->mutex);
  StoredFrame moved = tables_->frames[frame];
  moved.line = line;
  return tables_->frames.intern(moved);
}

ThreadId Symbols::rename(ThreadId thread, std::string_view name) {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->threads.intern({tables_->threads[thread].track, tables_->intern_name(name)});
}

Symbols::Placed Symbols::place(ThreadId thread, std::span<const SourceId> sources) {
  const std::scoped_lock lock(tables_->mutex);
  const Thread own = tables_->threads[thread];
  Track track = tables_->tracks[own.track];
  const std::array<std::int64_t, 3> ids{track.pid, track.tid, index_of(track.source)};
  const std::uint64_t key =
      hash_text(std::string(bytes_of<std::int64_t>(ids)).append(tables_->texts[track.name_in_place_of_tid]));
  track.source = sources[index_of(track.source)];
  return {tables_->threads.intern({tables_->tracks.intern(track), own.name}), track.source, own.name, key};
}

Labels Symbols::labels_while_reading(LabelsId id) const {
  const std::scoped_lock lock(tables_->mutex);
  return labels(id);
}

std::string Symbols::name_while_reading(FrameId id) const {
  const std::scoped_lock lock(tables_->mutex);
  return std::string(frame(id).name);
}

void Symbols::save(Encoder& out) const {
  const std::scoped_lock lock(tables_->mutex);
  const auto put_each = [&](std::size_t count, auto put) {
    out.put_number(count);
    for (std::size_t i = 0; i < count; ++i) put(i);
  };
  put_each(tables_->texts.size(), [&](std::size_t i) { out.put_text(tables_->texts[id_at<TextId>(i)]); });
  put_each(tables_->locations.size(), [&](std::size_t i) {
    for (const std::uint64_t number : tables_->locations[id_at<LocationId>(i)]) out.put_number(number);
  });
  put_each(tables_->frames.size(), [&](std::size_t i) {
    const StoredFrame frame = tables_->frames[id_at<FrameId>(i)];
    for (const std::uint32_t number :
         {index_of(frame.name_with_mark == TextId::empty ? frame.name : frame.name_with_mark),
          index_of(frame.module), index_of(frame.file), frame.line, frame.start_line,
          index_of(frame.location), index_of(frame.kind), index_of(frame.inlined), index_of(frame.unfinished),
          index_of(frame.unsymbolized)}) {
      out.put_number(number);
    }
  });
  put_each(tables_->threads.size(), [&](std::size_t i) {
    const ThreadText text = thread(id_at<ThreadId>(i));
    out.put_number(index_of(text.source));
    out.put_signed(text.pid);
    out.put_signed(text.tid);
    out.put_text(text.name);
  });
  put_each(tables_->label_sets.size(), [&](std::size_t i) {
    const Labels pairs = labels(id_at<LabelsId>(i));
    put_each(pairs.size(), [&](std::size_t pair) {
      out.put_text(pairs[pair].first);
      out.put_text(pairs[pair].second);
    });
  });
}

void Symbols::clean_texts(bool cleans) { tables_->cleans = cleans; }

void Symbols::load(Decoder& in) {
  const auto get_each = [&](auto get) {
    for (std::size_t count = in.count(); count > 0; --count) get();
  };
  const auto text_id = [&] { return id_at<TextId>(in.number_below(tables_->texts.size())); };
  get_each([&] { tables_->intern(in.text()); });
  // A braced list is evaluated from left to right.
  get_each([&] {
    tables_->locations.intern({in.number(), in.number(), in.number(), in.number(), index_of(text_id())});
  });
  const auto line = [&] { return static_cast<std::uint32_t>(in.number()); };
  const auto below = [&](std::uint8_t limit) { return static_cast<std::uint8_t>(in.number_below(limit)); };
  get_each([&] {
    const StoredFrame stored{text_id(), text_id(),
                             text_id(), line(),
                             line(),    id_at<LocationId>(in.number_below(tables_->locations.size())),
                             below(3),  below(2),
                             below(2),  below(2)};
    tables_->frames.intern(tables_->with_mark_apart(stored));
  });
  get_each([&] {
    intern(ThreadText{id_at<SourceId>(in.number()), in.signed_number(), in.signed_number(), in.text()});
  });
  get_each([&] {
    Labels pairs;
    get_each([&] {
      pairs.push_back({std::string(in.text()), std::string(in.text())});
    });  // NOLINT(modernize-use-emplace)
    intern(std::move(pairs));
  });
}

bool Symbols::has(ThreadId id) const { return index_of(id) < tables_->threads.size(); }
bool Symbols::has(LabelsId id) const { return index_of(id) < tables_->label_sets.size(); }

FrameText Symbols::frame(FrameId id) const {
  const StoredFrame frame = tables_->frames[id];
  const auto& texts = tables_->texts;
  return {texts[frame.name],
          texts[frame.module],
          texts[frame.file],
          frame.line,
          id_at<CodeKind>(frame.kind),
          frame.inlined != 0,
          frame.unfinished != 0,
          frame.unsymbolized != 0,
          frame.start_line,
          frame.location,
          frame.name_with_mark == TextId::empty
              ? std::string_view()
              : texts[frame.name_with_mark].substr(texts[frame.name].size())};
}

std::string_view Symbols::name_with_mark(FrameId id) const {
  const StoredFrame frame = tables_->frames[id];
  return tables_->texts[frame.name_with_mark == TextId::empty ? frame.name : frame.name_with_mark];
}

const InternedTexts<TextId>& Symbols::texts() const { return tables_->texts; }

std::optional<TextId> Symbols::find(std::string_view text) const {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->texts.find(text);
}

void Symbols::drop_index() {
  tables_->texts.drop_index();
  tables_->frames.drop_index();
}

Location Symbols::location(LocationId id) const {
  const auto& [address, start, limit, offset, build_id] = tables_->locations[id];
  return {address, start, limit, offset, tables_->texts[id_at<TextId>(build_id)]};
}

ThreadText Symbols::thread(ThreadId id) const {
  const Thread& thread = tables_->threads[id];
  const Track& track = tables_->tracks[thread.track];
  return {track.source, track.pid, track.tid, tables_->texts[thread.name]};
}

Labels Symbols::labels(LabelsId id) const {
  Labels labels;
  for (std::string_view rest = tables_->label_sets[id]; !rest.empty(); rest.remove_prefix(sizeof(Label))) {
    Label label{};
    std::memcpy(label.data(), rest.data(), sizeof(Label));
    labels.emplace_back(tables_->texts[label[0]], tables_->texts[label[1]]);
  }
  return labels;
}

TrackId Symbols::track(ThreadId id) const {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->threads[id].track;
}

}  // namespace stackpipe
