#include "core/model/symbols.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "core/model/interned.hpp"

namespace stackpipe {
namespace {

struct Frame {
  TextId name;
  TextId module;
  TextId file;
  std::uint32_t line;
  CodeKind kind;
  std::uint16_t inlined;

  friend bool operator==(const Frame&, const Frame&) = default;
};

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

using Label = std::array<TextId, 2>;

}  // namespace

struct Symbols::Tables {
  std::mutex mutex;
  InternedTexts<TextId> texts;
  Interned<FrameId, Frame> frames;
  Interned<TrackId, Track> tracks;
  Interned<ThreadId, Thread> threads;
  InternedTexts<LabelsId> label_sets;  ///< Each the bytes of an array of `Label`.

  TextId intern(std::string_view text) { return text.empty() ? TextId::empty : texts.intern(text); }

  FrameId intern(const Frame& frame, std::vector<TextId>& names) {
    const FrameId id = frames.intern(frame);
    if (index_of(id) == names.size()) names.push_back(frame.name);
    return id;
  }
};

Symbols::Symbols() : tables_(std::make_unique<Tables>()) {}

Symbols::~Symbols() = default;

FrameId Symbols::intern(const FrameText& frame) {
  const std::scoped_lock lock(tables_->mutex);
  return tables_->intern({tables_->intern(frame.name), tables_->intern(frame.module),
                          tables_->intern(frame.file), frame.line, frame.kind, frame.inlined},
                         frame_names_);
}

ThreadId Symbols::intern(const ThreadText& thread) {
  const std::scoped_lock lock(tables_->mutex);
  const TextId name = tables_->intern(thread.name);
  const Track track{thread.pid, thread.tid, thread.source, thread.tid == unknown_id ? name : TextId::empty};
  return tables_->threads.intern({tables_->tracks.intern(track), name});
}

LabelsId Symbols::intern(Labels labels) {
  if (labels.empty()) return LabelsId::none;
  std::stable_sort(labels.begin(), labels.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  const std::scoped_lock lock(tables_->mutex);
  std::vector<Label> ids;
  for (const auto& [key, value] : labels) ids.push_back({tables_->intern(key), tables_->intern(value)});
  return tables_->label_sets.intern(bytes_of<Label>(ids));
}

FrameId Symbols::locate(FrameId frame, std::string_view file, std::uint32_t line, bool inlined) {
  const std::scoped_lock lock(tables_->mutex);
  Frame located = tables_->frames[frame];
  located.file = tables_->intern(file);
  located.line = line;
  if (inlined) located.inlined = 1;
  return tables_->intern(located, frame_names_);
}

FrameText Symbols::frame(FrameId id) const {
  const Frame& frame = tables_->frames[id];
  const auto& texts = tables_->texts;
  return {texts[frame.name], texts[frame.module], texts[frame.file],
          frame.line,        frame.kind,          frame.inlined != 0};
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

TrackId Symbols::track(ThreadId id) const { return tables_->threads[id].track; }

}  // namespace stackpipe
