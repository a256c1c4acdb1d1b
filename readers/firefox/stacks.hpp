#pragma once

#include <cstdint>
#include <vector>

#include "core/component/batch.hpp"
#include "core/model/symbols.hpp"
#include "readers/firefox/address_names.hpp"
#include "readers/firefox/document.hpp"

namespace stackpipe::firefox {

/// Turns the sampled stacks of one validated set of tables into nodes of a call tree.
class Stacks {
 public:
  Stacks(const Document& document, const Tables& tables)
      : document_(document), tables_(tables), uses_(tables.stack_frame.size()) {}

  // Call these three in order, with `AddressNames::look_up` before `build`.
  void count_samples(const Thread& thread);
  void ask_for_names(AddressNames& names);
  void build(const AddressNames& names, bool keeps_inlined, Symbols& symbols, CallTree& tree);

  [[nodiscard]] NodeId node_of(std::int64_t stack) const {
    return stack < 0 ? NodeId::root : nodes_[static_cast<std::size_t>(stack)];
  }

 private:
  struct Frame {
    FrameText text;
    std::int64_t library;
    std::int64_t address;
    bool is_address;  ///< True if the frame's name is only an address.

    [[nodiscard]] bool can_be_looked_up() const { return is_address && library >= 0 && address >= 0; }
  };

  [[nodiscard]] Frame frame_at(std::int64_t row) const;

  const Document& document_;
  const Tables& tables_;
  std::vector<std::uint64_t> uses_;  ///< For each stack, the number of samples in it or in its callees.
  std::vector<NodeId> nodes_;
};

}  // namespace stackpipe::firefox
