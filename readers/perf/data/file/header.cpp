#include "readers/perf/data/file/header.hpp"

#include <bitset>

#include "core/text/strings.hpp"
#include "readers/perf/data/file/record_stream.hpp"
#include "readers/perf/data/file/sample_fields.hpp"
#include "readers/perf/origin.hpp"
#include "symbolizer/elf_file.hpp"

namespace stackpipe::perf_data {
namespace {

enum Feature : std::uint64_t {
  build_id_feature = 2,
  host_name_feature = 3,
  os_release_feature = 4,
  processor_feature = 6,
  command_line_feature = 11,
  event_description_feature = 12,
  auxtrace_feature = 18,
  folder_feature = 24,
};

/// A bound on the size of a header's table, far above any real one.
constexpr std::uint64_t largest_table = 1 << 26;

using Features = std::bitset<256>;

struct FileSection {
  std::uint64_t offset;
  std::uint64_t size;
};

Attributes attributes_from(std::string_view bytes) {
  Attributes attributes{};
  std::memcpy(&attributes, bytes.data(), std::min(bytes.size(), sizeof attributes));
  return attributes;
}

class HeaderReader {
 public:
  explicit HeaderReader(const File& file) : file_(file) {}

  FileHeader read() {
    const std::string start = read_range(file_, 0, 104);
    ByteCursor in(start, "the header", 0);
    in.take(8);
    constexpr std::uint64_t size_in_pipe_mode = 16;
    if (in.u64() == size_in_pipe_mode) {
      read_pipe_mode(size_in_pipe_mode);
    } else {
      read_file_mode(in);
    }
    if (header_.events.empty()) in.fail("describes no event");
    for (Event& event : header_.events) {
      const auto known = tracepoint_names_.find(event.attributes.config);
      if (event.name.empty() && event.attributes.is_tracepoint() && known != tracepoint_names_.end())
        event.name = known->second;
      if (event.name.empty()) event.name = event_name_for(event.attributes);
      event.has_link_register = records_link_register(event.attributes, header_.processor);
    }
    return std::move(header_);
  }

 private:
  [[nodiscard]] std::string read_table(FileSection section, std::uint64_t place) {
    tables_size_ += std::min(section.size, largest_table + 1);
    if (tables_size_ > largest_table) throw CorruptInput(place, "the header's tables are larger than 64 MiB");
    return read_range(file_, section.offset, section.size);
  }

  void read_file_mode(ByteCursor& in) {
    const std::uint64_t entry_size = in.u64();
    const auto attributes = in.read<FileSection>();
    const auto data = in.read<FileSection>();
    const auto types = in.read<FileSection>();
    if (entry_size < 64 + sizeof(FileSection)) in.fail("gives an impossible size for an event's attributes");
    if (data.size > UINT64_MAX - data.offset) in.fail("gives an impossible size for the data");
    const std::string table = read_table(attributes, 24);
    ByteCursor entries(table, "the table of events", attributes.offset);
    while (!entries.rest().empty()) {
      const Attributes own = attributes_from(entries.take(entry_size - sizeof(FileSection)));
      add_event(own, read_table(entries.read<FileSection>(), attributes.offset));
    }
    const std::string type_table = read_table(types, 56);
    for (ByteCursor type(type_table, "the table of tracepoints", types.offset); !type.rest().empty();)
      add_tracepoint_name(type, 64);

    header_.data_start = data.offset;
    header_.is_unfinished = data.size == 0;
    header_.data_end = header_.is_unfinished ? file_.size().value_or(0) : data.offset + data.size;
    // The header of the first versions of perf ends before the bitmap of feature sections.
    Features features;
    for (std::size_t bit = 0; bit < features.size() && !in.rest().empty(); bit += 64)
      features |= Features(in.u64()) << bit;
    header_.has_hardware_trace = features[auxtrace_feature];
    header_.is_folder = features[folder_feature];
    header_.simpleperf.is_present = (features >> SimpleperfData::first_feature).any();
    header_.is_data_cut = header_.data_end > file_.size().value_or(0);
    if (header_.is_unfinished) return;
    read_features(features);
    refuse_second_recording(features.count());
    if (header_.simpleperf.is_present) read_simpleperf_records();
  }

