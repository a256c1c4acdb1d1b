#include "core/text/byte_search.hpp"

#include <algorithm>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace stackpipe {
namespace {

std::size_t search_from(std::size_t start, std::size_t found, std::string_view text, char byte,
                        std::vector<std::uint32_t>& offsets) {
  for (std::size_t at = text.find(byte, start); at != std::string_view::npos; at = text.find(byte, at + 1)) {
    if (found == offsets.size()) offsets.resize(2 * found + 64);
    offsets[found++] = static_cast<std::uint32_t>(at);
  }
  return found;
}

std::size_t search_portably(std::string_view text, char byte, std::vector<std::uint32_t>& offsets) {
  return search_from(0, 0, text, byte, offsets);
}

#if defined(__x86_64__)
// NOLINTBEGIN(portability-simd-intrinsics)
__attribute__((target("avx2,bmi,popcnt"))) std::size_t search_with_avx2(std::string_view text, char byte,
                                                                        std::vector<std::uint32_t>& offsets) {
  constexpr std::size_t block = 64;
  constexpr std::size_t stretch = 64 * block;
  const __m256i wanted = _mm256_set1_epi8(byte);
  const std::size_t blocks_end = text.size() / block * block;
  std::size_t found = 0;
  for (std::size_t at = 0; at < blocks_end;) {
    if (offsets.size() < found + stretch + 2) offsets.resize(2 * found + stretch + 2);
    std::uint32_t* out = offsets.data() + found;
    for (const std::size_t end = std::min(blocks_end, at + stretch); at < end; at += block) {
      const auto* halves = reinterpret_cast<const __m256i*>(text.data() + at);
      const int low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), wanted));
      const int high = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), wanted));
      std::uint64_t hits = static_cast<std::uint32_t>(low) | static_cast<std::uint64_t>(high) << 32;
      const auto count = static_cast<std::size_t>(_mm_popcnt_u64(hits));
      // Two offsets are stored whether or not they are there: a branch on so few would be mispredicted.
      out[0] = static_cast<std::uint32_t>(at + _tzcnt_u64(hits));
      hits = _blsr_u64(hits);
      out[1] = static_cast<std::uint32_t>(at + _tzcnt_u64(hits));
      for (std::size_t i = 2; i < count; ++i) {
        hits = _blsr_u64(hits);
        out[i] = static_cast<std::uint32_t>(at + _tzcnt_u64(hits));
      }
      out += count;
    }
    found = static_cast<std::size_t>(out - offsets.data());
  }
  return search_from(blocks_end, found, text, byte, offsets);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace

const std::vector<ByteSearch>& byte_searches() {
  static const std::vector<ByteSearch> searches = [] {
    std::vector<ByteSearch> usable{search_portably};
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) usable.push_back(search_with_avx2);
#endif
    return usable;
  }();
  return searches;
}

}  // namespace stackpipe
