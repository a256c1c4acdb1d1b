#include "writers/flamegraph/palette.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text/hash.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::flamegraph {
namespace {

/// Pseudo-random numbers that are seeded by a text.
class Spread {
 public:
  explicit Spread(std::string_view text) : bits_(hash_text(text)) {}

  double between(double low, double high) {
    const double part = static_cast<double>(bits_ & 0xFFFF) / 0x10000;
    bits_ >>= 16;
    return low + (high - low) * part;
  }

 private:
  std::uint64_t bits_;
};

std::string from_hsl(double hue, double saturation, double lightness) {
  const auto channel = [&](double offset) {
    const double sector = std::fmod(offset + hue / 30, 12);
    const double reach = saturation * std::min(lightness, 1 - lightness);
    return std::lround(255 * (lightness - reach * std::clamp(std::min(sector - 3, 9 - sector), -1.0, 1.0)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(8), channel(4));
}

std::string in_hues(std::string_view name, double first_hue, double last_hue, double saturation) {
  Spread spread(name);
  const double hue = spread.between(first_hue, last_hue);
  return from_hsl(hue, saturation, spread.between(0.60, 0.72));
}

std::string by_name(const FrameText& frame) { return in_hues(frame.name, 8, 48, 0.92); }

/// Where frames have no module, as in Go and Java, the package or namespace stands in for it.
std::string_view group_of(const FrameText& frame) {
  if (!frame.module.empty()) return base_name(frame.module);
  const std::string_view plain = frame.name.substr(0, frame.name.find_first_of("<([ "));
  const std::size_t last_slash = plain.rfind('/');
  return plain.substr(0, plain.find_first_of(".:", last_slash == npos ? 0 : last_slash));
}

std::string by_module(const FrameText& frame) {
  return from_hsl(Spread(group_of(frame)).between(0, 360), 0.62, Spread(frame.name).between(0.68, 0.77));
}

std::string by_kind(const FrameText& frame) {
  if (frame.kind == CodeKind::kernel) return in_hues(frame.name, 200, 218, 0.75);
  if (frame.inlined) return in_hues(frame.name, 168, 182, 0.55);
  return frame.kind == CodeKind::jit ? in_hues(frame.name, 85, 125, 0.55) : in_hues(frame.name, 18, 44, 0.92);
}

/// Uses flamegraph.pl's hues for a managed language and the native code around it.
std::string by_layer(const FrameText& frame, bool is_own_language) {
  if (frame.kind == CodeKind::kernel) return in_hues(frame.name, 26, 36, 0.92);
  if (frame.inlined) return in_hues(frame.name, 168, 182, 0.55);
  if (is_own_language || frame.kind == CodeKind::jit) return in_hues(frame.name, 100, 125, 0.6);
  return contains(frame.name, "::") ? in_hues(frame.name, 52, 60, 0.7) : in_hues(frame.name, 0, 8, 0.85);
}

/// Folded stacks do not mark Java frames, so they are recognized by their package: `java/lang/Thread.run`,
/// `shop.Cart.add`.
std::string for_java(const FrameText& frame) {
  const std::string_view name = frame.name;
  const bool has_package =
      !name.starts_with('/') && !name.starts_with('[') &&
      (contains(name, "/") || (std::ranges::count(name, '.') > 1 && !contains(name, "::") &&
                               !contains(name, ".so") && !is_digit(name.back())));
  return by_layer(frame, has_package || frame.file.ends_with(".java"));
}

std::string for_javascript(const FrameText& frame) {
  const auto names_script = [](std::string_view text) {
    return std::ranges::any_of(std::array{".js", ".mjs", ".cjs", ".ts", "node:"},
                               [&](const char* part) { return contains(text, part); });
  };
  return by_layer(frame,
                  names_script(frame.file) || (names_script(frame.name) && !contains(frame.name, "::")));
}

std::string for_memory(const FrameText& frame) { return in_hues(frame.name, 110, 165, 0.65); }
std::string for_io(const FrameText& frame) { return in_hues(frame.name, 205, 245, 0.7); }

/// Blues and ambers of several lightnesses stay apart in every common form of colour blindness.
std::string colour_blind_safe(const FrameText& frame) {
  constexpr std::array<const char*, 6> colours{"#56b4e9", "#9ad0f0", "#c9e5f6",
                                               "#e69f00", "#f2c566", "#f0e442"};
  return colours.at(hash_text(frame.name) % colours.size());
}

}  // namespace

std::string colour_of_change(double change) {
  const double strength = std::abs(change);
  return from_hsl(change > 0 ? 4 : 214, std::min(0.85, 6 * strength), 0.91 - 0.28 * strength);
}

const std::vector<Palette>& palettes() {
  static const std::vector<Palette> all{
      {"name", by_name},
      {"module", by_module, "one hue a module"},
      {"kind", by_kind, "orange: native, blue: kernel, green: JIT, teal: inlined"},
      {"colorblind", colour_blind_safe},
      {"java", for_java, "green: Java, teal: inlined, yellow: C++, orange: kernel, red: other"},
      {"js", for_javascript, "green: JavaScript, teal: inlined, yellow: C++, orange: kernel, red: other"},
      {"mem", for_memory},
      {"io", for_io}};
  return all;
}

}  // namespace stackpipe::flamegraph
