#include "tests/support/perf_file.hpp"

#include <utility>

namespace stackpipe::test {
namespace {

template <typename Plain>
std::string raw_bytes(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string padded_text(const std::string& text) { return text + std::string(8 - text.size() % 8, '\0'); }

std::string counted_text(const std::string& text) {
  return raw_bytes(static_cast<std::uint32_t>(padded_text(text).size())) + padded_text(text);
}

}  // namespace

std::string bytes_of_words(const Words& words) {
  std::string bytes;
  for (const std::uint64_t word : words) bytes += raw_bytes(word);
  return bytes;
}

std::string raw_record(PerfFile::Type type, const std::string& body, std::uint16_t misc) {
  return raw_bytes(type) + raw_bytes(misc) + raw_bytes(static_cast<std::uint16_t>(8 + body.size())) + body;
}

perf_data::Attributes& PerfFile::event(const std::string& name, std::uint64_t fields) {
  using namespace perf_data;
  const std::map<std::string, std::uint64_t> software{
      {"cpu-clock", 0}, {"context-switches", 3}, {"offcpu-time", 10}};
  const Attributes attributes{
      .type = software.contains(name) ? 1U : 0U,
      .size = sizeof(Attributes),
      .config = software.contains(name) ? software.at(name) : 0,
      .period_or_frequency = 1000,
      .sample_type = identifier_field | tid_field | time_field | period_field | fields,
      .flags = has_sample_id_all | excludes_guest};
  return events_.emplace_back(name, attributes).second;
}

PerfFile& PerfFile::at(std::uint64_t time) {
  time_ = time;
  return *this;
}

PerfFile& PerfFile::record(Type type, Who who, const std::string& body, std::uint16_t misc) {
  data += raw_record(type, body + bytes_of_words({halves(who.pid, who.tid), time_, 1}), misc);
  return at(time_ + 1000);
}

PerfFile& PerfFile::name(Who who, const std::string& name) {
  return record(Type::comm, who, bytes_of_words({halves(who.pid, who.tid)}) + padded_text(name));
}

PerfFile& PerfFile::fork(Who parent, Who child) {
  return record(Type::fork, parent,
                bytes_of_words({halves(child.pid, parent.pid), halves(child.tid, parent.tid), time_}));
}

PerfFile& PerfFile::map(Who who, std::uint64_t start, std::uint64_t size, const std::string& path,
                        std::uint64_t offset, std::uint64_t inode) {
  return record(Type::mmap2, who,
                bytes_of_words({halves(who.pid, who.tid), start, size, offset, 0, inode, 0, halves(5, 2)}) +
                    padded_text(path));
}

PerfFile& PerfFile::map_kernel(std::uint64_t start, std::uint64_t size, const std::string& path) {
  return record(Type::mmap, {0}, bytes_of_words({UINT32_MAX, start, size, start}) + padded_text(path), 1);
}

PerfFile& PerfFile::sample(Who who, const Words& chain, std::uint64_t id, std::uint64_t period) {
  return sample_with(who, bytes_of_words({chain.size()}) + bytes_of_words(chain), id, period);
}

PerfFile& PerfFile::sample_with(Who who, const std::string& fields, std::uint64_t id, std::uint64_t period) {
  data += raw_record(Type::sample, bytes_of_words({id, halves(who.pid, who.tid), time_, period}) + fields, 2);
  return at(time_ + 1000);
}

PerfFile& PerfFile::sample_at(std::uint64_t ip, std::uint16_t mode, const Words& chain, std::uint64_t id) {
  data += raw_record(
      Type::sample, bytes_of_words({id, ip, halves(7, 7), time_, 1000, chain.size()}) + bytes_of_words(chain),
      mode);
  return at(time_ + 1000);
}

void PerfFile::host_name(const std::string& name) { features_[3] = counted_text(name); }

PerfFile& PerfFile::end_round() {
  data += raw_record(Type::finished_round, "");
  return *this;
}

void PerfFile::build_id(const std::string& path, const std::string& id) {
  features_[2] +=
      raw_record({}, std::string(4, '\0') + id + std::string(24 - id.size(), '\0') + padded_text(path), 2);
}

void PerfFile::kernel_release(const std::string& release) { features_[4] = counted_text(release); }

std::string PerfFile::bytes() const {
  constexpr std::size_t header_size = 104;
  constexpr std::size_t entry_size = sizeof(perf_data::Attributes) + 16;
  std::map<unsigned, std::string> features = features_;
  std::string& names = features[12] = bytes_of_words({halves(events_.size(), 0)});
  std::string ids;
  std::string table;
  for (const auto& [name, attributes] : events_) {
    table += raw_bytes(attributes) + bytes_of_words({header_size + ids.size(), 8});
    ids += bytes_of_words({ids.size() / 8 + 1});
    names += raw_bytes(std::uint32_t{0}) + counted_text(name);
  }
  const std::size_t data_start = header_size + ids.size() + table.size();
  Words bits(4);
  std::string sections;
  std::string contents;
  for (const auto& [feature, content] : features) {
    bits[feature / 64] |= std::uint64_t{1} << feature % 64;
    sections +=
        bytes_of_words({data_start + data.size() + 16 * features.size() + contents.size(), content.size()});
    contents += content;
  }
  return "PERFILE2" +
         bytes_of_words({header_size, entry_size, header_size + ids.size(), table.size(), data_start,
                         data.size(), 0, 0}) +
         bytes_of_words(bits) + ids + table + data + sections + contents;
}

std::string PerfFile::unfinished_bytes() const {
  PerfFile empty = *this;
  empty.data.clear();
  return empty.bytes().substr(0, 104 + events_.size() * (sizeof(perf_data::Attributes) + 24)) + data;
}

}  // namespace stackpipe::test
