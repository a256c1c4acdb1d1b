#include "readers/perf/data/jitdump.hpp"

#include <utility>

#include "readers/shared/byte_cursor.hpp"

namespace stackpipe::perf_data {
namespace {

struct DumpHeader {
  std::uint32_t magic, version, size, machine, padding, pid;
  std::uint64_t time, flags;
};

struct DumpEntry {
  std::uint32_t kind, size;
  std::uint64_t time;
};

struct CodeLoad {
  std::uint32_t pid, tid;
  std::uint64_t mapped_at, start, size, index;
};

struct CodeMove {
  std::uint32_t pid, tid;
  std::uint64_t mapped_at, old_start, start, size, index;
};

template <typename Fields>
std::optional<Fields> fields_at(const File& file, std::uint64_t offset) {
  const std::string bytes = read_range(file, offset, sizeof(Fields));
  if (bytes.size() < sizeof(Fields)) return std::nullopt;
  return ByteCursor(bytes, "", 0).read<Fields>();
}

std::string name_of_load(const File& file, std::uint64_t offset) {
  constexpr std::size_t longest = 4096;
  const std::string bytes = read_range(file, offset + sizeof(CodeLoad), longest);
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace

Jitdump::Jitdump(File file) : file_(std::move(file)) {
  constexpr std::uint32_t magic = 0x4A695444;
  const auto header = fields_at<DumpHeader>(file_, 0);
  if (!header || header->magic != magic) return;
  // The flag stands for the processor's own counter.
  has_clock_times_ = (header->flags & 1) == 0;
  position_ = header->size;
  read_next();
}

std::optional<Jitdump::Function> Jitdump::next_until(std::uint64_t time) {
  if (!next_ || next_->time > time) return std::nullopt;
  std::optional<Function> function = std::exchange(next_, std::nullopt);
  read_next();
  return function;
}

void Jitdump::read_next() {
  while (!next_) {
    const auto entry = fields_at<DumpEntry>(file_, position_);
    if (!entry || entry->size < sizeof(DumpEntry)) return;
    const std::uint64_t body = std::exchange(position_, position_ + entry->size) + sizeof(DumpEntry);
    if (const auto load = entry->kind == 0 ? fields_at<CodeLoad>(file_, body) : std::nullopt) {
      places_of_loads_[load->index] = body;
      next_ = {entry->time, load->start, load->size, name_of_load(file_, body)};
    } else if (const auto move = entry->kind == 1 ? fields_at<CodeMove>(file_, body) : std::nullopt) {
      if (const auto known = places_of_loads_.find(move->index); known != places_of_loads_.end())
        next_ = {entry->time, move->start, move->size, name_of_load(file_, known->second)};
    }
  }
}

}  // namespace stackpipe::perf_data
