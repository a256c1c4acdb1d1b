#include "readers/shared/spill_queues.hpp"

namespace stackpipe {

void SpillQueues::spill() {
  File& file = file_ ? *file_ : file_.emplace(File::temporary(folder_));
  for (Queue& queue : queues_) {
    if (queue.held.empty()) continue;
    file.write(queue.held);
    queue.stored.emplace_back(file_size_, queue.held.size());
    file_size_ += queue.held.size();
    std::string().swap(queue.held);
  }
  held_ = 0;
}

std::string_view SpillQueues::Cursor::next_block() {
  if (queue_ >= queues_.queues_.size()) return {};
  const Queue& queue = queues_.queues_[queue_];
  const std::size_t index = blocks_read_++;
  if (index >= queue.stored.size() || !queues_.file_)
    return index == queue.stored.size() ? queue.held : std::string_view();
  block_.resize(queue.stored[index].second);
  queues_.file_->read_at(queue.stored[index].first, block_.data(), block_.size());
  return block_;
}

}  // namespace stackpipe
