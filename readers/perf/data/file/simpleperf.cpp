#include "readers/perf/data/file/simpleperf.hpp"

#include <algorithm>

#include "readers/shared/protobuf.hpp"

namespace stackpipe::perf_data {
namespace {

constexpr std::uint64_t plain_files_feature = SimpleperfData::first_feature;
constexpr std::uint64_t protobuf_files_feature = SimpleperfData::first_feature + 4;

enum class FileField { path = 1, type, code_address, symbol, dex, elf, kernel_module };
enum class SymbolField { start = 1, size, name };

std::string take_c_string(ByteCursor& in) {
  const std::string_view text = in.take(in.rest().find('\0'));
  in.take(1);
  return std::string(text);
}

std::string read_plain_file(ByteCursor in, EmbeddedFile& file) {
  std::string path = take_c_string(in);
  file.type = in.read<EmbeddedFile::Type>();
  file.code_address = in.u64();
  for (std::uint32_t left = in.u32(); left > 0; --left)
    file.symbols.push_back({in.u64(), in.u32(), take_c_string(in)});
  if (file.type != EmbeddedFile::Type::dex && !in.rest().empty()) file.code_offset = in.u64();
  return path;
}

EmbeddedFile::Symbol read_protobuf_symbol(std::string_view bytes) {
  EmbeddedFile::Symbol symbol;
  for (Message<SymbolField> message(bytes); message.next();) {
    if (message.field() == SymbolField::start) symbol.start = message.number();
    if (message.field() == SymbolField::size) symbol.size = message.number();
    if (message.field() == SymbolField::name) symbol.name = message.bytes();
  }
  return symbol;
}

std::string read_protobuf_file(ByteCursor in, EmbeddedFile& file) {
  std::string path;
  try {
    for (Message<FileField> message(in.rest()); message.next();) {
      const FileField field = message.field();
      if (field == FileField::path) path = message.bytes();
      if (field == FileField::type) file.type = static_cast<EmbeddedFile::Type>(message.number());
      if (field == FileField::code_address) file.code_address = message.number();
      if (field == FileField::symbol) file.symbols.push_back(read_protobuf_symbol(message.bytes()));
      if (field == FileField::elf || field == FileField::kernel_module)
        file.code_offset = Numbers<2>(message.bytes())[1];
    }
  } catch (const protozero::exception&) {
    in.fail("is damaged");
  }
  return path;
}

}  // namespace

std::string_view EmbeddedFile::name_at(std::uint64_t address, std::uint64_t mapping_start,
                                       std::uint64_t mapping_offset) const {
  if (type == Type::dex) address += mapping_offset - mapping_start;
  if (type == Type::kernel_module) address += code_address - mapping_start - code_offset.value_or(0);
  // The symbols of compiled Java code have the addresses that it ran at.
  if (type == Type::elf && mapping_offset != mapping_start)
    address +=
        code_address - mapping_start +
        (code_offset.value_or(UINT64_MAX) == UINT64_MAX ? 0 : mapping_offset - code_offset.value_or(0));
  const auto after = std::ranges::upper_bound(symbols, address, {}, &Symbol::start);
  if (after == symbols.begin()) return {};
  const Symbol& symbol = *std::prev(after);
  return address - symbol.start < symbol.size ? symbol.name : std::string_view{};
}

bool SimpleperfData::has_files(std::uint64_t feature) {
  return feature == plain_files_feature || feature == protobuf_files_feature;
}

void SimpleperfData::take_files(std::uint64_t feature, ByteCursor in) {
  while (!in.rest().empty()) {
    EmbeddedFile file;
    const ByteCursor entry = in.take_part(in.u32());
    const std::string path =
        feature == plain_files_feature ? read_plain_file(entry, file) : read_protobuf_file(entry, file);
    std::ranges::stable_sort(file.symbols, {}, &EmbeddedFile::Symbol::start);
    if (!file.symbols.empty()) files[path] = std::move(file);
  }
}

const EmbeddedFile* SimpleperfData::file_at(std::string_view path) const {
  const auto found = files.find(path);
  return found != files.end() ? &found->second : nullptr;
}

}  // namespace stackpipe::perf_data
