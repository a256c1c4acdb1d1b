#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stackpipe::perf_data {

/// The kernel's own list of its symbols and its modules', as /proc/kallsyms gives it.
class Kallsyms {
 public:
  explicit Kallsyms(std::string text);

  /// A list also counts as empty if the kernel hid all addresses as 0.
  [[nodiscard]] bool is_empty() const { return symbols_.empty(); }

  /// Finds only symbols of the kernel itself, and not those of modules.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const;

  /// Empty unless the nearest symbol at or below the address is of `module`, which is empty for the kernel
  /// itself.
  [[nodiscard]] std::string_view name_at(std::uint64_t address, std::string_view module) const;

 private:
  struct Symbol {
    std::uint64_t address;
    std::string_view line;  ///< The symbol's line, from its name on.
  };

  std::unique_ptr<const std::string> text_;
  std::vector<Symbol> symbols_;
};

}  // namespace stackpipe::perf_data
