// A file is a series of the machine's words: a header of five, then each record as its count, its depth and
// its addresses, and then a record with the one address 0. The memory map follows as text.

#include "core/io/input.hpp"
#include "core/model/measure.hpp"
#include "readers/memory/address_stacks.hpp"
#include "readers/memory/memory.hpp"

namespace stackpipe::memory::gperftools {
namespace {

constexpr std::size_t header_words = 5;

struct Layout {
  std::size_t word_size;
  bool is_big_endian;

  [[nodiscard]] std::uint64_t word(std::string_view bytes, std::size_t index) const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < word_size; ++i)
      value = value << 8 |
              static_cast<unsigned char>(bytes[index * word_size + (is_big_endian ? i : word_size - 1 - i)]);
    return value;
  }
};

/// The header is 0, 3, 0, the period in microseconds, and 0.
std::optional<Layout> layout_of(std::string_view start) {
  for (const Layout layout : {Layout{8, false}, Layout{4, false}, Layout{8, true}, Layout{4, true}}) {
    if (start.size() < header_words * layout.word_size) continue;
    const auto word = [&](std::size_t index) { return layout.word(start, index); };
    if (word(0) == 0 && word(1) == 3 && word(2) == 0 && word(3) > 0 && word(3) <= UINT32_MAX && word(4) == 0)
      return layout;
  }
  return std::nullopt;
}

class Reader final : public StreamReader {
 public:
  Reader(const OpenRequest& request, Layout layout, Time period)
      : stacks_(request, AddressStacks::Kind::cpu),
        limits_(request.limits),
        layout_(layout),
        period_(period) {}

  void read(ByteSource& input, Batch& out) override {
    take_words(input, header_words);
    while (take_record(input)) out.count_lines(1);
    for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t /*first*/) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (!lines[i].empty())
          stacks_.add_mapping(lines[i], lines.may_be_cut(i), offset_ + lines.text_of_first(i).size(), out);
      }
      offset_ += lines.text_of_first(lines.size()).size();
    });
    stacks_.finish(period_, out);
  }

 private:
  void take_words(ByteSource& input, std::size_t count) {
    bytes_.resize(count * layout_.word_size);
    const std::size_t size = input.fill(bytes_.data(), bytes_.size());
    offset_ += size;
    if (size < bytes_.size())
      throw CorruptInput(offset_,
                         "the profile is cut off before its memory map, as when the program is killed");
  }

  /// Returns false for the record that ends the list.
  bool take_record(ByteSource& input) {
    AddressStacks::Stack stack{offset_};
    take_words(input, 2);
    const Value count = Value::whole(layout_.word(bytes_, 0));
    const std::uint64_t depth = layout_.word(bytes_, 1);
    constexpr std::uint64_t deepest = 1 << 16;
    if (depth == 0 || depth > deepest) throw CorruptInput(stack.place, "a stack has an impossible depth");
    take_words(input, depth);
    for (std::size_t i = 0; i < depth; ++i) {
      // The first address comes from the signal, and the unwinder may find it again.
      if (i != 1 || layout_.word(bytes_, 1) != stack.addresses[0])
        stack.addresses.push_back(layout_.word(bytes_, i));
    }
    if (count.is_zero() && depth == 1 && stack.addresses[0] == 0) return false;
    stack.values = {count, count.times(Int128{period_} * billion)};
    stacks_.add(std::move(stack));
    return true;
  }

  AddressStacks stacks_;
  Limits limits_;
  Layout layout_;
  Time period_;
  std::string bytes_;
  std::uint64_t offset_ = 0;
};

bool prepare_input(const RawInput& raw) {
  if (!layout_of(raw.input.bytes().peek(header_words * 8))) return false;
  raw.input.keep_bytes();
  return true;
}

OpenedInput open(const OpenRequest& request) {
  const std::optional<Layout> layout = layout_of(request.head.text());
  if (!layout) request.fail("it lacks the header of a CPU profile of gperftools");
  const Time period = static_cast<Time>(layout->word(request.head.text(), 3)) * 1000;
  return {{.format = "gperftools",
           .sources = {{.name = request.name,
                        .event = {.period_origin = PeriodOrigin::stated, .period = period}}},
           .metrics = {Metric::samples(), common_metric(Measure::cpu)},
           .has_byte_offsets = true},
          std::make_unique<Reader>(request, *layout, period)};
}

std::string sample() {
  std::string bytes;
  for (const unsigned word :
       {0U, 3U, 0U, 10'000U, 0U, 2U, 2U, 0x401150U, 0x4011a1U, 1U, 1U, 0x4011b0U, 0U, 1U, 0U}) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes + "00401000-00402000 r-xp 00001000 08:01 42 /srv/app\n";
}

}  // namespace
}  // namespace stackpipe::memory::gperftools

stackpipe::ReaderType stackpipe::memory::gperftools_reader() {
  return {.about = {.name = "gperftools",
                    .summary = "A CPU profile of gperftools, as CPUPROFILE names it",
                    .example = "gperftools: app.prof",
                    .options = {symbol_path_option(), inline_option()}},
          .sniff =
              [](const Head& head) {
                return gperftools::layout_of(head.text()) ? Likeness::certain : Likeness::none;
              },
          .open = gperftools::open,
          .prepare_input = gperftools::prepare_input,
          .sample = gperftools::sample()};
}