  /// Refuses recordings that were joined with `cat`. A recording ends with its last feature section.
  void refuse_second_recording(std::size_t features) const {
    const std::string table = read_range(file_, header_.data_end, features * sizeof(FileSection));
    std::uint64_t end = header_.data_end + table.size();
    for (ByteCursor sections(table, "", 0); sections.rest().size() >= sizeof(FileSection);) {
      const auto section = sections.read<FileSection>();
      end = std::max(end, section.offset + section.size);
    }
    if (const std::size_t at = read_range(file_, end, 1 << 12).find("PERFILE2"); at != npos)
      throw CorruptInput(end + at, std::string(second_recording));
  }

  /// simpleperf writes kernel symbols and further event ids among the samples, and splits long records.
  void read_simpleperf_records() {
    RecordStream stream(file_, header_.data_start, header_.data_end);
    std::string pieces;
    const auto take = [&](RecordType type, ByteCursor in) {
      if (type == RecordType::simpleperf_kallsyms) {
        in.u32();
        header_.simpleperf.kallsyms = in.last_text();
      }
      for (std::uint64_t left = type == RecordType::simpleperf_event_ids ? in.u64() : 0; left > 0; --left) {
        const auto [event, id] = in.read<std::array<std::uint64_t, 2>>();
        if (event < header_.events.size()) header_.events_by_id[id] = event;
      }
    };
    for (RawRecord record; stream.next(record);) {
      take(record.type, record.fields());
      if (record.type == RecordType::simpleperf_piece && pieces.size() < largest_table) pieces += record.body;
      if (record.type != RecordType::simpleperf_end_of_pieces) continue;
      ByteCursor whole(pieces, "a record", record.offset);
      const auto type = whole.read<RecordType>();
      whole.u32();
      take(type, whole);
      pieces.clear();
    }
  }

  void read_features(const Features& features) {
    const std::string table = read_range(file_, header_.data_end, features.count() * sizeof(FileSection));
    ByteCursor sections(table, "the table of features", header_.data_end);
    for (std::uint64_t feature = 0;
         feature < (header_.simpleperf.is_present ? features.size() : event_description_feature + 1);
         ++feature) {
      if (!features[feature]) continue;
      if (sections.rest().size() < sizeof(FileSection)) {
        header_.features_cut_at = file_.size();
        return;
      }
      const auto section = sections.read<FileSection>();
      if (feature > processor_feature && feature != command_line_feature &&
          feature != event_description_feature && !SimpleperfData::has_files(feature))
        continue;
      const std::string bytes = read_table(section, header_.data_end);
      if (bytes.size() == section.size) {
        take_feature(feature, {bytes, "a section of the header", section.offset});
      } else {
        header_.features_cut_at = file_.size();
      }
    }
  }

  /// In pipe mode the header's parts come as records, and build ids may come anywhere.
  void read_pipe_mode(std::uint64_t start) {
    header_.data_start = start;
    header_.data_end = file_.size().value_or(0);
    RecordStream stream(file_, start, header_.data_end, RecordStream::Compressed::skip);
    for (RawRecord record; stream.next(record);) {
      ByteCursor in = record.fields();
      if (record.type == RecordType::header_attr) {
        const std::uint32_t size = attributes_from(record.body).size;
        const Attributes attributes = attributes_from(in.take(size == 0 ? 64 : size));
        add_event(attributes, in.rest());
      } else if (record.type == RecordType::header_event_type) {
        add_tracepoint_name(in, record.body.size() - 8);
      } else if (record.type == RecordType::header_build_id) {
        add_build_id(record.misc, in);
      } else if (record.type == RecordType::header_feature) {
        const std::uint64_t feature = in.u64();
        take_feature(feature, in);
      } else if (record.type == RecordType::event_update) {
        constexpr std::uint64_t update_of_name = 2;
        if (in.u64() != update_of_name) continue;
        const std::uint64_t id = in.u64();
        name_event(id, header_.events.size(), in.last_text());
      } else if (record.type == RecordType::auxtrace_info) {
        header_.has_hardware_trace = true;
      }
    }
  }

