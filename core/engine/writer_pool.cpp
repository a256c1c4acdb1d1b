#include "core/engine/writer_pool.hpp"

#include <span>
#include <utility>

#include "core/engine/ordered_workers.hpp"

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
  if (++entry.count < most_gathered) return;
  run_each(jobs_, entries_.size(), [&](std::size_t index) { entries_[index].write_gathered(); });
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
