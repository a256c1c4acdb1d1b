#include "readers/perf/data/processes/jitdump.hpp"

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

/// This record precedes the code load that it describes. Its unwind table is followed by the table's header.
struct UnwindingInfo {
  std::uint64_t size, header_size, mapped_size;
};

template <typename Fields>
std::optional<Fields> fields_at(const File& file, std::uint64_t offset) {
  const std::string bytes = read_range(file, offset, sizeof(Fields));
  if (bytes.size() < sizeof(Fields)) return std::nullopt;
  return ByteCursor(bytes, "", 0).read<Fields>();
}

}  // namespace

Jitdump::Jitdump(File file, bool reads_unwind_tables)
    : file_(std::move(file)), reads_unwind_tables_(reads_unwind_tables) {
  constexpr std::uint32_t magic = 0x4A695444;
  const auto header = fields_at<DumpHeader>(file_, 0);
  if (!header || header->magic != magic) return;
  // With this flag, the times are those of the processor's cycle counter.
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

Jitdump::Function Jitdump::function_at(Places places, std::uint64_t time, std::uint64_t start,
                                       std::uint64_t size) const {
  constexpr std::size_t longest_name = 4096;
  constexpr std::size_t largest_unwind_table = 1 << 20;
  const std::string name = read_range(file_, places.load + sizeof(CodeLoad), longest_name);
  Function function{time, start, size, name.substr(0, name.find('\0'))};
  const auto info = places.unwinding != 0 ? fields_at<UnwindingInfo>(file_, places.unwinding) : std::nullopt;
  if (info && info->size - info->header_size <= largest_unwind_table)
    function.unwind_table =
        read_range(file_, places.unwinding + sizeof(UnwindingInfo), info->size - info->header_size);
  return function;
}

void Jitdump::read_next() {
  enum Kind : std::uint32_t { load_kind = 0, move_kind = 1, unwinding_kind = 4 };
  for (std::uint64_t unwinding = 0; !next_;) {
    const auto entry = fields_at<DumpEntry>(file_, position_);
    if (!entry || entry->size < sizeof(DumpEntry)) return;
    const std::uint64_t body = std::exchange(position_, position_ + entry->size) + sizeof(DumpEntry);
    if (entry->kind == unwinding_kind && reads_unwind_tables_) unwinding = body;
    if (const auto load = entry->kind == load_kind ? fields_at<CodeLoad>(file_, body) : std::nullopt) {
      places_[load->index] = {body, unwinding};
      next_ = function_at({body, unwinding}, entry->time, load->start, load->size);
    } else if (const auto move = entry->kind == move_kind ? fields_at<CodeMove>(file_, body) : std::nullopt) {
      if (const auto known = places_.find(move->index); known != places_.end())
        next_ = function_at(known->second, entry->time, move->start, move->size);
    }
  }
}

}  // namespace stackpipe::perf_data
