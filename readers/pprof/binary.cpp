#include <fmt/core.h>

#include <array>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "readers/pprof/binary_tables.hpp"
#include "readers/pprof/fields.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/pprof/report_text.hpp"
#include "readers/shared/clock_time.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/protobuf.hpp"

namespace stackpipe::pprof {
namespace {

template <typename Work>
auto explaining_damage(const std::string& name, Work work) {
  try {
    return work();
  } catch (const protozero::end_of_buffer_exception&) {
    throw RunError(printable(name) +
                   ": this pprof profile is cut off or damaged, and cannot be read in part");
  } catch (const protozero::exception&) {
    throw RunError(printable(name) +
                   ": this pprof profile is damaged: a field is not what the format has there");
  } catch (const Damage& damage) {
    throw RunError(printable(name) + ": this pprof profile is damaged or cut off: " + damage.what());
  }
}

std::vector<bool> find_negative_types(std::string_view bytes, std::size_t types) {
  std::vector<bool> is_negative(types);
  for (Message<ProfileField> profile(bytes); profile.next();) {
    if (profile.field() != ProfileField::sample) continue;
    std::size_t type = 0;
    for (Message<SampleField> sample(profile.bytes()); sample.next();) {
      if (sample.field() != SampleField::value) continue;
      sample.numbers([&](std::uint64_t amount) {
        if (amount > INT64_MAX && type < types) is_negative[type] = true;
        ++type;
      });
    }
  }
  return is_negative;
}

/// Reads the samples of a binary profile. Messages give a sample's index in place of a line number.
class BinaryReader final : public StreamReader {
 public:
  BinaryReader(const OpenRequest& request, std::string_view bytes, std::unique_ptr<Tables> tables,
               TypedContents typed)
      : name_(request.name),
        bytes_(bytes),
        symbols_(request.symbols),
        tables_(std::move(tables)),
        typed_(std::move(typed)) {}

  void read(ByteSource& /*input*/, Batch& out) override {
    explaining_damage(name_, [&] {
      std::uint64_t index = 0;
      for (Message<ProfileField> profile(bytes_); profile.next();) {
        if (profile.field() == ProfileField::sample) take_sample(profile.bytes(), index++, out);
      }
    });
    tables_->addresses.report();
  }

 private:
  /// The thread, labels and record count that are decoded from a sample's pprof labels.
  struct Context {
    std::array<ThreadId, 2> threads{};  ///< The thread in the profile and in its baseline.
    LabelsId labels{};
    std::uint64_t records = 1;
  };

  void take_sample(std::string_view message, std::uint64_t index, Batch& out) {
    locations_.clear();
    amounts_.clear();
    labels_.clear();
    std::uint64_t labels_hash = 0;
    for (Message<SampleField> sample(message); sample.next();) {
      if (sample.field() == SampleField::location_id)
        sample.numbers([&](std::uint64_t id) { locations_.push_back(id); });
      if (sample.field() == SampleField::value)
        sample.numbers([&](std::uint64_t amount) { amounts_.push_back(static_cast<std::int64_t>(amount)); });
      if (sample.field() == SampleField::label)
        labels_hash = Fingerprint::of(labels_.emplace_back(sample.bytes()), labels_hash).low;
    }
    out.count_lines(1);
    if (amounts_.size() != typed_.columns.size())
      return out.skip(index,
                      fmt::format("sample has {}, expected {}", count_of(amounts_.size(), "value"),
                                  typed_.columns.size()),
                      "");

    frames_.clear();
    for (auto location = locations_.rbegin(); location != locations_.rend(); ++location) {
      const std::span<const FrameId> frames = tables_->frames_at(*location);
      if (frames.empty()) return out.skip(index, "a location of this sample is not listed", "");
      for (const FrameId frame : frames) frames_.push_back(frame);
    }
    const std::size_t depth = tables_->kept_depth(frames_);
    if (depth < frames_.size()) out.tally({counter("pprof.drop_frames")});

    const Context context = contexts_.get({labels_hash, 1}, [&] { return context_of_labels(); });
    typed_.add({.line = index, .labels = context.labels}, context.threads, std::span(frames_).first(depth),
               amounts_, context.records, out);
  }

