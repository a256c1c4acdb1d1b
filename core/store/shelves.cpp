#include "core/store/shelves.hpp"

namespace stackpipe {

void Shelves::append(std::size_t shelf, std::string_view bytes) {
  if (shelf >= shelves_.size()) shelves_.resize(shelf + 1);
  shelves_[shelf].held += bytes;
  if ((held_ += bytes.size()) > bytes_held_) spill();
}

void Shelves::spill() {
  File& file = file_ ? *file_ : file_.emplace(File::temporary(folder_));
  for (Shelf& shelf : shelves_) {
    if (shelf.held.empty()) continue;
    file.write(shelf.held);
    shelf.stored.emplace_back(file_size_, shelf.held.size());
    file_size_ += shelf.held.size();
    std::string().swap(shelf.held);
  }
  held_ = 0;
}

std::string_view Shelves::Cursor::next_block() {
  if (shelf_ >= shelves_.shelves_.size()) return {};
  const Shelf& shelf = shelves_.shelves_[shelf_];
  const std::size_t index = blocks_read_++;
  if (index >= shelf.stored.size() || !shelves_.file_)
    return index == shelf.stored.size() ? shelf.held : std::string_view();
  block_.resize(shelf.stored[index].second);
  shelves_.file_->read_at(shelf.stored[index].first, block_.data(), block_.size());
  return block_;
}

}  // namespace stackpipe
