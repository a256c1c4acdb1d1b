#include "core/write/writer_pool.hpp"

#include <span>
#include <utility>

#include "core/threads/ordered_workers.hpp"

namespace stackpipe {

void WriterPool::Entry::write_gathered() {
  for (const Sample& sample : std::span(gathered).first(std::exchange(count, 0))) writer->write(sample);
}

std::size_t WriterPool::add(std::unique_ptr<Writer> writer) {
  entries_.push_back({std::move(writer)});
  return entries_.size() - 1;
}

void WriterPool::write(std::size_t writer, const Sample& sample) {
  Entry& entry = entries_[writer];
  if (jobs_ == 1 || entries_.size() == 1) return entry.writer->write(sample);
  if (entry.count == entry.gathered.size()) entry.gathered.emplace_back();
  entry.gathered[entry.count] = sample;
  constexpr std::size_t most_gathered = 4096;
  if (++entry.count == most_gathered) take_turn();
}

WriterPool::~WriterPool() {
  is_over_ = true;
  if (meeting_) meeting_->arrive_and_drop();
}

void WriterPool::start_helpers() {
  const std::size_t threads = std::min<std::size_t>(jobs_, entries_.size());
  std::barrier<>& meeting = meeting_.emplace(threads);
  for (std::size_t i = 1; i < threads; ++i) {
    try {
      helpers_.emplace_back([this, &meeting] {
        for (meeting.arrive_and_wait(); !is_over_; meeting.arrive_and_wait()) {
          share_turn();
          meeting.arrive_and_wait();
        }
      });
    } catch (const std::system_error&) {
      meeting.arrive_and_drop();  // The result is the same with fewer threads.
    }
  }
}

void WriterPool::take_turn() {
  if (!meeting_) start_helpers();
  next_entry_ = 0;
  meeting_.value().arrive_and_wait();
  share_turn();
  meeting_.value().arrive_and_wait();
  for (const Entry& entry : entries_) {
    if (entry.failure) std::rethrow_exception(entry.failure);
  }
}

void WriterPool::share_turn() noexcept {
  for (std::size_t index = 0; (index = next_entry_++) < entries_.size();) {
    try {
      entries_[index].write_gathered();
    } catch (...) {
      entries_[index].failure = std::current_exception();
    }
  }
}

void WriterPool::finish() {
  run_each(jobs_, entries_.size(), [&](std::size_t index) {
    Entry& entry = entries_[index];
    entry.write_gathered();
    entry.writer->finish();
    entry.writer.reset();
  });
}

}  // namespace stackpipe