  void add_event(const Attributes& attributes, std::string_view ids) {
    for (ByteCursor in(ids, "", 0); in.rest().size() >= 8;)
      header_.events_by_id[in.u64()] = header_.events.size();
    header_.events.push_back({attributes});
  }

  void add_tracepoint_name(ByteCursor& in, std::size_t size) {
    const std::uint64_t id = in.u64();
    tracepoint_names_[id] = in.padded_text(size);
  }

  /// The event is found by its id, or else by its index.
  void name_event(std::optional<std::uint64_t> id, std::size_t place, std::string_view name) {
    const auto known = id ? header_.events_by_id.find(*id) : header_.events_by_id.end();
    if (known != header_.events_by_id.end()) place = known->second;
    if (place < header_.events.size()) header_.events[place].name = name;
  }

  void take_feature(std::uint64_t feature, ByteCursor in) {
    if (feature == host_name_feature) header_.host_name = in.padded_text(in.u32());
    if (feature == os_release_feature) header_.kernel_release = in.padded_text(in.u32());
    if (feature == processor_feature) header_.processor = in.padded_text(in.u32());
    if (SimpleperfData::has_files(feature)) header_.simpleperf.take_files(feature, in);
    if (feature == command_line_feature) read_command_line(in);
    if (feature == event_description_feature) read_event_names(in);
    while (feature == build_id_feature && !in.rest().empty()) {
      in.u32();
      const std::uint16_t misc = in.u16();
      const std::uint64_t size = in.u16();
      add_build_id(misc, {in.take(size - 8), "a build id", header_.data_end});
    }
  }

  void read_command_line(ByteCursor& in) {
    std::vector<std::string_view> words;
    for (std::uint32_t left = in.u32(); left > 0; --left) words.push_back(in.padded_text(in.u32()));
    header_.program = perf::recorded_program(words);
  }

  void read_event_names(ByteCursor& in) {
    const std::uint32_t count = in.u32();
    const std::uint32_t attributes_size = in.u32();
    for (std::uint32_t i = 0; i < count; ++i) {
      in.take(attributes_size);
      const std::uint32_t id_count = in.u32();
      const std::string_view name = in.padded_text(in.u32());
      ByteCursor ids(in.take_array(id_count, 8), "", 0);
      name_event(id_count > 0 ? std::optional(ids.u64()) : std::nullopt, i, name);
    }
  }

  void add_build_id(std::uint16_t misc, ByteCursor in) {
    in.u32();
    const std::string_view bytes = in.take(24);
    const bool has_size = misc >> 15 != 0;
    const std::string id =
        build_id_text(bytes.substr(0, has_size ? static_cast<std::uint8_t>(bytes[20]) : 20));
    const std::string_view path = in.last_text();
    const auto mode = static_cast<CpuMode>(misc & 7);
    if (mode == CpuMode::guest_kernel || mode == CpuMode::guest_user) return;
    if (path.starts_with("[kernel.kallsyms]") || (mode == CpuMode::kernel && contains(path, "vmlinux")))
      header_.kernel_build_id = id;
    header_.build_ids[std::string(path)] = id;
  }

  const File& file_;
  FileHeader header_;
  std::map<std::uint64_t, std::string> tracepoint_names_;
  std::uint64_t tables_size_ = 0;
};

}  // namespace

bool FileHeader::has_stack_dumps() const {
  return std::ranges::any_of(events,
                             [](const Event& event) { return event.attributes.has(user_stack_field); });
}

std::string_view FileHeader::undecodable_part() const {
  if (simpleperf.is_present) return {};
  if (has_hardware_trace) return "a hardware trace";
  for (const Event& event : events) {
    const Attributes& attributes = event.attributes;
    constexpr std::uint64_t call_stack_branches = 1 << 11;
    if (attributes.has(branch_stack_field) && (attributes.branch_sample_type & call_stack_branches) != 0)
      return "call stacks from the processor's branch record (LBR)";
    if (attributes.has(user_stack_field) && attributes.has(user_registers_field) &&
        architecture_of(attributes) == nullptr)
      return "stack dumps of another processor than x86-64 and AArch64";
  }
  return {};
}

FileHeader read_header(const File& file) { return HeaderReader(file).read(); }

}  // namespace stackpipe::perf_data