  Context context_of_labels() {
    Context context;
    ThreadText thread;
    Labels labels;
    for (const std::string_view message : labels_) {
      const Numbers<5> label(message);
      const std::string_view key = tables_->text(label[LabelField::key]);
      const std::string_view text = tables_->text(label[LabelField::str]);
      const std::string_view unit = tables_->text(label[LabelField::num_unit]);
      const auto number = static_cast<std::int64_t>(label[LabelField::num]);
      if (tables_->is_own && key == thread_label) {
        thread.name = text;
      } else if (tables_->is_own && (key == pid_label || key == tid_label)) {
        (key == pid_label ? thread.pid : thread.tid) = parse_integer<std::int64_t>(text).value_or(unknown_id);
      } else if (tables_->is_own && key == records_label) {
        context.records = label[LabelField::num];
      } else {
        // An empty string has the same encoding as a 0 without a unit, and is read as the string.
        const bool is_text = label[LabelField::str] != 0 || (number == 0 && unit.empty());
        labels.emplace_back(key, is_text ? std::string(text) : LabelNumber{number, unit}.to_string());
      }
    }
    context.threads[0] = symbols_.intern(thread);
    if (typed_.signs.compares) context.threads[1] = symbols_.intern(in_baseline(thread));
    context.labels = symbols_.intern(std::move(labels));
    return context;
  }

  std::string name_;
  std::string_view bytes_;
  Symbols& symbols_;
  std::unique_ptr<Tables> tables_;
  TypedContents typed_;
  FingerprintCache<Context> contexts_;
  std::vector<std::uint64_t> locations_;
  std::vector<Int128> amounts_;
  std::vector<std::string_view> labels_;
  std::vector<FrameId> frames_;
};

}  // namespace

bool is_binary_profile(std::string_view start) {
  // The format has no magic number, so its first fields must be well formed, and one must be a message.
  bool has_message = false;
  try {
    Message<ProfileField> profile(start);
    for (int fields = 0; (fields < 4 || !has_message) && profile.next(); ++fields) {
      const ProfileField field = profile.field();
      if (field > ProfileField::doc_url) return false;
      if (field == ProfileField::sample_type || field == ProfileField::period_type) {
        const std::string_view type = profile.bytes();
        if (type.size() > 12 || !(type.starts_with('\x08') || type.starts_with('\x10'))) return false;
        has_message = true;
      } else if (field < ProfileField::string_table) {
        const std::string_view message = profile.bytes();
        if (message.empty() || !contains("\x08\x0a\x10\x12", message.substr(0, 1))) return false;
        has_message =
            has_message || message[0] != '\n' || contains(message, "\x12") || contains(message, "\x10");
      } else if (field == ProfileField::string_table) {
        profile.bytes();
      } else if (field != ProfileField::comment) {
        profile.number();
      }
    }
  } catch (const protozero::end_of_buffer_exception&) {
    // `start` is only a prefix of the input, so it may end inside a field.
  } catch (const protozero::exception&) {
    return false;
  }
  return has_message;
}

OpenedInput open_binary(const OpenRequest& request) {
  // The whole input is needed, as the string table with the sample types' names usually comes last.
  const std::string_view bytes = request.head.whole();
  if (request.head.is_cut()) request.fail("this pprof profile is cut off, and cannot be read in part");
  auto tables = explaining_damage(request.name, [&] { return std::make_unique<Tables>(bytes, request); });
  if (tables->sample_types.empty()) request.fail("this pprof profile has no sample types");
  TypedContents typed = typed_contents(request, "pprof", tables->sample_types, tables->default_type,
                                       explaining_damage(request.name, [&] {
                                         return find_negative_types(bytes, tables->sample_types.size());
                                       }));
  Source& source = typed.contents.sources[0];
  apply_period({std::string(tables->period_name), std::string(tables->period_unit), tables->period}, source);
  source.has_estimated_stacks = tables->has_estimated_stacks;
  source.is_incomplete = tables->is_incomplete;
  source.recorded_at = tables->recorded_at;
  source.duration = tables->duration;
  typed.contents.origin = {std::string(tables->program), date_of(tables->recorded_at)};
  add_baseline(typed.signs, typed.contents);
  const Contents contents = typed.contents;
  return {contents, std::make_unique<BinaryReader>(request, bytes, std::move(tables), std::move(typed))};
}

}  // namespace stackpipe::pprof
