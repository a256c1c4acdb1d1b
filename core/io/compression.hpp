#pragma once

#include <memory>
#include <string_view>

#include "core/io/file.hpp"

namespace stackpipe {

/// Puts bytes into a file, packed or as they are.
class Packer {
 public:
  virtual ~Packer() = default;
  virtual void write(std::string_view bytes, bool is_last, File& file) = 0;
};

/// gzip for a path that ends in `.gz`, zstd for `.zst`, else no packing.
std::unique_ptr<Packer> packer_for(std::string_view path);

/// `path` without such an ending.
std::string_view without_packing_ending(std::string_view path);

}  // namespace stackpipe
